# The fuzzer's entry is here only so that it is always compiled and linted.
file(GLOB sources CONFIGURE_DEPENDS */*-test.cc support/*.cc fuzz/targets.cc fuzz/fuzzer.cc)
list(FILTER sources EXCLUDE REGEX "/cuda-[^/]*$")
if(CUMATRIX_HAVE_CUDA)
  list(FILTER sources EXCLUDE REGEX "/swarm-functor-test.cc$")
endif()
add_executable(cumatrix-tests ${sources})
target_link_libraries(cumatrix-tests PRIVATE cumatrix Eigen3::Eigen PNG::PNG GTest::gtest_main)
target_compile_definitions(cumatrix-tests PRIVATE
  CUMATRIX_SOURCE_DIR="${PROJECT_SOURCE_DIR}")
# The tests spend their time in the library, so compiling them fully optimised does not pay.
target_compile_options(cumatrix-tests PRIVATE $<$<COMPILE_LANGUAGE:CXX>:-O1>)
target_precompile_headers(cumatrix-tests PRIVATE $<$<COMPILE_LANGUAGE:CXX>:${CMAKE_CURRENT_SOURCE_DIR}/support/support.h>)
add_dependencies(cumatrix-tests cumatrix-tools)
# This, and cumatrix-own-kernel-test, are built as users' code is by default.
set_source_files_properties(cudamatrix/fused-host-test.cc PROPERTIES
                            COMPILE_OPTIONS "-O2;-ffp-contract=fast" SKIP_PRECOMPILE_HEADERS ON)
if(CUMATRIX_HAVE_CUDA)
  file(GLOB cuda_sources CONFIGURE_DEPENDS */cuda-*-test.cc */*-test.cu)
  list(FILTER cuda_sources EXCLUDE REGEX "/own-kernel-test.cu$")
  target_sources(cumatrix-tests PRIVATE ${cuda_sources})
  add_library(cumatrix-own-kernel-test OBJECT cudamatrix/own-kernel-test.cu
                                              cudamatrix/swarm-functor-test.cc)
  get_target_property(options cumatrix-own-kernel-test COMPILE_OPTIONS)
  list(FILTER options EXCLUDE REGEX "fmad")
  set_target_properties(cumatrix-own-kernel-test PROPERTIES COMPILE_OPTIONS "${options}")
  target_link_libraries(cumatrix-own-kernel-test PRIVATE cumatrix GTest::gtest)
  set_source_files_properties(cudamatrix/assignment-functor-test.cc cudamatrix/functor-test.cc
                              cudamatrix/swarm-functor-test.cc PROPERTIES LANGUAGE CUDA)
  target_link_libraries(cumatrix-tests PRIVATE cumatrix-own-kernel-test CUDA::curand)
endif()

include(GoogleTest)
gtest_discover_tests(cumatrix-tests DISCOVERY_MODE PRE_TEST DISCOVERY_TIMEOUT 60
                     TEST_FILTER -Large.*
                     PROPERTIES TIMEOUT 600 ENVIRONMENT CUMATRIX_CACHE_DIR=${PROJECT_BINARY_DIR}/cache)
gtest_discover_tests(cumatrix-tests DISCOVERY_MODE PRE_TEST DISCOVERY_TIMEOUT 60
                     TEST_FILTER Large.* PROPERTIES TIMEOUT 600 RESOURCE_LOCK memory)

# The paths that this machine would not take by itself.
add_test(NAME WithoutAvx2 COMMAND cumatrix-tests --gtest_filter=*StreamValues*Cpu:Samples.*Cpu:*Operations*Cpu:Layers*Cpu:*RecordedBits*Cpu:ExprDraws.*:ExprTypes.*:HostProducts.*:HostInverse.*:Repeatable*Cpu-*Threads*)
set_tests_properties(WithoutAvx2 PROPERTIES ENVIRONMENT CUMATRIX_NO_AVX2=1)
add_test(NAME WithoutNvrtc/Gpu COMMAND cumatrix-tests --gtest_filter=Expr*Gpu*:SwarmFormulas*Gpu*)
set_tests_properties(WithoutNvrtc/Gpu PROPERTIES ENVIRONMENT CUMATRIX_NO_NVRTC=1
                     SKIP_REGULAR_EXPRESSION "\\[  SKIPPED \\]")
add_test(NAME WithoutOpenBlas COMMAND cumatrix-tests --gtest_filter=*AddMat*Cpu:LinearSystems*Cpu)
set_tests_properties(WithoutOpenBlas PROPERTIES ENVIRONMENT CUMATRIX_NO_OPENBLAS=1)
# The scope refuses the matrices of Algebra.Eig and Algebra.Power, and new threads are outside it.
add_test(NAME InRepeatableScope/Cpu COMMAND cumatrix-tests --gtest_filter=Factorisations*Cpu:LinearSystems*Cpu:Packed*Cpu:Indexing*Cpu:Algebra.*:MatrixFunctions.*:SpMatrix.*:*Solvers.*:HostInverse.*-Algebra.Eig:Algebra.Power:*EachThread*)
add_test(NAME InRepeatableScope/Gpu COMMAND cumatrix-tests --gtest_filter=Factorisations*Gpu:LinearSystems*Gpu:Packed*Gpu:Indexing*Gpu-*EachThread*)
set_tests_properties(InRepeatableScope/Cpu InRepeatableScope/Gpu PROPERTIES
                     ENVIRONMENT CUMATRIX_TEST_REPEATABLE=1 SKIP_REGULAR_EXPRESSION "\\[  SKIPPED \\]")

add_test(NAME Example.Colonies COMMAND example-colonies)
set_tests_properties(Example.Colonies PROPERTIES PASS_REGULAR_EXPRESSION "^41[678]... of .* 41718.")
add_test(NAME Example.RbmBars COMMAND example-rbm-bars)
add_test(NAME Example.RbmStep COMMAND example-rbm-step)
add_test(NAME Example.FitCurve COMMAND example-fit-curve)
add_test(NAME Example.OwnFunctor COMMAND example-own-functor)

if(CUMATRIX_HAVE_MPI)
  add_executable(cumatrix-mpi-tests mpi/communicator.cc mpi/solvers.cc mpi/striped-vectors.cc
                                    support/support.cc)
  target_link_libraries(cumatrix-mpi-tests PRIVATE cumatrix::mpi GTest::gtest)
  target_compile_definitions(cumatrix-mpi-tests PRIVATE CUMATRIX_SOURCE_DIR="${PROJECT_SOURCE_DIR}")
  target_compile_options(cumatrix-mpi-tests PRIVATE -O0)
  foreach(ranks 1 2 3 7)
    foreach(device Cpu Gpu)
      add_test(NAME Mpi.On${ranks}Ranks/${device}
               COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/mpi/run -n ${ranks}
                       $<TARGET_FILE:cumatrix-mpi-tests> --gtest_filter=*/${device}:RanksOn*)
      set_tests_properties(Mpi.On${ranks}Ranks/${device} PROPERTIES
                           SKIP_REGULAR_EXPRESSION "\\[  SKIPPED \\]")
    endforeach()
  endforeach()
  # NCCL refuses ranks that share a card, unless it takes them for separate machines.
  add_test(NAME Mpi.OverNccl/Gpu
           COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/mpi/run -n 2 sh -c
                   "NCCL_SOCKET_IFNAME=lo NCCL_IB_DISABLE=1 NCCL_HOSTID=$OMPI_COMM_WORLD_RANK exec \"$0\" --gtest_filter=*/Gpu"
                   $<TARGET_FILE:cumatrix-mpi-tests>)
  set_tests_properties(Mpi.OverNccl/Gpu PROPERTIES SKIP_REGULAR_EXPRESSION "\\[  SKIPPED \\]")
