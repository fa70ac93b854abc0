// Totals of columns on the GPU.
#pragma once

#include "kernels/cuda/groups.cuh"

namespace kaldi::internal::gpu {

/// A block takes a strip of `across` packs, within one band of the rows. The bands take turns, a
/// few rows each: far-apart runs that advance together can all fall on the same memory channels.
struct Strips {
  int across;
  int64 count, bands;
};

/// Whether a thread adds single elements to a small total. It then needs more loads in flight, and
/// unless it is given the registers, nvcc adds each element before it asks for the next.
template <int N, class Reducer, class... Operands>
constexpr bool kWaitsForLoads = N == 1 && sizeof(typename Reducer::Total) <= 16 &&
                                ((Operands::kLoads && !Operands::kTransposed) && ...);

template <int N, class Reducer, class Sink, class... Operands>
__global__ void __launch_bounds__(kBlockSize, (kWaitsForLoads<N, Reducer, Operands...> ? 4 : 0))
    ColumnKernel(Extent extent, Strips strips, Reducer reducer, Sink sink, Operands... operands) {
  AwaitEarlierWork();
  __shared__ typename Reducer::Total shared[N][kBlockSize];
  const int down = kBlockSize / strips.across;
  const int line = threadIdx.x / strips.across;
  const int64 band = blockIdx.x / static_cast<unsigned>(strips.count);
  const int64 strip = blockIdx.x - band * strips.count;
  const int64 col = (strip * strips.across + threadIdx.x % strips.across) * N;
  const bool exists = line < down && col < extent.cols;

  typename Reducer::Total totals[N];
#pragma unroll
  for (int i = 0; i < N; ++i) totals[i] = reducer.Start();
  const auto in_column = [col](int64 row) { return Position{row, col}; };
  const auto add = [&](int /*k*/, const auto&... packs) {
#pragma unroll
    for (int i = 0; i < N; ++i) totals[i] = reducer.Add(totals[i], packs.at[i]...);
  };
  const int64 end = exists ? extent.rows : 0;
  int64 row = band * kReduceUnroll * down + line;
  const int64 turn = strips.bands * kReduceUnroll * down;
  if constexpr (kWaitsForLoads<N, Reducer, Operands...>) {
    constexpr int kTurns = sizeof...(Operands) == 1 ? 3 : 2;
    const auto in_turns = [&](int64 k) {
      return in_column(row + k / kReduceUnroll * turn + k % kReduceUnroll * down);
    };
#pragma unroll 1
    for (; in_turns(kTurns * kReduceUnroll - 1).row < end; row += kTurns * turn)
      VisitPacks<N, kTurns * kReduceUnroll>(in_turns, 0, 1, add, operands...);
  }
#pragma unroll 1
  for (; row + (kReduceUnroll - 1) * down < end; row += turn) {
    VisitPacks<N, kReduceUnroll>(in_column, row, down, add, operands...);
  }
#pragma unroll 1
  for (; row < end; row += down) VisitPacks<N, 1>(in_column, row, down, add, operands...);

  // Each step folds the lower half of the lines onto the upper half.
  for (int lines = down; lines > 1; lines = (lines + 1) / 2) {
    const int half = (lines + 1) / 2;
#pragma unroll
    for (int i = 0; i < N; ++i) {
      if (line >= half && line < lines) shared[i][threadIdx.x] = totals[i];
    }
    __syncthreads();
#pragma unroll
    for (int i = 0; i < N; ++i) {
      if (line + half < lines) {
        totals[i] = reducer.Merge(totals[i], shared[i][threadIdx.x + half * strips.across]);
      }
    }
  }
#pragma unroll
  for (int i = 0; i < N; ++i) {
    if (exists && line == 0) sink(band * extent.cols + col + i, totals[i]);
  }
}

}  // namespace kaldi::internal::gpu
