// Totals of columns on the GPU.
#pragma once

#include "kernels/cuda/groups.cuh"
#include "kernels/cuda/transposes.cuh"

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
                                (Operands::kLoads && ...);

/// Leaves the totals of a block's columns with the threads of its first line.
template <int N, class Reducer>
__device__ __forceinline__ void FoldLines(const Reducer& reducer, int across,
                                          typename Reducer::Total (&totals)[N]) {
  __shared__ typename Reducer::Total shared[N][kBlockSize];
  const int down = kBlockSize / across, line = threadIdx.x / across;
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
        totals[i] = reducer.Merge(totals[i], shared[i][threadIdx.x + half * across]);
      }
    }
  }
}

template <int N, class Reducer, class Sink, class... Operands>
__global__ void __launch_bounds__(kBlockSize, (kWaitsForLoads<N, Reducer, Operands...> ? 4 : 0))
    ColumnKernel(Extent extent, Strips strips, Reducer reducer, Sink sink, Operands... operands) {
  AwaitEarlierWork();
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
  if (row < end)
    VisitPacksWithin<N, kReduceUnroll - 1>(in_column, row, down, end - row, add, operands...);

  FoldLines(reducer, strips.across, totals);
#pragma unroll
  for (int i = 0; i < N; ++i) {
    if (exists && line == 0) sink(band * extent.cols + col + i, totals[i]);
  }
}

template <class T>
constexpr int kLog2OfTile = sizeof(T) <= 4 ? 12 : 11;
template <class T>
constexpr int kLog2OfWidestTile = kLog2OfTile<T> - 6;

/// For a matrix and a transposed one, whose strip goes through shared memory a tile at a time.
template <bool kIsWidest, class Reducer, class Sink, class First, class T>
__global__ void __launch_bounds__(kBlockSize, 4)
    TurningColumnKernel(Extent extent, Strips strips, int narrow_log2_width, Reducer reducer,
                        Sink sink, First first, Transposed<T> second) {
  AwaitEarlierWork();
  constexpr int kShare = kShareOfTile<T>;
  static_assert(kShare * kBlockSize == 1 << kLog2OfTile<T>);
  const int log2_width = kIsWidest ? kLog2OfWidestTile<T> : narrow_log2_width;
  const int log2_height = kLog2OfTile<T> - log2_width;
  const uint32 band = blockIdx.x / LowWord(strips.count);
  const uint32 left = (blockIdx.x - band * LowWord(strips.count)) << log2_width;
  typename Reducer::Total totals[1] = {reducer.Start()};
  for (int64 top = band << log2_height; top < extent.rows; top += strips.bands << log2_height) {
    const std::conditional_t<kIsWidest, FullTile<1 << kLog2OfWidestTile<T>>, Tile> tile(
        extent, LowWord(top), left, log2_height, log2_width);
    typename First::Value values[kShare];
    tile.template ForEach<kShare, false>([&](int k, auto row, auto col) {
      values[k] = first.template Load<1>({tile.top + row, tile.left + col}).at[0];
    });
    const TurnedTile<T> turned(second, tile);
    tile.template ForEach<kShare, false>([&](int k, uint32 row, uint32 col) {
      totals[0] = reducer.Add(totals[0], values[k], turned.At(row, col));
    });
  }
  FoldLines(reducer, strips.across, totals);
  if (threadIdx.x < strips.across && left + threadIdx.x < extent.cols)
    sink(band * extent.cols + left + threadIdx.x, totals[0]);
}

}  // namespace kaldi::internal::gpu
