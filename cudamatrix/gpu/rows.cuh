// Totals of rows, and RowWise, on the GPU.
#pragma once

#include "cudamatrix/gpu/held-row.cuh"
#include "matrix/ops/row.h"

namespace kaldi::internal {
namespace gpu {

/// Small blocks free their place sooner, which keeps more loads in flight.
constexpr int kFewestRowThreads = 128;

template <int N, int K, int kMostThreads, class Program, class Output, class... Inputs>
__global__ void __launch_bounds__(kMostThreads)
    HeldRowKernel(Extent extent, int group, Program program, Output output, Inputs... inputs) {
  AwaitEarlierWork();
  const RowShare<N, K> share(extent, group);
  const HeldRow row(share, output, Together(Hold(share, inputs)...));
  __syncthreads();  // Else nvcc uses the first packs before it asks for the last.
  program(row);
}

/// Runs the program with K packs to a thread. False if a row would then need too many threads.
template <int N, int K, int kMostThreads, class Program, class Output, class... Inputs>
bool TryHeldRows(Extent extent, Program program, Output output, Inputs... inputs) {
  if (extent.cols > N * K * kMostThreads) return false;
  const int group = GroupSize(extent.cols / N, K, kMostThreads);
  const int threads = std::max(group, kFewestRowThreads);
  Launch(HeldRowKernel<N, K, kMostThreads, Program, Output, Inputs...>,
         DivideRoundingUp(extent.rows, threads / group), threads, extent, group, program, output,
         inputs...);
  return true;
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

template <int N, class Program, class Output, class... Inputs>
void RunRows(Extent extent, Program program, Output output, Inputs... inputs) {
  if (TryHeldRows<N, kShortShare<N>, kBlockSize>(extent, program, output, inputs...)) return;
  constexpr int kMostThreads = kMaxBlockSize / (sizeof...(Inputs) == 1 ? 1 : 2);
  if (TryHeldRows<N, 2 * kShortShare<N>, kMostThreads>(extent, program, output, inputs...)) return;
  Launch(StreamedRowKernel<N, Program, Output, Inputs...>, extent.rows, kMaxBlockSize, extent.cols,
         program, output, inputs...);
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

template <int N, class Reducer, class Sink, class... Operands>
void LaunchPieces(Extent extent, int64 piece_length, Reducer reducer, Sink sink,
                  Operands... operands) {
  const int64 pieces = DivideRoundingUp(extent.cols, piece_length);
  Launch(RowPieceKernel<N, Reducer, Sink, Operands...>, extent.rows * pieces, kBlockSize,
         extent.cols, LowWord(pieces), piece_length, reducer, sink, operands...);
}

template <int N, class Reducer, class Sink, class... Operands>
void ReduceRows(Extent extent, Reducer reducer, Sink sink, Operands... operands) {
  using Total = typename Reducer::Total;
  constexpr int64 kEnoughBlocks = 2048;  // Fills the largest cards about twice.
  const TotalIntoSink<Reducer, Sink> program{reducer, sink};
  if (TryHeldRows<N, kShortShare<N>, kBlockSize>(extent, program, NoOutput{}, operands...)) return;
  const int64 wanted =
      std::min(kEnoughBlocks / extent.rows, extent.cols / (N * kBlockSize * kMinPacksPerThread));
  if (wanted <= 1) return LaunchPieces<N>(extent, extent.cols, reducer, sink, operands...);
  const int64 piece_length =
      RoundUp(DivideRoundingUp(extent.cols, wanted), kBlockSize * N * kReduceUnroll);
  const Extent totals{extent.rows, DivideRoundingUp(extent.cols, piece_length)};
  const Buffer partials("a reduction", *OpenedDevice(), totals, sizeof(Total));
  LaunchPieces<N>(extent, piece_length, reducer, op::StoreTotal<Total>{partials.As<Total>()},
                  operands...);
  LaunchPieces<1>(totals, totals.cols, op::MergeTotals<Reducer>{reducer}, sink,
                  In<Total>(partials.As<Total>(), totals.cols));
}

}  // namespace gpu

template <class Reducer, class Sink, class... Operands>
void Gpu::ReduceEachRow(Extent extent, Reducer reducer, Sink sink, Operands... operands) {
  const auto launch = [&]<int N>(gpu::PackSize<N>) {
    gpu::ReduceRows<N>(extent, reducer, sink, operands...);
  };
  gpu::WithRowPacks(extent, launch, operands...);
}

template <class Program, class Output, class... Inputs>
void Gpu::RowWise(Extent extent, Program program, Output output, Inputs... inputs) {
  const auto launch = [&]<int N>(gpu::PackSize<N>) {
    gpu::RunRows<N>(extent, program, output, inputs...);
  };
  gpu::WithRowPacks(extent, launch, output, inputs...);
}

}  // namespace kaldi::internal
