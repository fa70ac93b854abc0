find_package(benchmark REQUIRED)

add_executable(cumatrix-bench assignment-bench.cc cpu-bench.cc fft-bench.cc formula-bench.cc
                              rbm-bench.cc repeatable-bench.cc samples-bench.cc statistics-bench.cc
                              std-bench.cc swarm-bench.cc)
target_compile_definitions(cumatrix-bench PRIVATE CUMATRIX_PEER_NAME="std")
target_link_libraries(cumatrix-bench PRIVATE cumatrix benchmark::benchmark_main)
if(CUMATRIX_HAVE_CUDA)
  target_sources(cumatrix-bench PRIVATE api-bench.cc dot-bench.cc gpu-bench.cc limits.cu
                                        members-bench.cc own-kernel-bench.cu streams-bench.cu)
  target_link_libraries(cumatrix-bench PRIVATE CUDA::cublas CUDA::curand)

  add_executable(cumatrix-bench-shapes limits.cu shapes-bench.cc)
  target_link_libraries(cumatrix-bench-shapes PRIVATE cumatrix benchmark::benchmark)
  add_dependencies(cumatrix-bench cumatrix-bench-shapes)
endif()

# A program of its own, so that the linker cannot mix the two builds of the standard templates.
add_executable(cumatrix-bench-native std-bench.cc)
target_compile_definitions(cumatrix-bench-native PRIVATE CUMATRIX_PEER_NAME="std native")
target_compile_options(cumatrix-bench-native PRIVATE -march=native)
target_link_libraries(cumatrix-bench-native PRIVATE cumatrix benchmark::benchmark_main)

# Likewise, so that OpenBLAS's threads disturb nothing else.
add_executable(cumatrix-bench-blas blas-bench.cc host-calls-bench.cc)
target_link_libraries(cumatrix-bench-blas PRIVATE cumatrix benchmark::benchmark_main openblas)

add_executable(cumatrix-bench-first-call first-call.cc)
target_link_libraries(cumatrix-bench-first-call PRIVATE cumatrix)
add_dependencies(cumatrix-bench cumatrix-bench-first-call)

find_library(PAGMO_LIBRARY pagmo)
if(PAGMO_LIBRARY)
  add_executable(cumatrix-bench-pagmo swarm-pagmo.cc)
  target_link_libraries(cumatrix-bench-pagmo PRIVATE cumatrix ${PAGMO_LIBRARY})
  add_dependencies(cumatrix-bench cumatrix-bench-pagmo)
endif()

add_dependencies(cumatrix-bench cumatrix-bench-blas cumatrix-bench-native cumatrix-tools)
