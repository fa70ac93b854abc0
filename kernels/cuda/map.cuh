// Map on the GPU.
#pragma once

#include "kernels/cuda/packs.cuh"

namespace kaldi::internal::gpu {

template <int N, int kThreads, int kUnroll, class Locate, class Functor, class... Operands>
__global__ void __launch_bounds__(kThreads)
    MapKernel(Locate locate, int64 elements, Functor functor, Operands... operands) {
  AwaitEarlierWork();
  const int64 begin = int64{blockIdx.x} * (kThreads * N * kUnroll);
  VisitStrided<N, kUnroll>(locate, begin + threadIdx.x * N, kThreads * N,
                           min(elements, begin + kThreads * N * kUnroll), functor, operands...);
  (operands.CheckIndexes(int64{blockIdx.x} * kThreads + threadIdx.x, int64{gridDim.x} * kThreads),
   ...);
}

constexpr int kTileSide = 64;

/// A block turns one tile of the input in shared memory, so that both sides are read in packs.
template <int N, class Functor, class Output, class T, class... More>
__global__ void __launch_bounds__(kBlockSize)
    TransposingKernel(Extent extent, Locator locate_tile, Functor functor, Output output,
                      Transposed<T> input, More... more) {
  AwaitEarlierWork();
  constexpr int kAcross = kTileSide / N;
  constexpr int kLinesAtOnce = kBlockSize / kAcross;
  constexpr int kPasses = kTileSide / kLinesAtOnce;
  __shared__ T tile[kTileSide][kTileSide + 1];  // The extra column spreads it over the banks.
  const Position tile_index = locate_tile(blockIdx.x);
  const Position corner{tile_index.row * kTileSide, tile_index.col * kTileSide};
  const auto rows = static_cast<int>(min(extent.rows - corner.row, int64{kTileSide}));
  const auto cols = static_cast<int>(min(extent.cols - corner.col, int64{kTileSide}));
  const int offset = threadIdx.x % kAcross * N;
  const auto line = [](int pass) -> int { return threadIdx.x / kAcross + pass * kLinesAtOnce; };
  const auto place = [&](int pass) {
    return Position{corner.row + line(pass), corner.col + offset};
  };

  Pack<T, N> sources[kPasses] = {};
  Pack<typename Output::Value, N> results[kPasses] = {};
#pragma unroll
  for (int pass = 0; pass < kPasses; ++pass) {
    if (line(pass) < cols && offset < rows) {
      sources[pass] = input.source.template Load<N>({corner.col + line(pass), corner.row + offset});
    }
    if (line(pass) < rows && offset < cols) results[pass] = output.template Load<N>(place(pass));
  }
#pragma unroll
  for (int pass = 0; pass < kPasses; ++pass) {
#pragma unroll
    for (int i = 0; i < N; ++i) tile[offset + i][line(pass)] = sources[pass].at[i];
  }
  __syncthreads();
#pragma unroll
  for (int pass = 0; pass < kPasses; ++pass) {
    if (line(pass) >= rows || offset >= cols) continue;
    [&](auto... packs) {
#pragma unroll
      for (int i = 0; i < N; ++i)
        functor(results[pass].at[i], tile[line(pass)][offset + i], packs.at[i]...);
    }(more.template Load<N>(place(pass))...);
    output.Store(place(pass), results[pass]);
  }
}

}  // namespace kaldi::internal::gpu
