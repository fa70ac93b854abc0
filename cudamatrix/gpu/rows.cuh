// Launches the totals of rows, and RowWise.
#pragma once

#include "base/kaldi-error.h"
#include "cudamatrix/gpu/layouts.cuh"
#include "cudamatrix/gpu/ordered-totals.cuh"
#include "cudamatrix/gpu/patterns.h"
#include "kernels/cuda/rows.cuh"
#include "kernels/cuda/short-rows.cuh"

namespace kaldi::internal {
namespace gpu {

/// False if a row would need more threads than that.
template <int N, int kMostThreads, class Program, class Output, class... Inputs>
bool TryShortHeldRows(Extent extent, Program program, Output output, Inputs... inputs) {
  if (extent.cols > N * kShortShare<N> * kMostThreads) return false;
  const int group = GroupSize(extent.cols / N, kShortShare<N>, kMostThreads);
  const int threads = std::max(group, kFewestRowThreads);
  Launch(ShortHeldRowKernel<N, kMostThreads, Program, Output, Inputs...>,
         DivideRoundingUp(extent.rows, threads / group), threads, extent, group, program, output,
         inputs...);
  return true;
}

template <int N, class Program, class Output, class... Inputs>
bool TryLongHeldRows(Extent extent, Program program, Output output, Inputs... inputs) {
  const int64 group =
      kWarpSize * DivideRoundingUp(extent.cols, LongRowShare<N, Output, Inputs...>::kSegment);
  if (group > kMostLongRowThreads<Inputs...>) return false;
  const int64 rows_in_block = std::max<int64>(kFewestRowThreads / group, 1);
  constexpr int64 kBytesAhead = 2 << 20;
  const int64 ahead =
      DivideRoundingUp(kBytesAhead, extent.cols * (1 + ... + Inputs::kElementBytes));
  Launch(LongHeldRowKernel<N, Program, Output, Inputs...>,
         DivideRoundingUp(extent.rows, rows_in_block), static_cast<int>(rows_in_block * group),
         extent, static_cast<int>(group), ahead, program, output, inputs...);
  return true;
}

/// False unless the rows are so short that a group's accesses would be scattered.
template <class Program, class Output, class... Inputs>
bool TryShortRows(Extent extent, bool has_whole_packs, Program program, Output output,
                  Inputs... inputs) {
  constexpr int64 kElementsOfThread = 16, kMostSharedBytes = 24 << 10;
  if (has_whole_packs || extent.cols > ordered::kMostTermsOfOneLane) return false;
  const auto cols = static_cast<int>(extent.cols);
  const int rows = kShortRowThreads *
                   std::clamp<int>(kElementsOfThread / cols, 1, kMostShortRows / kShortRowThreads);
  const ShortRows shape{extent, rows, cols | 1, kShortRowThreads / cols};
  const int bytes = (shape.BytesFor<Output>() + ... + shape.BytesFor<Inputs>());
  if (bytes > kMostSharedBytes && !CuRepeatable::IsOn()) return false;
  if (bytes >= 2 * kMostSharedBytes - kMostShortRows) return false;
  Launch(ShortRowKernel<Program, Output, Inputs...>, DivideRoundingUp(extent.rows, rows),
         BlockShape(kShortRowThreads, bytes), shape, program, output, inputs...);
  return true;
}

template <class Kernel, class... Arguments>
void LaunchBlockGroups(Kernel kernel, int threads, Extent extent, int64 blocks_in_group,
                       const Arguments&... arguments) {
  const int64 blocks =
      blocks_in_group * std::min(extent.rows, ResidentBlocks(kernel, threads) / blocks_in_group);
  const Extent size{blocks, 2 * BlockGroups::kMostWords};
  const Buffer boards("a call on long rows", ActiveDevice(), size, sizeof(uint64));
  ActiveDevice().SetZero(boards.As<uint64>(), size.rows * size.cols * sizeof(uint64));
  LaunchTogether(kernel, blocks, threads, extent,
                 BlockGroups{static_cast<int>(blocks_in_group), boards.As<uint64>()}, arguments...);
}

template <int N, class Program, class Output, class... Inputs>
void RunRows(Extent extent, Program program, Output output, Inputs... inputs) {
  if (TryShortRows(extent, N > 1, program, output, inputs...)) return;
  if (CuRepeatable::IsOn() && ordered::LanesOf(extent.cols) == 1) {
    CUMATRIX_THROW << "on a GPU, a repeatable program for rows of " << extent.cols
                   << " elements cannot have so many operands";
  }
  // Single elements take the long share sooner, which leaves fewer threads to merge.
  constexpr int kLongestShort = N == 1 ? kWarpSize : kBlockSize;
  if (TryShortHeldRows<N, kLongestShort>(extent, program, output, inputs...)) return;
  if (TryLongHeldRows<N>(extent, program, output, inputs...)) return;

  // Setting up block groups takes as long as one block does for this much, if the cache holds it
  // all.
  constexpr int64 kMostColsAlone = 40000, kMostElementsAlone = 1 << 23;
  const auto streamed = StreamedRowKernel<N, Program, Output, Inputs...>;
  if (extent.cols <= kMostColsAlone && extent.rows * extent.cols <= kMostElementsAlone)
    return Launch(streamed, extent.rows, kMaxBlockSize, extent, BlockGroups{1, nullptr}, program,
                  output, inputs...);

  const auto held = BlockGroupRowKernel<N, Program, Output, Inputs...>;
  const int64 blocks = DivideRoundingUp(
      extent.cols, kBlockSize / kWarpSize * BlockGroupRowShare<N, Output, Inputs...>::kSegment);
  const auto largest_group = [](auto kernel, int threads) {
    return std::min<int64>(ResidentBlocks(kernel, threads), BlockGroups::kMostBlocks);
  };
  if (blocks <= largest_group(held, kBlockSize))
    return LaunchBlockGroups(held, kBlockSize, extent, blocks, program, output, inputs...);
  LaunchBlockGroups(streamed, kMaxBlockSize, extent, largest_group(streamed, kMaxBlockSize),
                    program, output, inputs...);
}

template <int N, class Reducer, class Sink, class... Operands>
void LaunchPieces(Extent extent, int64 length, int group, Reducer reducer, Sink sink,
                  Operands... operands) {
  const RowPieces pieces{length, LowWord(DivideRoundingUp(extent.cols, length)), group};
  Launch(RowPieceKernel<N, Reducer, Sink, Operands...>,
         DivideRoundingUp(extent.rows * pieces.count, kBlockSize / group), kBlockSize, extent,
         pieces, reducer, sink, operands...);
}

template <int N, class Reducer, class Sink, class... Operands>
void ReduceRows(Extent extent, Reducer reducer, Sink sink, Operands... operands) {
  using Total = typename Reducer::Total;
  constexpr int64 kEnoughBlocks = 2048;  // Fills the largest cards about twice.
  const TotalIntoSink<Reducer, Sink> program{reducer, sink};
  if (TryShortRows(extent, N > 1, program, NoOutput{}, operands...)) return;
  if constexpr (N == 1) {
    // A merge costs as much as many loads, so rows that are enough to fill the card get few
    // threads.
    const int group =
        std::max({GroupSize(extent.cols, 64, kBlockSize), extent.cols <= 128 ? 8 : 16,
                  GroupSize(kEnoughBlocks * kBlockSize, LowWord(extent.rows), kBlockSize)});
    if (group < kBlockSize && extent.cols > group * kShortShare<N>)
      return LaunchPieces<N>(extent, extent.cols, group, reducer, sink, operands...);
  }
  if (TryShortHeldRows<N, kBlockSize>(extent, program, NoOutput{}, operands...)) return;
  constexpr int64 kTrip = kBlockSize * N * kUnrollOf<N, Operands...>;
  // A second launch takes as long as a few trips to memory.
  constexpr int64 kMostTripsUnsplit = 8;
  const int64 wanted = std::min(kEnoughBlocks / extent.rows, extent.cols / (2 * kTrip));
  if (wanted <= 1 || extent.cols <= kMostTripsUnsplit * kTrip)
    return LaunchPieces<N>(extent, extent.cols, kBlockSize, reducer, sink, operands...);
  const int64 piece_length = RoundUp(DivideRoundingUp(extent.cols, wanted), kTrip);
  const Extent totals{extent.rows, DivideRoundingUp(extent.cols, piece_length)};
  const Buffer partials("a reduction", ActiveDevice(), totals, sizeof(Total));
  LaunchPieces<N>(extent, piece_length, kBlockSize, reducer,
                  op::StoreTotal<Total>{partials.As<Total>()}, operands...);
  LaunchPieces<1>(totals, totals.cols, kBlockSize, op::MergeTotals<Reducer>{reducer}, sink,
                  In<Total>(partials.As<Total>(), totals.cols));
}

template <class Reducer, class Sink, class... Operands>
void ReduceRowsInOrder(Extent extent, Reducer reducer, Sink sink, Operands... operands) {
  if (extent.cols > ordered::kSegment<Operands...>)
    return ReduceSegments(RowLists{}, extent, reducer, sink, operands...);
  const TotalIntoSink<Reducer, Sink> program{reducer, sink};
  const int lanes = ordered::LanesOf(extent.cols);
  if (TryShortRows(extent, false, program, NoOutput{}, operands...)) return;
  const bool is_short = lanes > 1 && extent.cols <= kShortShare<1> * lanes;
  // Packs leave a row fewer threads, which pays once there are enough to fill the card.
  constexpr int kN = kPackSize<Operands...>, kEnoughThreads = 1 << 16;
  const int64 threads = extent.rows * lanes / kN;
  if (is_short && threads >= kEnoughThreads && HasWholePacks(kN, extent, operands...)) {
    return Launch(PackedLanesKernel<kN, Reducer, Sink, Operands...>,
                  DivideRoundingUp(threads, kBlockSize), kBlockSize, extent, lanes, reducer, sink,
                  operands...);
  }
  if (is_short && TryShortHeldRows<1, kBlockSize>(extent, program, NoOutput{}, operands...)) return;
  LaunchPieces<1>(extent, extent.cols, lanes, reducer, sink, operands...);
}

}  // namespace gpu

template <class Reducer, class Sink, class... Operands>
void Gpu::ReduceEachRow(Extent extent, Reducer reducer, Sink sink, Operands... operands) {
  if constexpr (ordered::kIsNeededBy<Reducer>) {
    if (CuRepeatable::IsOn()) return gpu::ReduceRowsInOrder(extent, reducer, sink, operands...);
  }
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
  CuRepeatable::IsOn() ? launch(gpu::PackSize<1>{})
                       : gpu::WithRowPacks(extent, launch, output, inputs...);
}

}  // namespace kaldi::internal