endif()

if(TARGET CUDA::nvrtc)
  add_executable(cumatrix-nvrtc-tests kernels/nvrtc.cc)
  target_link_libraries(cumatrix-nvrtc-tests PRIVATE CUDA::nvrtc GTest::gtest_main)
  target_compile_definitions(cumatrix-nvrtc-tests PRIVATE CUMATRIX_SOURCE_DIR="${PROJECT_SOURCE_DIR}")
  target_compile_options(cumatrix-nvrtc-tests PRIVATE -O0)
  gtest_discover_tests(cumatrix-nvrtc-tests DISCOVERY_MODE PRE_TEST DISCOVERY_TIMEOUT 60)
endif()

if(CUMATRIX_HAVE_CUDA AND NOT BUILD_SHARED_LIBS)
  add_executable(cumatrix-simulated-tests simulated/runtime.cc simulated/two-cards.cc
                                          support/support.cc)
  target_link_libraries(cumatrix-simulated-tests PRIVATE cumatrix GTest::gtest_main)
  target_compile_definitions(cumatrix-simulated-tests PRIVATE
                             CUMATRIX_SOURCE_DIR="${PROJECT_SOURCE_DIR}")
  target_compile_options(cumatrix-simulated-tests PRIVATE -O0)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS simulated/runtime.cc)
  file(READ simulated/runtime.cc text)
  string(REGEX MATCHALL "SIMULATE\\(cuda[A-Za-z0-9_]+" simulated "${text}")
  list(TRANSFORM simulated REPLACE ".*\\(" "LINKER:--wrap=")
  list(TRANSFORM simulated APPEND _v2 OUTPUT_VARIABLE in_cuda_12)
  target_link_options(cumatrix-simulated-tests PRIVATE ${simulated} ${in_cuda_12})
  gtest_discover_tests(cumatrix-simulated-tests DISCOVERY_MODE PRE_TEST DISCOVERY_TIMEOUT 60)
