// Map on the GPU.
#pragma once

#include "kernels/cuda/packs.cuh"

namespace kaldi::internal::gpu {

/// Unless it is given the registers, nvcc works on the first of many elements before it loads the
/// last.
template <int N, int kThreads, int kUnroll, class Locate, class Functor, class... Operands>
__global__ void __launch_bounds__(kThreads, kUnroll == 8 ? 5 : 0)
    MapKernel(Locate locate, int64 elements, Functor functor, Operands... operands) {
  AwaitEarlierWork();
  constexpr int kLength = kThreads * N * kUnroll;
  const int64 begin = int64{blockIdx.x} * kLength, first = begin + threadIdx.x * N;
  if constexpr (N > 1 || kUnroll == 1 || std::is_same_v<Locate, FlatLocator>) {
    VisitStrided<N, kUnroll, 1>(locate, first, kThreads * N, min(elements, begin + kLength),
                                functor, operands...);
  } else if (begin + kLength <= elements) {
    VisitPacks<1, kUnroll>(
        Stretch<kLength>(locate, begin, operands...), threadIdx.x, kThreads,
        [&](int /*k*/, auto&... packs) { functor(packs.at[0]...); }, operands...);
  } else {
    VisitStrided<1, 1>(locate, first, kThreads, elements, functor, operands...);
  }
  CompleteRows<kThreads>(locate, begin, min(elements, begin + kLength), operands...);
  (operands.CheckIndexes(int64{blockIdx.x} * kThreads + threadIdx.x, int64{gridDim.x} * kThreads),
   ...);
}

}  // namespace kaldi::internal::gpu
