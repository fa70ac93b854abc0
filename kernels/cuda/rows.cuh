// Totals of rows, and RowWise, on the GPU.
#pragma once

#include "kernels/cuda/held-row.cuh"
#include "kernels/ops/row.h"

namespace kaldi::internal::gpu {

template <int N, int K, int kMostThreads, class Program, class Output, class... Inputs>
__global__ void __launch_bounds__(kMostThreads)
    HeldRowKernel(Extent extent, int group, Program program, Output output, Inputs... inputs) {
  AwaitEarlierWork();
  const RowShare<N, K> share(extent, group);
  const HeldRow row(share, output, Together(Hold(share, inputs)...));
  __syncthreads();  // Else nvcc uses the first packs before it asks for the last.
  program(row);
}

/// For a row too long to hold. A block passes over it once for each step of the program.
template <int N, class Program, class Output, class... Inputs>
__global__ void __launch_bounds__(kMaxBlockSize)
    StreamedRowKernel(int64 cols, Program program, Output output, Inputs... inputs) {
  AwaitEarlierWork();
  const auto in_row = [](int64 col) { return Position{blockIdx.x, col}; };
  const int64 first = threadIdx.x * N, step = kMaxBlockSize * N;
  const auto reduce = [&](auto reducer) {
    return ReduceStrided<N>(in_row, first, step, cols, kMaxBlockSize, reducer, inputs...);
  };
  const auto map = [&](auto functor) {
    VisitStrided<N, kReduceUnroll>(in_row, first, step, cols, functor, output, inputs...);
  };
  program(StreamedRow<decltype(reduce), decltype(map)>{blockIdx.x, threadIdx.x == 0, reduce, map});
}

template <class Reducer, class Sink>
struct TotalIntoSink {
  Reducer reducer;
  Sink sink;
  template <class Row>
  __device__ __forceinline__ void operator()(const Row& row) const {
    const auto total = row.Total(reducer);
    if (row.is_leader) sink(row.index, total);
  }
};
struct NoOutput {};

/// Block b takes piece b % pieces of row b / pieces.
template <int N, class Reducer, class Sink, class... Operands>
__global__ void __launch_bounds__(kBlockSize)
    RowPieceKernel(int64 cols, uint32 pieces, int64 piece_length, Reducer reducer, Sink sink,
                   Operands... operands) {
  AwaitEarlierWork();
  const int64 row = blockIdx.x / pieces, begin = blockIdx.x % pieces * piece_length;
  const auto total = ReduceStrided<N>(
      [row](int64 col) {
        return Position{row, col};
      },
      begin + threadIdx.x * N, kBlockSize * N, min(cols, begin + piece_length), kBlockSize, reducer,
      operands...);
  if (threadIdx.x == 0) sink(blockIdx.x, total);
}

}  // namespace kaldi::internal::gpu
