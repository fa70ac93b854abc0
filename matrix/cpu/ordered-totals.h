// Repeatable totals on the CPU, in the order that kernels/ops/ordered-totals.h gives.
#pragma once

#include <algorithm>
#include <array>
#include <vector>

#include "kernels/ops/ordered-totals.h"
#include "kernels/ops/reductions.h"
#include "matrix/cpu/tasks.h"

namespace kaldi::internal::cpu {

template <class Reducer, class... Operands>
void AddElement(typename Reducer::Total& total, Position p, const Reducer& reducer,
                const Operands&... operands) {
  total = reducer.Add(total, operands.template Load<1>(p).at[0]...);
}

/// Merges `count` > 0 rows of `width` totals in adjacent pairs, again and again. make(n, row) gives
/// the nth. `room` has a row for each bit of the count and one more, and its first gets the result.
template <class Reducer, class Make>
void MergeInPairs(int64 count, int64 width, typename Reducer::Total* room, const Reducer& reducer,
                  const Make& make) {
  auto* top = room;
  const auto merge_last_two = [&] {
    top -= width;
    CUMATRIX_INDEPENDENT_ITERATIONS
    for (int64 i = 0; i < width; ++i) top[i - width] = reducer.Merge(top[i - width], top[i]);
  };
  for (int64 n = 0; n == 0 || n < count; ++n) {
    make(n, top);
    top += width;
    for (int64 bits = n; bits % 2 != 0; bits /= 2) merge_last_two();
  }
  while (top - room > width) merge_last_two();
}

constexpr int64 kMostPairLevels = 48;

/// The same for single totals, with the padding that several of them get.
template <class Reducer, class Make>
typename Reducer::Total MergeSegments(int64 count, const Reducer& reducer, const Make& make) {
  std::array<typename Reducer::Total, kMostPairLevels> room;
  MergeInPairs(count, 1, room.data(), reducer, [&](int64 n, auto* total) { *total = make(n); });
  return reducer.Merge(room[0], reducer.Start());
}

template <class Lanes, class Reducer>
void StartLanes(Lanes& lanes, const Reducer& reducer) {
#ifndef __CUDACC__
#pragma GCC unroll 32  // Or zeros become a memset, which is slow to start.
#endif
  for (auto& lane : lanes) lane = reducer.Start();
}

/// Merges the second half of the lanes into the first, until one is left. Each has `width` totals.
template <class Reducer>
void FoldLanes(typename Reducer::Total* lanes, int64 count, int64 width, const Reducer& reducer) {
  CUMATRIX_UNROLL
  for (int64 half = ordered::kMostLanes / 2; half > 0; half /= 2) {
    if (half >= count) continue;
    CUMATRIX_INDEPENDENT_ITERATIONS
    for (int64 i = 0; i < half * width; ++i)
      lanes[i] = reducer.Merge(lanes[i], lanes[i + half * width]);
  }
}

/// Returns body<the lanes of so many terms>().
template <int kLanes = ordered::kMostLanes, class Body>
auto WithLanesOf(int64 terms, const Body& body) {
  if constexpr (kLanes > 1) {
    constexpr int kFewer = kLanes == 4 ? 1 : kLanes / 2;
    if (ordered::LanesOf(terms) != kLanes) return WithLanesOf<kFewer>(terms, body);
  }
  return body.template operator()<kLanes>();
}

/// The total of a row that is one segment. With their number known, lanes stay in registers.
template <int kLanes, class Reducer, class... Operands>
typename Reducer::Total ReduceShortRow(int64 row, int64 terms, const Reducer& reducer,
                                       const Operands&... operands) {
  std::array<typename Reducer::Total, kLanes> lanes;
  StartLanes(lanes, reducer);
  const auto add = [&](int64 col, int first, int count) {
    for (int i = first; i < first + count; ++i)
      AddElement(lanes[i], {row, col + i}, reducer, operands...);
  };
  int64 col = 0;
  for (; col + kLanes <= terms; col += kLanes) add(col, 0, kLanes);
  CUMATRIX_UNROLL
  for (int first = 0; first + 4 < kLanes; first += 4) {
    if (col + first + 4 <= terms) add(col, first, 4);
  }
  for (col = terms & -std::min(kLanes, 4); col < terms; ++col)
    AddElement(lanes[col & (kLanes - 1)], {row, col}, reducer, operands...);
  FoldLanes(lanes.data(), kLanes, 1, reducer);
  return lanes[0];
}

/// The total of one segment: the elements [begin, end), counted from the start of row `top`.
template <class Reducer, class... Operands>
typename Reducer::Total ReduceSegment(Extent extent, int64 top, int64 begin, int64 end,
                                      int64 lane_count, const Reducer& reducer,
                                      const Operands&... operands) {
  constexpr int64 kLanes = ordered::kMostLanes;
  alignas(64) std::array<typename Reducer::Total, kLanes> lanes;
  StartLanes(lanes, reducer);
  int64 next_lane = 0;
  ForEachRun(extent, begin, end, [&](Position at, int64 left) {
    at.row += top;
    const auto add = [&](int64 first_lane, int64 count) {
      CUMATRIX_INDEPENDENT_ITERATIONS
      for (int64 i = 0; i < count; ++i)
        AddElement(lanes[first_lane + i], {at.row, at.col + i}, reducer, operands...);
      at.col += count;
    };
    while (left > 0) {
      for (; next_lane == 0 && lane_count == kLanes && left >= kLanes; left -= kLanes)
        add(0, kLanes);
      const int64 count = std::min(left, lane_count - next_lane);
      add(next_lane, count);
      left -= count;
      next_lane = (next_lane + count) & (lane_count - 1);
    }
  });
  FoldLanes(lanes.data(), lane_count, 1, reducer);
  return lanes[0];
}

/// The total of the `terms` elements from `begin` on. It may be a part of a longer list that has
/// `lanes`, if it is a power of two of its segments, or the last that are left.
template <int64 kSegment, class Reducer, class... Operands>
typename Reducer::Total ReduceInOrder(Extent extent, int64 top, int64 begin, int64 terms,
                                      int64 lanes, const Reducer& reducer,
                                      const Operands&... operands) {
  std::array<typename Reducer::Total, kMostPairLevels> room;
  MergeInPairs(
      DivideRoundingUp(terms, kSegment), 1, room.data(), reducer, [&](int64 n, auto* total) {
        *total =
            ReduceSegment(extent, top, begin + n * kSegment,
                          begin + std::min(terms, (n + 1) * kSegment), lanes, reducer, operands...);
      });
  return terms > kSegment ? reducer.Merge(room[0], reducer.Start()) : room[0];
}

template <int64 kSegment, class Reducer, class... Operands>
typename Reducer::Total ReduceRowInOrder(Extent extent, int64 row, const Reducer& reducer,
                                         const Operands&... operands) {
  if (ordered::LanesOf(extent.cols) == ordered::kMostLanes)
    return ReduceInOrder<kSegment>(extent, row, 0, extent.cols, ordered::kMostLanes, reducer,
                                   operands...);
  return WithLanesOf<ordered::kMostLanes / 2>(extent.cols, [&]<int kLanes>() {
    return ReduceShortRow<kLanes>(row, extent.cols, reducer, operands...);
  });
}

/// How many terms of a list each task takes, if it is to have at most `most_tasks`.
inline int64 TermsOfTask(int64 terms, int64 least, int64 most_tasks) {
  while (least * most_tasks < terms) least *= 2;
  return least;
}

/// sink(list, its total), where the lists of `terms` elements are the rows, or one of them all.
template <class Reducer, class Sink, class... Operands>
[[gnu::noinline]] void ReduceListsInOrder(Extent extent, int64 terms, const Reducer& reducer,
                                          const Sink& sink, const Operands&... operands) {
  constexpr int64 kSegment = ordered::kSegment<Operands...>, kEnoughTasks = 256;
  const int64 lists = extent.rows * extent.cols / terms, lanes = ordered::LanesOf(terms);
  const int64 length = TermsOfTask(terms, kChunkElements, DivideRoundingUp(kEnoughTasks, lists));
  const int64 parts = DivideRoundingUp(terms, length);
  std::vector<typename Reducer::Total> totals(parts == 1 ? 0 : lists * parts);
  const auto reduce_parts = [&](int64 begin, int64 end) {
    for (int64 n = begin; n < end; ++n) {
      const int64 list = parts == 1 ? n : n / parts, first = (n - list * parts) * length;
      const auto total = ReduceInOrder<kSegment>(
          extent, list, first, std::min(length, terms - first), lanes, reducer, operands...);
      parts == 1 ? sink(list, total) : void(totals[n] = total);
    }
  };
  ForEachChunk(lists * parts, reduce_parts, std::min(terms, length));
  for (int64 list = 0; list < lists && parts > 1; ++list)
    sink(list, MergeSegments(parts, reducer, [&](int64 n) { return totals[list * parts + n]; }));
}

template <class Reducer, class Sink, class... Operands>
[[gnu::noinline]] void ReduceRowsInOrder(Extent extent, const Reducer& reducer, const Sink& sink,
                                         const Operands&... operands) {
  if (extent.cols > ordered::kSegment<Operands...>)
    return ReduceListsInOrder(extent, extent.cols, reducer, sink, operands...);
  const auto reduce_rows = [&](int64 begin, int64 end) {
    WithLanesOf(extent.cols, [&]<int kLanes>() {
      for (int64 row = begin; row < end; ++row)
        sink(row, ReduceShortRow<kLanes>(row, extent.cols, reducer, operands...));
    });
  };
  ForEachChunk(extent.rows, reduce_rows, extent.cols);
}

template <class Reducer, class... Operands>
[[gnu::noinline]] typename Reducer::Total ReduceAllInOrder(Extent extent, const Reducer& reducer,
                                                           const Operands&... operands) {
  auto total = reducer.Start();
  ReduceListsInOrder(Flattened(extent, operands...), extent.rows * extent.cols, reducer,
                     op::StoreTotal<decltype(total)>{&total}, operands...);
  return total;
}

/// Leaves the totals of `width` columns from `corner` down to `bottom` at the start of `lanes`.
template <class Reducer, class... Operands>
void ReduceColumnSegment(Position corner, int64 bottom, int64 width, int64 lane_count,
                         typename Reducer::Total* lanes, const Reducer& reducer,
                         const Operands&... operands) {
  constexpr int64 kTurnRows = 4;
  std::fill_n(lanes, lane_count * width, reducer.Start());
  const auto add = [&](int64 row, auto rows) {
    auto* const lane = lanes + ((row - corner.row) & (lane_count - 1)) * width;
    CUMATRIX_INDEPENDENT_ITERATIONS
    for (int64 i = 0; i < width; ++i) {
      auto total = lane[i];
      for (int64 k = 0; k < rows; ++k)
        AddElement(total, {row + k * lane_count, corner.col + i}, reducer, operands...);
      lane[i] = total;
    }
  };
  int64 row = corner.row;
  for (; row + kTurnRows * lane_count <= bottom; row += kTurnRows * lane_count) {
    for (int64 lane = 0; lane < lane_count; ++lane)
      add(row + lane, std::integral_constant<int64, kTurnRows>{});
  }
  for (; row < bottom; ++row) add(row, std::integral_constant<int64, 1>{});
  FoldLanes(lanes, lane_count, width, reducer);
}

/// A task takes a strip of columns. If strips are few, it takes only a band of their rows.
template <class Reducer, class Sink, class... Operands>
[[gnu::noinline]] void ReduceColumnsInOrder(Extent extent, const Reducer& reducer, const Sink& sink,
                                            const Operands&... operands) {
  using Total = typename Reducer::Total;
  constexpr int64 kSegment = ordered::kSegment<Operands...>, kStripCols = 1024, kEnoughTasks = 64;
  const int64 lanes = ordered::LanesOf(extent.rows), elements = extent.rows * extent.cols;
  const int64 strips = DivideRoundingUp(extent.cols, kStripCols);
  const int64 height = TermsOfTask(
      extent.rows, kSegment,
      DivideRoundingUp(std::clamp<int64>(elements / kChunkElements, 1, kEnoughTasks), strips));
  const int64 bands = DivideRoundingUp(extent.rows, height);
  std::vector<Total> totals(bands == 1 ? 0 : bands * extent.cols);
  const auto finish = [&](int64 col, Total total) {
    sink(col, extent.rows > kSegment ? reducer.Merge(total, reducer.Start()) : total);
  };

  ForEachTask(elements, strips * bands, [&](int64 task) {
    const int64 band = task / strips, left = task % strips * kStripCols;
    const int64 width = std::min(kStripCols, extent.cols - left);
    const int64 bottom = std::min(extent.rows, (band + 1) * height);
    const int64 segments = DivideRoundingUp(bottom - band * height, kSegment);
    std::vector<Total> room((CeilingOfLog2(static_cast<int32>(segments)) + lanes) * width);
    MergeInPairs(segments, width, room.data(), reducer, [&](int64 n, Total* next) {
      const int64 top = band * height + n * kSegment;
      ReduceColumnSegment({top, left}, std::min(bottom, top + kSegment), width, lanes, next,
                          reducer, operands...);
    });
    for (int64 i = 0; i < width; ++i)
      bands == 1 ? finish(left + i, room[i])
                 : void(totals[band * extent.cols + left + i] = room[i]);
  });
  for (int64 col = 0; col < extent.cols && bands > 1; ++col)
    sink(col,
         MergeSegments(bands, reducer, [&](int64 n) { return totals[n * extent.cols + col]; }));
}

}  // namespace kaldi::internal::cpu
