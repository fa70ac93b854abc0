// Reduce, RowWise and SearchEachRow on the CPU.
#pragma once

#include <algorithm>
#include <array>
#include <memory>

#include "kernels/ops/row.h"
#include "matrix/cpu/map.h"
#include "matrix/cpu/ordered-totals.h"
#include "matrix/cpu/tasks.h"
#include "matrix/patterns.h"

namespace kaldi::internal {
namespace cpu {

constexpr int64 kMaxPartials = 256;

// Separate lanes let the compiler vectorise without reordering the arithmetic.
template <class Reducer, class... Operands>
typename Reducer::Total ReduceRun(Position start, int64 length, Reducer reducer,
                                  Operands... operands) {
  constexpr int64 kLanes = 16;
  auto total = reducer.Start();
  const int64 in_lanes = length < 2 * kLanes ? 0 : length - length % kLanes;
  if (in_lanes > 0) {
    std::array<typename Reducer::Total, kLanes> lanes;
#ifndef __CUDACC__
#pragma GCC unroll 16  // Or zeros become a memset, which is slow to start.
#endif
    for (int64 i = 0; i < kLanes; ++i) lanes[i] = total;
    for (int64 done = 0; done < in_lanes; done += kLanes) {
#ifndef __CUDACC__    // nvcc, which compiles this for cu-functor.h, does not know the pragma.
#pragma GCC unroll 4  // Four vectors hold the lanes, which can then stay in registers.
#endif
      for (int64 i = 0; i < kLanes; ++i) {
        AddElement(lanes[i], {start.row, start.col + done + i}, reducer, operands...);
      }
    }
    for (const auto& lane : lanes) total = reducer.Merge(total, lane);
  }
  for (int64 i = 0; i < length - in_lanes; ++i) {
    AddElement(total, {start.row, start.col + in_lanes + i}, reducer, operands...);
  }
  return total;
}

// The total of the elements [begin, end), on several threads.
template <class Reducer, class... Operands>
typename Reducer::Total ReduceRange(Extent extent, int64 begin, int64 end, Reducer reducer,
                                    Operands... operands) {
  const int64 step = std::max(kChunkElements, DivideRoundingUp(end - begin, kMaxPartials));
  const int64 count = DivideRoundingUp(end - begin, step);
  std::array<typename Reducer::Total, kMaxPartials> partials;
  ForEachTask(end - begin, count, [&](int64 index) {
    auto total = reducer.Start();
    const int64 first = begin + index * step;
    ForEachRun(extent, first, std::min(end, first + step), [&](Position start, int64 length) {
      total = reducer.Merge(total, ReduceRun(start, length, reducer, operands...));
    });
    partials[index] = total;
  });
  auto total = reducer.Start();
  for (int64 i = 0; i < count; ++i) total = reducer.Merge(total, partials[i]);
  return total;
}

// Out of line, so that a short call does not prepare for it.
template <class Reducer, class... Operands>
[[gnu::noinline]] typename Reducer::Total ReduceInTasks(Extent extent, const Reducer& reducer,
                                                        const Operands&... operands) {
  return ReduceRange(Flattened(extent, operands...), 0, extent.rows * extent.cols, reducer,
                     operands...);
}

template <class Body>
void ForEachRow(Extent extent, const Body& body) {
  const auto run_rows = [&](int64 begin, int64 end) {
    for (int64 row = begin; row < end; ++row) body(row);
  };
  ForEachChunk(extent.rows, run_rows, extent.cols);
}

/// By value, so that the compiler knows that no store changes the sink.
template <class Sink, class Total>
void SinkTotals(Sink sink, int64 first, int64 count, const Total* totals) {
  for (int64 i = 0; i < count; ++i) sink(first + i, totals[i]);
}

/// sink(c, the total of column c), where add_block(corner, extent, totals) adds the columns of a
/// block to their totals. All of that costs as much as `cost` elements of a Map.
template <int64 kStripCols, class Reducer, class Sink, class AddBlock>
void ReduceStrips(Extent extent, int64 cost, const Reducer& reducer, const Sink& sink,
                  const AddBlock& add_block) {
  // A task takes a strip of columns. If strips are few, it takes only a band of their rows.
  using Total = typename Reducer::Total;
  constexpr int64 kEnoughTasks = 64;
  const int64 strips = DivideRoundingUp(extent.cols, kStripCols);
  const int64 wanted_bands =
      std::max<int64>(1, std::min(kEnoughTasks, cost / kChunkElements) / strips);
  const int64 band_rows = DivideRoundingUp(extent.rows, wanted_bands);
  const int64 bands = DivideRoundingUp(extent.rows, band_rows);
  const std::unique_ptr<Total[]> partials(bands == 1 ? nullptr : new Total[bands * extent.cols]);

  ForEachTask(cost, strips * bands, [&](int64 index) {
    const int64 band = index / strips;
    const int64 left = index % strips * kStripCols;
    const int64 width = std::min(kStripCols, extent.cols - left);
    alignas(64) std::array<Total, kStripCols> totals;
    std::fill_n(totals.begin(), width, reducer.Start());
    const int64 top = band * band_rows;
    add_block({top, left}, {std::min(band_rows, extent.rows - top), width}, totals.data());
    if (bands == 1) {
      SinkTotals(sink, left, width, totals.data());
    } else {
      std::copy_n(totals.begin(), width, &partials[band * extent.cols + left]);
    }
  });

  if (bands == 1) return;
  RunSerially([&] {
    for (int64 col = 0; col < extent.cols; ++col)
      partials[col] = reducer.Merge(reducer.Start(), partials[col]);
    for (int64 band = 1; band < bands; ++band) {
      for (int64 col = 0; col < extent.cols; ++col)
        partials[col] = reducer.Merge(partials[col], partials[band * extent.cols + col]);
    }
    SinkTotals(sink, 0, extent.cols, partials.get());
  });
}

}  // namespace cpu

template <class Reducer, class... Operands>
typename Reducer::Total Cpu::ReduceAll(Extent extent, Reducer reducer, Operands... operands) {
  if constexpr (ordered::kIsNeededBy<Reducer>) {
    if (CuRepeatable::IsOn()) return cpu::ReduceAllInOrder(extent, reducer, operands...);
  }
  const auto run = [&](int64 length) { return cpu::ReduceRun({}, length, reducer, operands...); };
  if (cpu::IsOneShortRun(extent)) return cpu::RunWithAvx2(run, extent.cols);
  return cpu::ReduceInTasks(extent, reducer, operands...);
}

template <class Reducer, class Sink, class... Operands>
void Cpu::ReduceEachRow(Extent extent, Reducer reducer, Sink sink, Operands... operands) {
  if constexpr (ordered::kIsNeededBy<Reducer>) {
    if (CuRepeatable::IsOn()) return cpu::ReduceRowsInOrder(extent, reducer, sink, operands...);
  }
  if (extent.cols < cpu::kMaxPartials * cpu::kChunkElements / 8) {
    cpu::ForEachRow(extent, [&](int64 row) {
      sink(row, cpu::ReduceRun({row, 0}, extent.cols, reducer, operands...));
    });
    return;
  }
  for (int64 row = 0; row < extent.rows; ++row) {
    sink(row, cpu::ReduceRange(extent, row * extent.cols, (row + 1) * extent.cols, reducer,
                               operands...));
  }
}

template <class Reducer, class Sink, class... Operands>
void Cpu::ReduceEachColumn(Extent extent, Reducer reducer, Sink sink, Operands... operands) {
  if constexpr (ordered::kIsNeededBy<Reducer>) {
    if (CuRepeatable::IsOn()) return cpu::ReduceColumnsInOrder(extent, reducer, sink, operands...);
  }
  const auto add_block = [&](Position corner, Extent block, typename Reducer::Total* totals) {
    for (int64 row = corner.row; row < corner.row + block.rows; ++row) {
      for (int64 i = 0; i < block.cols; ++i)
        cpu::AddElement(totals[i], {row, corner.col + i}, reducer, operands...);
    }
  };
  cpu::ReduceStrips<1024>(extent, extent.rows * extent.cols, reducer, sink, add_block);
}

template <class Program, class Output, class... Inputs>
void Cpu::RowWise(Extent extent, Program program, Output output, Inputs... inputs) {
  const bool is_repeatable = CuRepeatable::IsOn();
  cpu::ForEachRow(extent, [&](int64 row) {
    const Position start{row, 0};
    const auto reduce = [&](auto reducer) {
      if constexpr (ordered::kIsNeededBy<decltype(reducer)>) {
        if (is_repeatable) {
          return cpu::ReduceRowInOrder<ordered::kSegment<Output, Inputs...>>(extent, row, reducer,
                                                                             inputs...);
        }
      }
      return cpu::ReduceRun(start, extent.cols, reducer, inputs...);
    };
    program(StreamedRow{row, true, reduce, [&](auto functor) {
                          cpu::MapRun(start, extent.cols, functor, output, inputs...);
                        }});
  });
}

template <class Program, class Input>
void Cpu::SearchEachRow(Extent extent, Program program, Input input) {
  cpu::ForEachRow(extent, [&](int64 row) {
    const auto reduce = [&](auto reducer, int64 begin, int64 end) {
      return cpu::ReduceRun({row, begin}, end - begin, reducer, input);
    };
    program(SearchedRow<decltype(reduce)>{row, true, static_cast<int32>(extent.cols), reduce});
  });
}

}  // namespace kaldi::internal
