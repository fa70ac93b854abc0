# The examples and links of README.md and docs/. pages.py has the rules.
set(script ${CMAKE_CURRENT_SOURCE_DIR}/pages.py)
cmake_path(SET root NORMALIZE ${CMAKE_CURRENT_SOURCE_DIR}/../..)
file(GLOB_RECURSE pages CONFIGURE_DEPENDS ${root}docs/*.md)
add_custom_command(OUTPUT cxx17.cc cxx20.cc kernels.cu c89.c
                   COMMAND Python3::Interpreter ${script} extract ${CMAKE_CURRENT_BINARY_DIR}
                   DEPENDS ${script} ${root}README.md ${pages} VERBATIM)

add_executable(cumatrix-docs-test cxx17.cc cxx20.cc c89.c)
target_link_libraries(cumatrix-docs-test PRIVATE cumatrix Eigen3::Eigen)
set_target_properties(cumatrix-docs-test PROPERTIES
                      C_STANDARD 90 C_EXTENSIONS OFF CXX_STANDARD 17 CUDA_STANDARD 17)
# Of two such flags, the last holds.
set_source_files_properties(cxx20.cc PROPERTIES COMPILE_OPTIONS -std=c++20)
target_compile_options(cumatrix-docs-test PRIVATE
                       "$<$<COMPILE_LANGUAGE:CXX>:-O0;-Wno-unused-variable>")
target_compile_definitions(cumatrix-docs-test PRIVATE CUMATRIX_HAVE_MPI=$<BOOL:${CUMATRIX_HAVE_MPI}>)
if(CUMATRIX_HAVE_CUDA)
  target_sources(cumatrix-docs-test PRIVATE kernels.cu)
endif()
set(mpirun "")
if(CUMATRIX_HAVE_MPI)
  target_link_libraries(cumatrix-docs-test PRIVATE cumatrix::mpi)
  set(mpirun ${root}tests/mpi/run)
endif()

add_test(NAME Docs.Examples COMMAND Python3::Interpreter ${script} run
         ${CMAKE_RUNTIME_OUTPUT_DIRECTORY} $<TARGET_FILE:cumatrix-docs-test> ${mpirun})
add_test(NAME Docs.Links COMMAND Python3::Interpreter ${script} links)
set_tests_properties(Docs.Examples Docs.Links PROPERTIES TIMEOUT 600)
