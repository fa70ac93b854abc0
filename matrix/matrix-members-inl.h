// Definitions for matrix-members.h, compiled once per family.
#pragma once

#include "base/kaldi-error.h"
#include "matrix/dense-members-inl.h"
#include "matrix/matrix-members.h"
#include "matrix/vector-members.h"

namespace kaldi::internal {

template <class Real>
Span<Real> BlockOf(const Span<Real>& whole, int32 row_offset, int32 rows, int32 col_offset,
                   int32 cols) {
  CheckRange("Range", "rows", row_offset, rows, whole.rows);
  CheckRange("Range", "columns", col_offset, cols, whole.cols);
  if (rows == 0 || cols == 0) return {};
  return {whole.Row(row_offset) + col_offset, rows, cols, whole.stride, whole.device};
}

template <class Family, class Real>
Span<Real> CallersMatrix(const Real* data, int32 rows, int32 cols, int32 stride) {
  CheckMatrixSize("a view of a pointer", rows, cols);
  if (rows == 0) return {};
  CheckPointer(data, cols, stride);
  return {const_cast<Real*>(data), rows, cols, stride, &Family::DeviceHolding(data)};
}

template <class Family, class Real>
MatrixWindow<Family, Real>::MatrixWindow(const Base& matrix, MatrixIndexT row_offset,
                                         MatrixIndexT num_rows, MatrixIndexT col_offset,
                                         MatrixIndexT num_cols)
    : Base(BlockOf(SpanOf(matrix), row_offset, num_rows, col_offset, num_cols)) {}

template <class Family, class Real>
MatrixWindow<Family, Real>::MatrixWindow(const Real* data, MatrixIndexT num_rows,
                                         MatrixIndexT num_cols, MatrixIndexT stride)
    : Base(CallersMatrix<Family>(data, num_rows, num_cols, stride)) {}

template <class Family, class Real>
auto MatrixMembers<Family, Real>::Range(MatrixIndexT row_offset, MatrixIndexT num_rows,
                                        MatrixIndexT col_offset, MatrixIndexT num_cols) const
    -> MatrixView {
  return MatrixView(BlockOf(span_, row_offset, num_rows, col_offset, num_cols));
}

template <class Family, class Real>
auto MatrixMembers<Family, Real>::RowRange(MatrixIndexT row_offset, MatrixIndexT num_rows) const
    -> MatrixView {
  return Range(row_offset, num_rows, 0, NumCols());
}

template <class Family, class Real>
auto MatrixMembers<Family, Real>::ColRange(MatrixIndexT col_offset, MatrixIndexT num_cols) const
    -> MatrixView {
  return Range(0, NumRows(), col_offset, num_cols);
}

template <class Family, class Real>
auto MatrixMembers<Family, Real>::Row(MatrixIndexT r) const -> VectorView {
  return VectorView(VectorSpan(CheckedRow(r), span_.cols, span_.device));
}

template <class Family, class Real>
void MatrixMembers<Family, Real>::SetZeroAboveDiag() {
  MapOver<Family>(span_, op::ZeroAboveDiagonal<Real>{}, InOut<Real>(span_), Coordinates{});
}

template <class Family, class Real>
void MatrixMembers<Family, Real>::AddMat(Real alpha, const AnyMatrix& x,
                                         MatrixTransposeType trans) {
  CheckElementwise("AddMat", span_, {SpanOf(x), trans});
  const op::AddScaled<Real> add{alpha};
  if (trans == kTrans) {
    MapOver<Family>(span_, add, InOut<Real>(span_), Transposed<Real>(SpanOf(x)));
  } else {
    MapOver<Family>(span_, add, Blended<Real>(span_, 1), In<Real>(SpanOf(x)));
  }
}

template <class Family, class Real>
void MatrixMembers<Family, Real>::AddVecToRows(Real alpha, const AnyVector& row, Real beta) {
  CheckOnePer(Axis::kCols, "AddVecToRows", span_, SpanOf(row));
  MapOver<Family>(span_, op::AddScaled<Real>{alpha}, Blended<Real>(span_, beta),
                  In<Real>(SpanOf(row)));
}

template <class Family, class Real>
void MatrixMembers<Family, Real>::AddVecToCols(Real alpha, const AnyVector& col, Real beta) {
  CheckOnePer(Axis::kRows, "AddVecToCols", span_, SpanOf(col));
  MapOver<Family>(span_, op::AddScaled<Real>{alpha}, Blended<Real>(span_, beta),
                  PerRow<Real>(SpanOf(col)));
}

template <class Family, class Real>
void MatrixMembers<Family, Real>::AddMatMat(Real alpha, const AnyMatrix& a,
                                            MatrixTransposeType trans_a, const AnyMatrix& b,
                                            MatrixTransposeType trans_b, Real beta) {
  const Layout left(SpanOf(a), trans_a), right(SpanOf(b), trans_b);
  if (left.Shape().rows != span_.rows || left.Shape().cols != right.Shape().rows ||
      right.Shape().cols != span_.cols) {
    CUMATRIX_THROW << "AddMatMat: " << left << " times " << right << " does not give "
                   << Layout(span_);
  }
  CheckSeparate("AddMatMat", span_, left);
  CheckSeparate("AddMatMat", span_, right);
  if (span_.Empty()) return;
  OnDevice(Family{}, span_, [&](auto backend) {
    backend.Gemm(Product<Real>{alpha, SpanOf(a), trans_a, SpanOf(b), trans_b, beta, span_});
  });
}

template <class Family, class Real>
void MatrixMembers<Family, Real>::SoftMaxPerRow(const AnyMatrix& x) {
  CheckElementwise("SoftMaxPerRow", span_, SpanOf(x));
  if (span_.Empty()) return;
  OnDevice(Family{}, span_, [&](auto backend) {
    backend.RowWise(span_.Shape(), op::SoftMax<Real>{}, Out<Real>(span_), In<Real>(SpanOf(x)));
  });
}

/// `indexes` has one element per row of `listed`, each naming a row of `indexed`.
inline void CheckRowIndexes(const char* call, const Layout& listed, const Span<int32>& indexes,
                            const Layout& indexed) {
  CheckOnePer(Axis::kRows, call, listed, indexes);
  if (listed.rows > 0 && listed.cols != indexed.cols) {
    CUMATRIX_THROW << call << ": the row lengths differ: " << listed << " and " << indexed;
  }
  CheckSeparate(call, listed, indexed);
}

template <class Family, class Real>
void MatrixMembers<Family, Real>::GatherRows(const AnyMatrix& x, const Span<int32>& indexes) {
  CheckRowIndexes("CopyRows", span_, indexes, SpanOf(x));
  MapOver<Family>(span_, op::Copy{}, Out<Real>(span_), GatheredRows<Real>(SpanOf(x), indexes.data));
}

template <class Family, class Real>
void MatrixMembers<Family, Real>::ScatterAddRows(Real alpha, const Span<int32>& indexes,
                                                 AnyMatrix* y) const {
  CheckRowIndexes("AddToRows", span_, indexes, SpanOf(*y));
  MapOver<Family>(span_, op::AddScaled<Real>{alpha}, ScatteredRows<Real>(SpanOf(*y), indexes.data),
                  In<Real>(span_));
}

}  // namespace kaldi::internal
