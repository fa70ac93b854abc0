cmake_minimum_required(VERSION 3.25)
project(kaldi-program LANGUAGES CXX)

set(CMAKE_CXX_STANDARD 17)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)

find_package(cumatrix REQUIRED)
add_executable(kaldi-program main.cc dense.cc host.cc cu.cc packed-sparse.cc numerics.cc)
target_link_libraries(kaldi-program PRIVATE cumatrix::cumatrix)
add_executable(kaldi-tables tables.cc)
target_link_libraries(kaldi-tables PRIVATE cumatrix::cumatrix)
add_executable(kaldi-util util.cc)
target_link_libraries(kaldi-util PRIVATE cumatrix::cumatrix)
