// The members of MatrixBase and CuMatrixBase, beside those in dense-members.h.
#pragma once

#include "matrix/checks.h"
#include "matrix/dense-members.h"
#include "matrix/packed/with-packed.h"
#include "matrix/sparse/with-sparse.h"

namespace kaldi::internal {

/// Wherever there is a beta, beta == 0 ignores the old contents, even NaN.
template <class Family, class Real>
class MatrixMembers : public DenseMembers<Family, Real, typename Family::template MatrixBase<Real>>,
                      public MatrixWithPacked<Family, Real>,
                      public MatrixWithSparse<Family, Real> {
  using AnyMatrix = typename Family::template MatrixBase<Real>;
  using AnyVector = typename Family::template VectorBase<Real>;
  using MatrixView = typename Family::template SubMatrix<Real>;
  using VectorView = typename Family::template SubVector<Real>;

 public:
  MatrixIndexT NumRows() const { return span_.rows; }
  MatrixIndexT NumCols() const { return span_.cols; }
  /// The distance in elements between the starts of rows.
  MatrixIndexT Stride() const { return span_.stride; }

  Real* RowData(MatrixIndexT r) { return CheckedRow(r); }
  const Real* RowData(MatrixIndexT r) const { return CheckedRow(r); }

  /// On a GPU each access is a copy, so use these for a few elements only.
  typename Family::template Element<Real> operator()(MatrixIndexT r, MatrixIndexT c) {
    return Family::ElementAt(CheckedElement(r, c), span_.device);
  }
  Real operator()(MatrixIndexT r, MatrixIndexT c) const {
    return Family::ElementAt(CheckedElement(r, c), span_.device);
  }

  // Views share this matrix's memory. As in Kaldi, those of a const matrix are writable.
  MatrixView Range(MatrixIndexT row_offset, MatrixIndexT num_rows, MatrixIndexT col_offset,
                   MatrixIndexT num_cols) const;
  MatrixView RowRange(MatrixIndexT row_offset, MatrixIndexT num_rows) const;
  MatrixView ColRange(MatrixIndexT col_offset, MatrixIndexT num_cols) const;
  VectorView Row(MatrixIndexT r) const;

  /// Y = X or its transpose, from either precision and any device.
  template <class OtherFamily, class OtherReal>
  void CopyFromMat(const MatrixMembers<OtherFamily, OtherReal>& x,
                   MatrixTransposeType trans = kNoTrans) {
    this->CopyFrom("CopyFromMat", SpanOf(x), trans);
  }
  /// Y = the decoded X
  template <class Compressed,
            std::enable_if_t<std::is_same_v<Compressed, CompressedMatrix>, int> = 0>
  void CopyFromMat(const Compressed& x) {
    this->CopyFromCompressed(x);
  }
  template <class OtherFamily, class OtherReal>
  void CopyToMat(MatrixMembers<OtherFamily, OtherReal>* y,
                 MatrixTransposeType trans = kNoTrans) const {
    y->CopyFromMat(*this, trans);
  }

  /// Y(r, c) = 0 where c > r
  void SetZeroAboveDiag();
  /// Y += alpha * X, or its transpose
  void AddMat(Real alpha, const AnyMatrix& x, MatrixTransposeType trans = kNoTrans);
  /// Y(r, c) = alpha * row(c) + beta * Y(r, c)
  void AddVecToRows(Real alpha, const AnyVector& row, Real beta = 1);
  /// Y(r, c) = alpha * col(r) + beta * Y(r, c)
  void AddVecToCols(Real alpha, const AnyVector& col, Real beta = 1);
  /// Y = alpha * A * B + beta * Y, with A or B transposed as marked
  void AddMatMat(Real alpha, const AnyMatrix& a, MatrixTransposeType trans_a, const AnyMatrix& b,
                 MatrixTransposeType trans_b, Real beta);
  /// Y(r, c) = exp(X(r, c)) / the sum of exp(X(r, k)) over k
  void SoftMaxPerRow(const AnyMatrix& x);

 protected:
  using Dense = DenseMembers<Family, Real, AnyMatrix>;
  using Dense::Dense;
  using Dense::span_;

  // Each family passes indexes in its own way.
  void GatherRows(const AnyMatrix& x, const Span<int32>& indexes);
  void ScatterAddRows(Real alpha, const Span<int32>& indexes, AnyMatrix* y) const;

 private:
  Real* CheckedRow(MatrixIndexT r) const {
    CheckIndex("rows", r, span_.rows);
    return span_.Row(r);
  }
  Real* CheckedElement(MatrixIndexT r, MatrixIndexT c) const {
    CheckIndex("columns", c, span_.cols);
    return CheckedRow(r) + c;
  }
};

/// SubMatrix and CuSubMatrix: a window onto memory that something else owns.
template <class Family, class Real>
class MatrixWindow : public Family::template MatrixBase<Real> {
  using Base = typename Family::template MatrixBase<Real>;

 public:
  /// A range with no rows or no columns is 0 x 0.
  MatrixWindow(const Base& matrix, MatrixIndexT row_offset, MatrixIndexT num_rows,
               MatrixIndexT col_offset, MatrixIndexT num_cols);
  /// Wraps the caller's memory. For a CuSubMatrix that may be GPU memory, once a GPU is selected.
  MatrixWindow(const Real* data, MatrixIndexT num_rows, MatrixIndexT num_cols, MatrixIndexT stride);
  explicit MatrixWindow(const Span<Real>& span) : Base(span) {}
};

}  // namespace kaldi::internal
