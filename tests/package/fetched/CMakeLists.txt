cmake_minimum_required(VERSION 3.25)
project(consumer LANGUAGES CXX)
set(CMAKE_CXX_STANDARD 17)

include(FetchContent)
FetchContent_Declare(cumatrix GIT_REPOSITORY ${CUMATRIX_URL} GIT_TAG main)
FetchContent_MakeAvailable(cumatrix)
add_executable(consumer ../main.cc)
target_link_libraries(consumer PRIVATE cumatrix::cumatrix)

# It calls what the patch in docs/architecture.md adds, so it compiles only here.
file(CONFIGURE OUTPUT soft-sign.cc CONTENT [[
#include "cudamatrix/cu-matrix-lib.h"
int main() {
  kaldi::CuMatrix<float> y(2, 2);
  y.Set(-3);
  y.SoftSign(y);
  return y.Sum() == -3 && y.Max() == -0.75F ? 0 : 1;
}
]])
add_executable(soft-sign ${CMAKE_CURRENT_BINARY_DIR}/soft-sign.cc)
target_link_libraries(soft-sign PRIVATE cumatrix::cumatrix)
