#include "cudamatrix/expr/gpu/folds.h"

#include <bit>

#include "cudamatrix/expr/gpu/compiled.h"
#include "kernels/random/source.h"

namespace kaldi::internal::fusion {
namespace {

Access AsList(double* values) { return {values, Type::kDouble, 0, 1}; }

double DivisorOf(const Total& total, int64 count) {
  return total.reducer == Reducer::kMean ? static_cast<double>(count) : 1;
}

}  // namespace

Lanes::Lanes(const Pass& pass) {
  const auto [rows, cols] = pass.extent;
  if (pass.over == Over::kEachColumn) {
    const Bands down(pass.extent);
    bands = down.count;
    band_length = down.height * cols;
    period = down.lines * cols;
  } else {
    bands = pass.over == Over::kEachRow ? rows : 1;
    band_length = rows * cols / bands;
    // Tausworthe's states are stepped in whole groups.
    period = std::min(kLanes, pass.follows_states ? DrawnCount(band_length) : band_length);
  }
}

void FoldSegments(Reducer reducer, const Lanes& lanes, int64 bands, const double* partials,
                  double* segments) {
  const int64 used = std::min(lanes.period, kSegment);
  Launch({reducer, partials, bands, lanes.period, Divisor(lanes.Segments()), kSegment, 1, used,
          AsList(segments)});
}

void DeliverRows(const Total& total, const Lanes& lanes, int64 first_row, int64 bands,
                 const double* segments, const Arrays& arrays) {
  for (const Place& place : total.places) {
    const Access access = arrays[place];
    void* first =
        static_cast<char*>(access.data) + first_row * access.row_step * BytesOf(access.type);
    Launch({total.reducer,
            segments,
            bands,
            lanes.Segments(),
            Divisor(1),
            0,
            1,
            lanes.Segments(),
            {first, access.type, 0, access.row_step},
            DivisorOf(total, lanes.band_length)});
  }
}

void DeliverColumns(const Total& total, const Lanes& lanes, Extent extent, double* partials,
                    const Arrays& arrays) {
  int64 lines = lanes.bands * lanes.period / extent.cols;
  // Folds the lines into the first `left`.
  const auto fold_to = [&](int64 left, const Access& results, double divisor) {
    const int64 lists = left * extent.cols;
    Launch({total.reducer, partials, 1, lines * extent.cols, Divisor(lists), 1, lists,
            DivideRoundingUp(lines, left), results, divisor});
  };
  while (lines > Fold::kMostLength) {
    const auto left = static_cast<int64>(std::bit_ceil<uint64>(lines) / Fold::kMostLength);
    fold_to(left, AsList(partials), 1);
    lines = left;
  }
  for (const Place& place : total.places) fold_to(1, arrays[place], DivisorOf(total, extent.rows));
}

}  // namespace kaldi::internal::fusion