endif()

add_executable(cumatrix-c-test cudamatrix/ansi-c-test.c)
set_target_properties(cumatrix-c-test PROPERTIES C_STANDARD 90 C_EXTENSIONS OFF)
target_compile_options(cumatrix-c-test PRIVATE -pedantic-errors)
target_link_libraries(cumatrix-c-test PRIVATE cumatrix m)
add_test(NAME AnsiC.Arguments COMMAND cumatrix-c-test arguments)
add_test(NAME AnsiC.Fills/Gpu COMMAND cumatrix-c-test fills)
set_tests_properties(AnsiC.Fills/Gpu PROPERTIES SKIP_RETURN_CODE 77)

add_executable(cumatrix-soak soak/soak.cc)
target_link_libraries(cumatrix-soak PRIVATE cumatrix)
target_compile_options(cumatrix-soak PRIVATE -O1)
add_test(NAME Soak/Cpu COMMAND cumatrix-soak --use-gpu=no --rounds=8)
add_test(NAME Soak/Gpu COMMAND cumatrix-soak --use-gpu=yes --rounds=8)
set_tests_properties(Soak/Gpu PROPERTIES SKIP_RETURN_CODE 77)

if(CUMATRIX_PYTHON)
  file(GLOB pages CONFIGURE_DEPENDS python/*_test.py)
  foreach(page IN LISTS pages)
    cmake_path(GET page STEM name)
    add_test(NAME Python.${name} COMMAND ${Python_EXECUTABLE} -m pytest ${page})
    set_tests_properties(Python.${name} PROPERTIES TIMEOUT 600 SKIP_REGULAR_EXPRESSION "= [0-9]+ skipped in"
      ENVIRONMENT "PYTHONPATH=${PROJECT_BINARY_DIR}/python;CUMATRIX_CACHE_DIR=${PROJECT_BINARY_DIR}/cache"
      ENVIRONMENT_MODIFICATION PATH=path_list_prepend:${CMAKE_RUNTIME_OUTPUT_DIRECTORY})
  endforeach()
endif()

add_test(NAME Layers COMMAND Python3::Interpreter ${CMAKE_CURRENT_SOURCE_DIR}/layers.py)
add_test(NAME Docs.Performance
         COMMAND Python3::Interpreter ${PROJECT_SOURCE_DIR}/bench/run.py --check)
add_subdirectory(docs)

if(NOT CUMATRIX_INSTALL OR NOT PROJECT_IS_TOP_LEVEL)
  return()
endif()
add_subdirectory(package)

# A program written for Kaldi, built against the unpacked package, gives Kaldi's answers.
set(prefix ${CMAKE_CURRENT_BINARY_DIR}/package/packages/tarball)
set(program_dir ${CMAKE_CURRENT_BINARY_DIR}/kaldi-program)
add_test(NAME KaldiProgram.Build
         COMMAND ${CMAKE_CTEST_COMMAND} --build-and-test ${CMAKE_CURRENT_SOURCE_DIR}/compat ${program_dir}
                 --build-generator ${CMAKE_GENERATOR} --build-noclean
                 --build-options -DCMAKE_PREFIX_PATH=${prefix} -DCMAKE_EXPORT_COMPILE_COMMANDS=ON
                                 -DCUDAToolkit_ROOT=${CUDAToolkit_BIN_DIR}/.. --no-warn-unused-cli
                                 "-DCMAKE_CXX_FLAGS=-Wall -Wextra -Werror")
set_tests_properties(KaldiProgram.Build PROPERTIES FIXTURES_REQUIRED packages FIXTURES_SETUP program)
set(check ${program_dir}/kaldi-program check ${CMAKE_CURRENT_SOURCE_DIR}/fixtures/kaldi-answers.txt)
add_test(NAME KaldiProgram.Answers/Cpu COMMAND ${check} no)
add_test(NAME KaldiProgram.Answers/Gpu COMMAND ${check} yes)
set_tests_properties(KaldiProgram.Answers/Cpu KaldiProgram.Answers/Gpu
                     PROPERTIES FIXTURES_REQUIRED program SKIP_RETURN_CODE 77)
add_test(NAME KaldiProgram.Tables WORKING_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR}
         COMMAND bash -o pipefail -c
                 "'${program_dir}/kaldi-tables' | diff - '${CMAKE_CURRENT_SOURCE_DIR}/fixtures/kaldi-tables.txt'")
set_tests_properties(KaldiProgram.Tables PROPERTIES FIXTURES_REQUIRED program)
add_test(NAME KaldiProgram.Util WORKING_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR}
         COMMAND bash -o pipefail -c
                 "'${program_dir}/kaldi-util' | diff - '${CMAKE_CURRENT_SOURCE_DIR}/fixtures/kaldi-util.txt'")
set_tests_properties(KaldiProgram.Util PROPERTIES FIXTURES_REQUIRED program)
