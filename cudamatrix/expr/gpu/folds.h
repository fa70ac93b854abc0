// Finishes totals from partial ones in a GPU's memory, in the order of ops/totals.h.
#pragma once

#include "cudamatrix/expr/arrays.h"

namespace kaldi::internal::fusion {

/// The lanes of a pass that has totals; see Course.
struct Lanes {
  explicit Lanes(const Pass& pass);

  int64 Segments() const { return DivideRoundingUp(period, kSegment); }

  int64 bands, band_length, period;
};

/// From the totals of the lanes of `bands` rows, to those of their segments.
void FoldSegments(Reducer reducer, const Lanes& lanes, int64 bands, const double* partials,
                  double* segments);
/// From the segments of `bands` rows, or of everything, to the total's places from `first_row` on.
void DeliverRows(const Total& total, const Lanes& lanes, int64 first_row, int64 bands,
                 const double* segments, const Arrays& arrays);
/// From the totals of all lanes, which it overwrites.
void DeliverColumns(const Total& total, const Lanes& lanes, Extent extent, double* partials,
                    const Arrays& arrays);

}  // namespace kaldi::internal::fusion
