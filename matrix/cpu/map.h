// Map on the CPU.
#pragma once

#include <algorithm>

#include "matrix/cpu/tasks.h"
#include "matrix/patterns.h"

namespace kaldi::internal::cpu {

// By value, so that the compiler knows that no store changes the functor or an operand.
template <class Functor, class... Operands>
void MapRun(Position start, int64 length, Functor functor, Operands... operands) {
  CUMATRIX_INDEPENDENT_ITERATIONS
  for (int64 i = 0; i < length; ++i) VisitElement({start.row, start.col + i}, functor, operands...);
}

// The rows of a packed output end at the diagonal.
template <class Functor, class Output, class... Inputs>
requires requires(Output output) { output.RunEnd(0); }
void MapRun(Position start, int64 length, Functor functor, Output output, Inputs... inputs) {
  MapRun(start, std::min(length, output.RunEnd(start.row) - start.col), functor,
         output.RunOf(start.row), inputs...);
}

// Square tiles keep both the rows and the columns in the cache.
template <class Run>
void ForEachTile(Extent extent, const Run& run) {
  constexpr int64 kSide = 32;
  const int64 across = DivideRoundingUp(extent.cols, kSide);
  const auto run_tiles = [&](int64 begin, int64 end) {
    for (int64 tile = begin; tile < end; ++tile) {
      const Position corner{tile / across * kSide, tile % across * kSide};
      for (int64 row = corner.row; row < std::min(corner.row + kSide, extent.rows); ++row) {
        run({row, corner.col}, std::min(kSide, extent.cols - corner.col));
      }
    }
  };
  ForEachChunk(DivideRoundingUp(extent.rows, kSide) * across, run_tiles, kSide * kSide);
}

template <class Functor, class... Operands>
void MapOf<Functor, Operands...>::InTasks(Extent extent, Functor functor,
                                          const Operands&... operands) {
  const auto run = [&](Position start, int64 length) {
    MapRun(start, length, functor, operands...);
  };
  if constexpr ((Operands::kTransposed || ...)) {
    ForEachTile(extent, run);
  } else if constexpr ((Operands::kRowsMayCollide || ...)) {
    const auto run_columns = [&](int64 begin, int64 end) {
      for (int64 row = 0; row < extent.rows; ++row) run({row, begin}, end - begin);
    };
    ForEachChunk(extent.cols, run_columns, std::min<int64>(extent.rows, 128));
  } else {
    const Extent flat = Flattened(extent, operands...);
    ForEachChunk(flat.rows * flat.cols,
                 [&](int64 begin, int64 end) { ForEachRun(flat, begin, end, run); });
  }
}

template <class Functor, class... Operands>
[[gnu::flatten, CUMATRIX_TARGET_AVX2]] void MapOf<Functor, Operands...>::InOneRun(
    int64 length, Functor functor, const Operands&... operands) {
  if constexpr (kHasShortRuns) MapRun({}, length, functor, operands...);
}

}  // namespace kaldi::internal::cpu
