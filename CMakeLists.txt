cmake_minimum_required(VERSION 3.25)
project(cumatrix VERSION 0.1.0 LANGUAGES C CXX)

set(CUMATRIX_CUDA AUTO CACHE STRING "Build the GPU code: ON, OFF, or AUTO to do so if nvcc is found")
set(CUMATRIX_TESTS AUTO CACHE STRING "Build the tests: ON, OFF, or AUTO to do so if GoogleTest is found")
option(CUMATRIX_TOOLS "Build the tools and the examples" ${PROJECT_IS_TOP_LEVEL})
option(CUMATRIX_BENCHMARKS "Build the benchmarks" OFF)
option(CUMATRIX_WERROR "Treat warnings as errors" OFF)

if(PROJECT_IS_TOP_LEVEL AND NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()
set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)

include(cmake/cuda.cmake)
include(cmake/compile-options.cmake)
find_package(Threads REQUIRED)
find_package(Eigen3 QUIET NO_MODULE)
if(NOT Eigen3_FOUND)
  message(FATAL_ERROR "Eigen is missing. Install libeigen3-dev, or run scripts/quickstart.")
endif()

add_library(cumatrix
  base/io-funcs.cc
  base/kaldi-error.cc
  base/number-text.cc
  base/thread-pool.cc
  matrix/checks.cc
  matrix/cpu/cpu-device.cc
  matrix/cpu/draw.cc
  matrix/cpu/engines.cc
  matrix/cpu/gemm.cc
  matrix/cpu/map.cc
  matrix/cpu/reduce.cc
  matrix/cpu/tasks.cc
  matrix/dense-io.cc
  matrix/dense-text.cc
  matrix/device.cc
  matrix/kaldi-matrix.cc
  matrix/random/generator.cc
  matrix/random/state-store.cc
  cudamatrix/cu-device.cc
  cudamatrix/cu-matrix.cc
  cudamatrix/cu-rand.cc
  cudamatrix/cu-randkernels-ansi.cc
  cudamatrix/gpu/draw-dispatch.cc
  util/file-buffer.cc
  util/kaldi-io.cc
  util/kaldi-table.cc
  util/matrix-files.cc
  util/parse-options.cc)
add_library(cumatrix::cumatrix ALIAS cumatrix)
set_target_properties(cumatrix PROPERTIES POSITION_INDEPENDENT_CODE ON)
target_compile_features(cumatrix INTERFACE cxx_std_17)
target_include_directories(cumatrix PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}>)
target_compile_definitions(cumatrix PRIVATE CUMATRIX_VERSION="${PROJECT_VERSION}")
target_link_libraries(cumatrix PRIVATE Eigen3::Eigen Threads::Threads ${CMAKE_DL_LIBS})

if(CUMATRIX_HAVE_CUDA)
  target_sources(cumatrix PRIVATE
    cudamatrix/gpu/cublas.cc
    cudamatrix/gpu/draw.cu
    cudamatrix/gpu/gpu-device.cc
    cudamatrix/gpu/map.cu
    cudamatrix/gpu/open.cc
    cudamatrix/gpu/reduce.cu
    cudamatrix/gpu/streams.cc)
  target_compile_definitions(cumatrix
    PUBLIC HAVE_CUDA=1
    PRIVATE CUMATRIX_CUDA_LIBRARY_DIR="${CUDAToolkit_LIBRARY_DIR}")
  target_link_libraries(cumatrix PUBLIC CUDA::cudart_static)
else()
  target_sources(cumatrix PRIVATE cudamatrix/gpu/no-cuda.cc)
endif()

if(CUMATRIX_TOOLS)
  add_subdirectory(bin)
  add_subdirectory(examples)
endif()
if(CUMATRIX_BENCHMARKS)
  add_subdirectory(bench)
endif()

if(CUMATRIX_TESTS STREQUAL "AUTO")
  find_package(GTest QUIET)
elseif(CUMATRIX_TESTS)
  find_package(GTest REQUIRED)
endif()
if(CUMATRIX_TESTS AND GTest_FOUND AND CUMATRIX_TOOLS)
  enable_testing()
  add_subdirectory(tests)
endif()
