// Takes a host matrix to a dense one on any device a block at a time, so that temporaries are
// small.
#pragma once

#include <utility>

#include "matrix/compressed-matrix.h"
#include "matrix/sparse/outline.h"
#include "matrix/staging.h"

namespace kaldi::internal {

/// Calls visit(row, rows, col, cols, view of y) for each block of a source, where y
/// has the shape of that source or of its transpose.
template <class Traits, class Real, class Visit>
void ForEachBlock(const Span<Real>& y, MatrixTransposeType trans, const Visit& visit) {
  Span<Real> source = y;  // Only its shape counts.
  if (trans == kTrans) std::swap(source.rows, source.cols);
  const typename Traits::template SubMatrix<Real> whole(y);
  ForEachSmallBlock(source, [&](int32 row, int32 rows, int32 col, int32 cols) {
    visit(row, rows, col, cols,
          trans == kTrans ? whole.Range(col, cols, row, rows) : whole.Range(row, rows, col, cols));
  });
}

template <class Real>
Matrix<Real> DecodedBlock(const CompressedMatrix& x, int32 row, int32 rows, int32 col, int32 cols) {
  Matrix<Real> block(rows, cols, kUndefined);
  x.CopyToMat(row, col, &block);
  return block;
}

/// Y = X or its transpose
template <class Traits, class Real>
void CopyCompressed(const char* call, const CompressedMatrix& x, MatrixTransposeType trans,
                    const Span<Real>& y) {
  CheckSameShape(call, y, Outline(x, trans));
  if (trans == kNoTrans && !IsOnGpu(y.device)) {
    SubMatrix<Real> on_host(y);
    return x.CopyToMat(0, 0, &on_host);
  }
  ForEachBlock<Traits>(y, trans, [&](int32 row, int32 rows, int32 col, int32 cols, auto part) {
    part.CopyFromMat(DecodedBlock<Real>(x, row, rows, col, cols), trans);
  });
}

}  // namespace kaldi::internal
