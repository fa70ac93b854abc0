cmake_minimum_required(VERSION 3.25)
project(consumer LANGUAGES CXX)
set(CMAKE_CXX_STANDARD 17)

# A program that was written for the first release must still find this one.
find_package(cumatrix 1.0 REQUIRED)
add_executable(consumer ../main.cc)
target_link_libraries(consumer PRIVATE cumatrix::cumatrix)
