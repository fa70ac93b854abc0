// Launches the repeatable totals that the usual kernels cannot keep in order.
#pragma once

#include "cudamatrix/gpu/layouts.cuh"
#include "kernels/cuda/ordered-totals.cuh"
#include "matrix/device.h"

namespace kaldi::internal::gpu {

/// Calls launch(a sink), which must give it `count` totals for each list, and merges those.
template <class Reducer, class Sink, class Launcher>
void WithPieces(int64 lists, int64 count, Reducer reducer, Sink sink, const Launcher& launch) {
  using Total = typename Reducer::Total;
  if (count == 1) return launch(sink);
  Buffer totals("a reduction", ActiveDevice(), {lists, count}, sizeof(Total));
  launch(op::StoreTotal<Total>{totals.As<Total>()});
  const auto merge = [&](auto to) {
    const int group = GroupSize(count, kPairsShare, kMaxBlockSize);
    const int threads = std::max(group, kBlockSize);
    const SegmentPieces pieces{lists, count, LowWord(DivideRoundingUp(count, group * kPairsShare)),
                               0, group};
    Launch(PairsKernel<Reducer, decltype(to)>,
           DivideRoundingUp(lists * pieces.count, threads / group), threads, totals.As<Total>(),
           pieces, reducer, to);
    count = pieces.count;
  };
  for (constexpr int64 kMost = kMaxBlockSize * kPairsShare; count > kMost;) {
    Buffer fewer("a reduction", ActiveDevice(), {lists, DivideRoundingUp(count, kMost)},
                 sizeof(Total));
    merge(op::StoreTotal<Total>{fewer.As<Total>()});
    totals = std::move(fewer);
  }
  merge(sink);
}

/// For `shape.rows` lists, which each have more than a segment of terms.
template <class Lists, class Reducer, class Sink, class... Operands>
void ReduceSegments(Lists lists, Extent shape, Reducer reducer, Sink sink, Operands... operands) {
  constexpr int64 kEnoughWarps = 1 << 15, kBlockWarps = kBlockSize / kWarpSize;
  constexpr int64 kLongestRun = 16, kLongestRunToSaveALaunch = 4;
  const int64 segments = DivideRoundingUp(shape.cols, ordered::kSegment<Operands...>);
  const int64 whole = GroupSize(segments, 1, 1 << 30);
  int64 run = std::min(GroupSize(shape.rows * segments, kEnoughWarps, kLongestRun), int(whole));
  if (whole <= kBlockWarps * kLongestRunToSaveALaunch) run = std::max(run, whole / kBlockWarps);
  int64 warps = std::min(kBlockWarps, whole / run);
  // Warps with nothing to read would keep others off the card.
  if (run > 1 && 4 * segments < 3 * RoundUp(segments, warps * run)) warps = 1;
  const SegmentPieces pieces{shape.rows, shape.cols,
                             LowWord(DivideRoundingUp(segments, warps * run)), LowWord(run),
                             static_cast<int>(warps) * kWarpSize};
  WithPieces(shape.rows, pieces.count, reducer, sink, [&]<class To>(To to) {
    Launch(SegmentKernel<Lists, Reducer, To, Operands...>,
           DivideRoundingUp(shape.rows * pieces.count, kBlockWarps / warps), kBlockSize, lists,
           pieces, reducer, to, operands...);
  });
}

template <class Reducer, class... Operands>
void ReduceAllInOrder(Extent extent, Reducer reducer, IntoMailbox sink, Operands... operands) {
  const Extent list{1, extent.rows * extent.cols};
  if (list.cols <= ordered::kSegment<Operands...>) {
    return Launch(OneSegmentKernel<Reducer, Operands...>, 1, kWarpSize, Locator(extent.cols),
                  list.cols, reducer, sink, operands...);
  }
  Flattened(extent, operands...).rows == 1
      ? ReduceSegments(RowLists{}, list, reducer, sink, operands...)
      : ReduceSegments(OneList{Locator(extent.cols)}, list, reducer, sink, operands...);
}

/// For columns of more than one lane.
template <class Reducer, class Sink, class... Operands>
void ReduceColumnSegments(Extent extent, Reducer reducer, Sink sink, Operands... operands) {
  const int64 lines = ordered::LanesOf(extent.rows) / ColumnSegments::kLineLanes;
  const int64 count = DivideRoundingUp(extent.rows, ordered::kSegment<Operands...>);
  // Narrow strips let a warp read along the rows of a transposed operand too.
  const int64 widest = (Operands::kTransposed || ...) && count > 1 ? 8 : kBlockSize / lines;
  const int64 across = extent.cols > 4 * widest
                           ? widest
                           : DivideRoundingUp(extent.cols, DivideRoundingUp(extent.cols, widest));
  const int64 strips = DivideRoundingUp(extent.cols, across);
  const int64 slots = std::min(count, kBlockSize / (across * lines));
  const ColumnSegments segments{LowWord(across), LowWord(lines), LowWord(slots), LowWord(strips),
                                LowWord(count)};
  WithPieces(extent.cols, count, reducer, sink, [&]<class To>(To to) {
    Launch(ColumnSegmentKernel<Reducer, To, Operands...>, strips * DivideRoundingUp(count, slots),
           static_cast<int>(RoundUp(across * lines * slots, kWarpSize)), extent, segments, reducer,
           to, operands...);
  });
}

}  // namespace kaldi::internal::gpu
