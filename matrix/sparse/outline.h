// Checks on sparse, compressed and general matrices, which have a shape but no Span.
#pragma once

#include "base/kaldi-error.h"
#include "matrix/checks.h"

namespace kaldi::internal {

/// What the checks of shapes and devices take.
template <class AnyMatrix>
Layout Outline(const AnyMatrix& x, MatrixTransposeType trans = kNoTrans,
               const Device* device = nullptr) {
  return {Span<char>{nullptr, x.NumRows(), x.NumCols(), x.NumCols(), device}, trans};
}

/// The shape that `above` has once the rows of X are put under it.
template <class AnyMatrix>
Extent Stacked(const char* call, Extent above, const AnyMatrix& x) {
  if (x.NumRows() == 0) return above;
  if (above.rows > 0 && above.cols != x.NumCols()) {
    CUMATRIX_THROW << call << ": " << Outline(x) << " cannot go under a " << above.rows << " x "
                   << above.cols << " matrix";
  }
  CheckLength(call, above.rows + x.NumRows());
  return {above.rows + x.NumRows(), x.NumCols()};
}

}  // namespace kaldi::internal
