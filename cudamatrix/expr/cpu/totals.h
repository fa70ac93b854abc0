// The steps of ops/totals.h, as vectorised loops.
#pragma once

#include "cudamatrix/expr/ops/totals.h"

namespace kaldi::internal::fusion::cpu {

template <class Real>
struct TotalLoops {
  double identity;
  /// Merges values[i] into lanes[i].
  void (*merge)(const Real* values, int64 count, double* lanes);
  /// Folds each of `lines` adjacent lists, whose length is at most kSegment.
  void (*fold)(const Real* values, int64 lines, int64 length, double* totals);
};

template <class Real>
const TotalLoops<Real>& LoopsOf(Reducer reducer);

/// Folds the adjacent rows of a matrix into its first.
void FoldRows(Reducer reducer, Extent extent, double* rows);

}  // namespace kaldi::internal::fusion::cpu
