set(work ${CMAKE_CURRENT_BINARY_DIR}/packages)
set(cases Build FindPackage PkgConfig Deb FetchContent OldToolkit Architectures)
foreach(case IN LISTS cases)
  add_test(NAME Package.${case}
           COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/run ${PROJECT_BINARY_DIR} ${work} ${case})
endforeach()
set_tests_properties(Package.Architectures PROPERTIES SKIP_RETURN_CODE 77)
set_tests_properties(Package.Build PROPERTIES FIXTURES_SETUP packages)
set_tests_properties(Package.FindPackage Package.PkgConfig Package.Deb
                     PROPERTIES FIXTURES_REQUIRED packages)
if(CUMATRIX_PYTHON)
  add_test(NAME Package.Pip COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/run ${PROJECT_BINARY_DIR} ${work} Pip
                                    ${Python_EXECUTABLE})
  set_tests_properties(Package.Pip PROPERTIES COST 1000)
endif()
# The longest tests start first.
set_tests_properties(Package.FetchContent PROPERTIES COST 900)

# Only so that it is linted.
add_library(cumatrix-consumer OBJECT EXCLUDE_FROM_ALL main.cc)
target_link_libraries(cumatrix-consumer PRIVATE cumatrix)
