// Map on the GPU.
#pragma once

#include "kernels/cuda/packs.cuh"

namespace kaldi::internal::gpu {

template <int N, int kThreads, int kUnroll, class Locate, class Functor, class... Operands>
__global__ void __launch_bounds__(kThreads)
    MapKernel(Locate locate, int64 elements, Functor functor, Operands... operands) {
  AwaitEarlierWork();
  const int64 begin = int64{blockIdx.x} * (kThreads * N * kUnroll);
  VisitStrided<N, kUnroll, 1>(locate, begin + threadIdx.x * N, kThreads * N,
                              min(elements, begin + kThreads * N * kUnroll), functor, operands...);
  (operands.CheckIndexes(int64{blockIdx.x} * kThreads + threadIdx.x, int64{gridDim.x} * kThreads),
   ...);
}

}  // namespace kaldi::internal::gpu
