// Launches the totals of rows, and RowWise.
#pragma once

#include "cudamatrix/gpu/layouts.cuh"
#include "cudamatrix/gpu/patterns.h"
#include "kernels/cuda/rows.cuh"

namespace kaldi::internal {
namespace gpu {

/// Small blocks free their place sooner, which keeps more loads in flight.
constexpr int kFewestRowThreads = 128;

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

template <int N, class Program, class Output, class... Inputs>
void RunRows(Extent extent, Program program, Output output, Inputs... inputs) {
  if (TryHeldRows<N, kShortShare<N>, kBlockSize>(extent, program, output, inputs...)) return;
  constexpr int kMostThreads = kMaxBlockSize / (sizeof...(Inputs) == 1 ? 1 : 2);
  if (TryHeldRows<N, 2 * kShortShare<N>, kMostThreads>(extent, program, output, inputs...)) return;
  Launch(StreamedRowKernel<N, Program, Output, Inputs...>, extent.rows, kMaxBlockSize, extent.cols,
         program, output, inputs...);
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
  const Buffer partials("a reduction", ActiveDevice(), totals, sizeof(Total));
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
