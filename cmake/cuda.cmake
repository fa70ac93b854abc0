# Sets CUMATRIX_HAVE_CUDA, and enables the language if so.
set(CUMATRIX_HAVE_CUDA OFF)

if(CUMATRIX_CUDA AND NOT CMAKE_CUDA_COMPILER AND NOT DEFINED ENV{CUDACXX})
  # NVIDIA's installer leaves nvcc off the PATH.
  find_program(CMAKE_CUDA_COMPILER nvcc PATHS ENV CUDA_HOME ENV CUDA_PATH /usr/local/cuda
               PATH_SUFFIXES bin)
endif()
if(NOT CUMATRIX_CUDA OR NOT (CMAKE_CUDA_COMPILER OR DEFINED ENV{CUDACXX}))
  if(CUMATRIX_CUDA AND NOT CUMATRIX_CUDA STREQUAL "AUTO")
    message(FATAL_ERROR "CUMATRIX_CUDA is on, but nvcc was not found. Set CUDACXX to its path.")
  endif()
  message(STATUS "cumatrix: building without CUDA")
  return()
endif()

# CMake's own trial of an old nvcc would fail first, and obscurely.
set(oldest_cuda 12.0)
set(nvcc ${CMAKE_CUDA_COMPILER})
if(NOT nvcc)
  set(nvcc $ENV{CUDACXX})
endif()
execute_process(COMMAND ${nvcc} --version OUTPUT_VARIABLE banner ERROR_QUIET)
if(banner MATCHES "release ([0-9.]+)" AND CMAKE_MATCH_1 VERSION_LESS oldest_cuda)
  unset(CMAKE_CUDA_COMPILER CACHE)  # Or it would outrank CUDACXX next time.
  message(FATAL_ERROR "cumatrix needs CUDA ${oldest_cuda} or newer, and ${nvcc} is ${CMAKE_MATCH_1}. "
                      "Set CUDACXX to a newer nvcc, or pass -DCUMATRIX_CUDA=OFF.")
endif()

include(${CMAKE_CURRENT_LIST_DIR}/cuda-architectures.cmake)
find_package(CUDAToolkit REQUIRED GLOBAL)

# CMake 3.25.1 does not know nvcc's flag for C++20.
set(CMAKE_CUDA20_STANDARD_COMPILE_OPTION -std=c++20)
set(CMAKE_CUDA20_EXTENSION_COMPILE_OPTION -std=c++20)
set(CMAKE_CUDA_STANDARD 20)
# A program's own kernels must be known to the runtime that the library calls, so there is only one.
# The Python package has no such programs, and must not depend on a toolkit.
if(BUILD_SHARED_LIBS AND NOT SKBUILD)
  set(CMAKE_CUDA_RUNTIME_LIBRARY Shared)
  set(cudart_target CUDA::cudart)
else()
  set(CMAKE_CUDA_RUNTIME_LIBRARY Static)
  set(cudart_target CUDA::cudart_static)
endif()
set(CUMATRIX_HAVE_CUDA ON)
message(STATUS "cumatrix: building with CUDA for architectures ${CMAKE_CUDA_ARCHITECTURES}")
