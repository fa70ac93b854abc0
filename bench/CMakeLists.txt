find_package(benchmark REQUIRED)

add_executable(cumatrix-bench cpu-bench.cc)
target_link_libraries(cumatrix-bench PRIVATE cumatrix benchmark::benchmark_main)
if(CUMATRIX_HAVE_CUDA)
  target_sources(cumatrix-bench PRIVATE gpu-bench.cc limits.cu)
  target_link_libraries(cumatrix-bench PRIVATE CUDA::curand)
endif()
add_dependencies(cumatrix-bench cumatrix-tools)
