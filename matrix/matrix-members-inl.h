// Definitions for matrix-members.h, compiled for the host and for the Cu classes.
#pragma once

#include "base/kaldi-error.h"
#include "matrix/dense-members-inl.h"
#include "matrix/matrix-members.h"
#include "matrix/vector-members.h"

namespace kaldi::internal {

template <class Traits, class Real>
MatrixWindow<Traits, Real>::MatrixWindow(const Base& matrix, MatrixIndexT row_offset,
                                         MatrixIndexT num_rows, MatrixIndexT col_offset,
                                         MatrixIndexT num_cols)
    : Base(BlockOf(SpanOf(matrix), row_offset, num_rows, col_offset, num_cols)) {}

template <class Traits, class Real>
MatrixWindow<Traits, Real>::MatrixWindow(const Real* data, MatrixIndexT num_rows,
                                         MatrixIndexT num_cols, MatrixIndexT stride)
    : Base(CallersMatrix(data, num_rows, num_cols, stride, Traits::DeviceHolding(data))) {}

template <class Traits, class Real>
auto MatrixMembers<Traits, Real>::Range(MatrixIndexT row_offset, MatrixIndexT num_rows,
                                        MatrixIndexT col_offset, MatrixIndexT num_cols) const
    -> MatrixView {
  return MatrixView(BlockOf(span_, row_offset, num_rows, col_offset, num_cols));
}

template <class Traits, class Real>
auto MatrixMembers<Traits, Real>::RowRange(MatrixIndexT row_offset, MatrixIndexT num_rows) const
    -> MatrixView {
  return Range(row_offset, num_rows, 0, NumCols());
}

template <class Traits, class Real>
auto MatrixMembers<Traits, Real>::ColRange(MatrixIndexT col_offset, MatrixIndexT num_cols) const
    -> MatrixView {
  return Range(0, NumRows(), col_offset, num_cols);
}

template <class Traits, class Real>
auto MatrixMembers<Traits, Real>::Row(MatrixIndexT r) const -> VectorView {
  return VectorView(VectorSpan(CheckedRow(r), span_.cols, span_.device));
}

template <class Traits, class Real>
void MatrixMembers<Traits, Real>::CopyLines(Axis axis, const EitherSpan& x) {
  const bool by_row = axis == Axis::kRows;
  const char* call = by_row ? "CopyRowsFromVec" : "CopyColsFromVec";
  const auto copy = [&](const auto& vector) {
    if (vector.cols == span_.Size()) {
      if (by_row)
        return CopyElements<Traits>(call, span_, Folded(vector, span_.rows, span_.cols), kNoTrans);
      return CopyElements<Traits>(call, span_, Folded(vector, span_.cols, span_.rows), kTrans);
    }
    if (vector.cols != (by_row ? span_.cols : span_.rows)) {
      ThrowMisfit(call, span_, vector,
                  by_row ? "the vector must fill one row or all"
                         : "the vector must fill one column or all");
    }
    const auto repeat = [&](const Span<Real>& line) {
      by_row ? MapOver<Traits>({span_, call}, op::Copy{}, Out<Real>(span_), In<Real>(line))
             : MapOver<Traits>({span_, call}, op::Copy{}, Out<Real>(span_), PerRow<Real>(line));
    };
    const auto* same = std::get_if<Span<Real>>(&x);
    if (same && same->device == span_.device && !Overlap(span_, *same)) return repeat(*same);
    const Storage<Real> line(call, *span_.device, 1, vector.cols);
    CopyElements<Traits>(call, line.span, vector, kNoTrans);
    repeat(line.span);
  };
  std::visit(copy, x);
}

template <class Traits, class Real>
Real MatrixMembers<Traits, Real>::Trace(bool check_square) const {
  if (check_square) CheckSquare("Trace", span_);
  const Span<Real> diagonal = DiagonalOf(span_);
  return static_cast<Real>(TotalOver<Traits>(diagonal, op::Sum{}, In<Real>(diagonal)));
}

template <class Traits, class Real>
double MatrixMembers<Traits, Real>::DistanceFromUnit(double p) const {
  return NormOfGaps<Traits>({span_, "IsUnit"}, p, In<Real>(span_), Coordinates{});
}

}  // namespace kaldi::internal
