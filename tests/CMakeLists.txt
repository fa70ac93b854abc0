file(GLOB sources CONFIGURE_DEPENDS */*-test.cc support/*.cc)
list(FILTER sources EXCLUDE REGEX "/cuda-[^/]*$")
add_executable(cumatrix-tests ${sources})
target_link_libraries(cumatrix-tests PRIVATE cumatrix Eigen3::Eigen GTest::gtest_main)
target_compile_definitions(cumatrix-tests PRIVATE
  CUMATRIX_SOURCE_DIR="${PROJECT_SOURCE_DIR}")
# The tests spend their time in the library, so compiling them fully optimised does not pay.
target_compile_options(cumatrix-tests PRIVATE $<$<COMPILE_LANGUAGE:CXX>:-O1>)
add_dependencies(cumatrix-tests cumatrix-tools)
if(CUMATRIX_HAVE_CUDA)
  file(GLOB cuda_sources CONFIGURE_DEPENDS */cuda-*-test.cc */*-test.cu)
  target_sources(cumatrix-tests PRIVATE ${cuda_sources})
  set_source_files_properties(cudamatrix/functor-test.cc PROPERTIES LANGUAGE CUDA)
  target_link_libraries(cumatrix-tests PRIVATE CUDA::curand)
endif()

include(GoogleTest)
gtest_discover_tests(cumatrix-tests DISCOVERY_MODE PRE_TEST DISCOVERY_TIMEOUT 60
                     PROPERTIES TIMEOUT 600)

# The paths that this machine would not take by itself.
add_test(NAME WithoutAvx2 COMMAND cumatrix-tests --gtest_filter=*StreamValues*Cpu:*Operations*Cpu:Layers*Cpu)
set_tests_properties(WithoutAvx2 PROPERTIES ENVIRONMENT CUMATRIX_NO_AVX2=1)
add_test(NAME WithoutOpenBlas COMMAND cumatrix-tests --gtest_filter=*AddMat*Cpu)
set_tests_properties(WithoutOpenBlas PROPERTIES ENVIRONMENT CUMATRIX_NO_OPENBLAS=1)

add_test(NAME Example.RbmStep COMMAND example-rbm-step)
add_test(NAME Example.OwnFunctor COMMAND example-own-functor)

add_executable(cumatrix-c-test cudamatrix/ansi-c-test.c)
set_target_properties(cumatrix-c-test PROPERTIES C_STANDARD 90 C_EXTENSIONS OFF)
target_compile_options(cumatrix-c-test PRIVATE -pedantic-errors)
target_link_libraries(cumatrix-c-test PRIVATE cumatrix m)
add_test(NAME AnsiC.Arguments COMMAND cumatrix-c-test arguments)
add_test(NAME AnsiC.Fills/Gpu COMMAND cumatrix-c-test fills)
set_tests_properties(AnsiC.Fills/Gpu PROPERTIES SKIP_RETURN_CODE 77)
