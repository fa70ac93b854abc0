// Launches the totals of rows, and RowWise.
#pragma once

#include "cudamatrix/gpu/layouts.cuh"
#include "cudamatrix/gpu/patterns.h"
#include "kernels/cuda/rows.cuh"
#include "kernels/cuda/short-rows.cuh"

namespace kaldi::internal {
namespace gpu {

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

/// False unless the rows are so short that a group's accesses would be scattered.
template <class Program, class Output, class... Inputs>
bool TryShortRows(Extent extent, bool has_whole_packs, Program program, Output output,
                  Inputs... inputs) {
  constexpr int64 kLongestRow = 24, kElementsOfThread = 16, kMostSharedBytes = 24 << 10;
  if (has_whole_packs || extent.cols > kLongestRow) return false;
  const auto cols = static_cast<int>(extent.cols);
  const int rows = kShortRowThreads *
                   std::clamp<int>(kElementsOfThread / cols, 1, kMostShortRows / kShortRowThreads);
  const ShortRows shape{extent, rows, cols | 1, kShortRowThreads / cols};
  const int bytes = (shape.BytesFor<Output>() + ... + shape.BytesFor<Inputs>());
  if (bytes > kMostSharedBytes) return false;
  Launch(ShortRowKernel<Program, Output, Inputs...>, DivideRoundingUp(extent.rows, rows),
         BlockShape(kShortRowThreads, bytes), shape, program, output, inputs...);
  return true;
}

template <class Kernel, class... Arguments>
void LaunchTeams(Kernel kernel, int threads, Extent extent, int64 blocks_in_team,
                 const Arguments&... arguments) {
  const int64 blocks =
      blocks_in_team * std::min(extent.rows, ResidentBlocks(kernel, threads) / blocks_in_team);
  const Extent size{blocks, 2 * Teams::kMostWords};
  const Buffer boards("a call on long rows", ActiveDevice(), size, sizeof(uint64));
  ActiveDevice().SetZero(boards.As<uint64>(), size.rows * size.cols * sizeof(uint64));
  LaunchTogether(kernel, blocks, threads, extent,
                 Teams{static_cast<int>(blocks_in_team), boards.As<uint64>()}, arguments...);
}

template <int N, class Program, class Output, class... Inputs>
void RunRows(Extent extent, Program program, Output output, Inputs... inputs) {
  if (TryShortRows(extent, N > 1, program, output, inputs...)) return;
  // Single elements take the long share sooner, which leaves fewer threads to merge.
  constexpr int kLongestShort = N == 1 ? kWarpSize : kBlockSize;
  if (TryHeldRows<N, kShortShare<N>, kLongestShort>(extent, program, output, inputs...)) return;
  constexpr int kMostThreads = kMaxBlockSize / (sizeof...(Inputs) == 1 ? 1 : 2);
  if (TryHeldRows<N, 2 * kShortShare<N>, kMostThreads>(extent, program, output, inputs...)) return;

  // Setting up teams takes as long as one block does for this much, if the cache holds it all.
  constexpr int64 kMostColsAlone = 40000, kMostElementsAlone = 1 << 23;
  const auto streamed = StreamedRowKernel<N, Program, Output, Inputs...>;
  if (extent.cols <= kMostColsAlone && extent.rows * extent.cols <= kMostElementsAlone)
    return Launch(streamed, extent.rows, kMaxBlockSize, extent, Teams{1, nullptr}, program, output,
                  inputs...);

  constexpr int kShare = N == 1 ? 8 * kPackSize<Output, Inputs...> : 8;
  const auto held = TeamRowKernel<N, kShare, Program, Output, Inputs...>;
  const int64 blocks = DivideRoundingUp(extent.cols, kBlockSize * N * kShare);
  if (blocks <= ResidentBlocks(held, kBlockSize))
    return LaunchTeams(held, kBlockSize, extent, blocks, program, output, inputs...);
  LaunchTeams(streamed, kMaxBlockSize, extent, ResidentBlocks(streamed, kMaxBlockSize), program,
              output, inputs...);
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
  if (TryShortRows(extent, N > 1, program, NoOutput{}, operands...)) return;
  if (TryHeldRows<N, kShortShare<N>, kBlockSize>(extent, program, NoOutput{}, operands...)) return;
  constexpr int64 kTrip = kBlockSize * N * kUnrollOf<N, Operands...>;
  // A second launch takes as long as a few trips to memory.
  constexpr int64 kMostTripsUnsplit = 8;
  const int64 wanted = std::min(kEnoughBlocks / extent.rows, extent.cols / (2 * kTrip));
  if (wanted <= 1 || extent.cols <= kMostTripsUnsplit * kTrip)
    return LaunchPieces<N>(extent, extent.cols, reducer, sink, operands...);
  const int64 piece_length = RoundUp(DivideRoundingUp(extent.cols, wanted), kTrip);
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
