# Static, so that a tool that does not use the GPU links none of its code.
file(GLOB support CONFIGURE_DEPENDS support/*.cc)
add_library(cumatrix-tool STATIC ${support})
target_link_libraries(cumatrix-tool PUBLIC cumatrix)

file(GLOB mains CONFIGURE_DEPENDS *.cc)
add_custom_target(cumatrix-tools)
foreach(main IN LISTS mains)
  cmake_path(GET main STEM tool)
  add_executable(${tool} ${main})
  target_link_libraries(${tool} PRIVATE cumatrix-tool)
  add_dependencies(cumatrix-tools ${tool})
endforeach()
