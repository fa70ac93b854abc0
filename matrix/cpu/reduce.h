// Reduce, RowWise and SearchEachRow on the CPU.
#pragma once

#include <algorithm>
#include <array>
#include <memory>

#include "kernels/ops/row.h"
#include "matrix/cpu/map.h"
#include "matrix/cpu/tasks.h"
#include "matrix/patterns.h"

namespace kaldi::internal {
namespace cpu {

constexpr int64 kMaxPartials = 256;

template <class Reducer, class... Operands>
void AddElement(typename Reducer::Total& total, Position p, const Reducer& reducer,
                const Operands&... operands) {
  total = reducer.Add(total, operands.template Load<1>(p).at[0]...);
}

// Separate lanes let the compiler vectorise without reordering the arithmetic.
template <class Reducer, class... Operands>
typename Reducer::Total ReduceRun(Position start, int64 length, Reducer reducer,
                                  Operands... operands) {
  constexpr int64 kLanes = 16;
  auto total = reducer.Start();
  const int64 in_lanes = length < 2 * kLanes ? 0 : length - length % kLanes;
  if (in_lanes > 0) {
    std::array<typename Reducer::Total, kLanes> lanes;
    lanes.fill(total);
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

template <class Body>
void ForEachRow(Extent extent, const Body& body) {
  const auto run_rows = [&](int64 begin, int64 end) {
    for (int64 row = begin; row < end; ++row) body(row);
  };
  ForEachChunk(extent.rows, run_rows, extent.cols);
}

}  // namespace cpu

template <class Reducer, class... Operands>
typename Reducer::Total Cpu::ReduceAll(Extent extent, Reducer reducer, Operands... operands) {
  return cpu::ReduceRange(Flattened(extent, operands...), 0, extent.rows * extent.cols, reducer,
                          operands...);
}

template <class Reducer, class Sink, class... Operands>
void Cpu::ReduceEachRow(Extent extent, Reducer reducer, Sink sink, Operands... operands) {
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
  // A task takes a strip of columns. If strips are few, it takes only a band of their rows.
  using Total = typename Reducer::Total;
  constexpr int64 kStripCols = 1024;
  constexpr int64 kEnoughTasks = 64;
  const int64 elements = extent.rows * extent.cols;
  const int64 strips = DivideRoundingUp(extent.cols, kStripCols);
  const int64 wanted_bands =
      std::max<int64>(1, std::min(kEnoughTasks, elements / cpu::kChunkElements) / strips);
  const int64 band_rows = DivideRoundingUp(extent.rows, wanted_bands);
  const int64 bands = DivideRoundingUp(extent.rows, band_rows);
  const std::unique_ptr<Total[]> partials(bands == 1 ? nullptr : new Total[bands * extent.cols]);

  cpu::ForEachTask(elements, strips * bands, [&](int64 index) {
    const int64 band = index / strips;
    const int64 left = index % strips * kStripCols;
    const int64 width = std::min(kStripCols, extent.cols - left);
    std::array<Total, kStripCols> totals;
    std::fill_n(totals.begin(), width, reducer.Start());
    for (int64 row = band * band_rows; row < std::min(extent.rows, (band + 1) * band_rows); ++row) {
      for (int64 i = 0; i < width; ++i)
        cpu::AddElement(totals[i], {row, left + i}, reducer, operands...);
    }
    if (bands == 1) {
      for (int64 i = 0; i < width; ++i) sink(left + i, totals[i]);
    } else {
      std::copy_n(totals.begin(), width, &partials[band * extent.cols + left]);
    }
  });

  if (bands == 1) return;
  cpu::RunSerially([&] {
    for (int64 col = 0; col < extent.cols; ++col)
      partials[col] = reducer.Merge(reducer.Start(), partials[col]);
    for (int64 band = 1; band < bands; ++band) {
      for (int64 col = 0; col < extent.cols; ++col)
        partials[col] = reducer.Merge(partials[col], partials[band * extent.cols + col]);
    }
    for (int64 col = 0; col < extent.cols; ++col) sink(col, partials[col]);
  });
}

template <class Program, class Output, class... Inputs>
void Cpu::RowWise(Extent extent, Program program, Output output, Inputs... inputs) {
  cpu::ForEachRow(extent, [&](int64 row) {
    const Position start{row, 0};
    program(StreamedRow{
        row, true,
        [&](auto reducer) { return cpu::ReduceRun(start, extent.cols, reducer, inputs...); },
        [&](auto functor) { cpu::MapRun(start, extent.cols, functor, output, inputs...); }});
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
