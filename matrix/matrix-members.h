// The shape, views and copies of MatrixBase and CuMatrixBase, and their other groups of members.
#pragma once

#include "matrix/algebra/linear-systems.h"
#include "matrix/checks.h"
#include "matrix/dense-members.h"
#include "matrix/dense/arithmetic.h"
#include "matrix/dense/indexing.h"
#include "matrix/dense/layers.h"
#include "matrix/dense/statistics.h"
#include "matrix/packed/with-packed.h"
#include "matrix/sparse/with-sparse.h"

namespace kaldi::internal {

/// In the formulas Y is this matrix. Wherever there is a beta, beta == 0 ignores Y, even NaN.
template <class Traits, class Real>
class MatrixMembers
    : public DenseMembers<Traits, Real, typename Traits::template MatrixBase<Real>>,
      public MatrixArithmetic<Traits, Real>,
      public MatrixLayers<Traits, Real>,
      public MatrixIndexing<Traits, Real>,
      public MatrixStatistics<Traits, Real>,
      public SolvingMembers<Traits, Real, typename Traits::template MatrixBase<Real>>,
      public MatrixWithPacked<Traits, Real>,
      public MatrixWithSparse<Traits, Real> {
  using AnyMatrix = typename Traits::template MatrixBase<Real>;
  using MatrixView = typename Traits::template SubMatrix<Real>;
  using VectorView = typename Traits::template SubVector<Real>;

 public:
  MatrixIndexT NumRows() const { return span_.rows; }
  MatrixIndexT NumCols() const { return span_.cols; }
  /// The distance in elements between the starts of rows.
  MatrixIndexT Stride() const { return span_.stride; }

  Real* RowData(MatrixIndexT r) { return CheckedRow(r); }
  const Real* RowData(MatrixIndexT r) const { return CheckedRow(r); }

  /// On a GPU each access is a copy, so use these for a few elements only.
  typename Traits::template Element<Real> operator()(MatrixIndexT r, MatrixIndexT c) {
    return Traits::ElementAt(CheckedElement(r, c), span_.device);
  }
  Real operator()(MatrixIndexT r, MatrixIndexT c) const {
    return Traits::ElementAt(CheckedElement(r, c), span_.device);
  }

  // Views share this matrix's memory. As in Kaldi, those of a const matrix are writable.
  MatrixView Range(MatrixIndexT row_offset, MatrixIndexT num_rows, MatrixIndexT col_offset,
                   MatrixIndexT num_cols) const;
  MatrixView RowRange(MatrixIndexT row_offset, MatrixIndexT num_rows) const;
  MatrixView ColRange(MatrixIndexT col_offset, MatrixIndexT num_cols) const;
  VectorView Row(MatrixIndexT r) const;

  /// Y = X or its transpose, from either precision and any device.
  template <class OtherReal, class OtherTraits>
  void CopyFromMat(const MatrixMembers<OtherTraits, OtherReal>& x,
                   MatrixTransposeType trans = kNoTrans) {
    this->CopyFrom("CopyFromMat", SpanOf(x), trans);
  }
  /// Y = the decoded X
  template <class Compressed,
            std::enable_if_t<std::is_same_v<Compressed, CompressedMatrix>, int> = 0>
  void CopyFromMat(const Compressed& x) {
    this->CopyFromCompressed(x);
  }
  template <class OtherReal, class OtherTraits>
  void CopyToMat(MatrixMembers<OtherTraits, OtherReal>* y,
                 MatrixTransposeType trans = kNoTrans) const {
    y->CopyFromMat(*this, trans);
  }

  // A vector to copy from may also be of either precision, and on any device.
  /// The rows one after another; or, if x has NumCols() elements, every row = x.
  template <class OtherReal, class OtherTraits>
  void CopyRowsFromVec(const VectorMembers<OtherTraits, OtherReal>& x) {
    CopyLines(Axis::kRows, SpanOf(x));
  }
  /// The columns one after another; or, if x has NumRows() elements, every column = x.
  template <class OtherReal, class OtherTraits>
  void CopyColsFromVec(const VectorMembers<OtherTraits, OtherReal>& x) {
    CopyLines(Axis::kCols, SpanOf(x));
  }
  /// Y(row, c) = x(c)
  template <class OtherReal, class OtherTraits>
  void CopyRowFromVec(const VectorMembers<OtherTraits, OtherReal>& x, MatrixIndexT row) {
    CheckFits(Axis::kCols, "CopyRowFromVec", span_, SpanOf(x));
    CopyEither<Traits>("CopyRowFromVec", BlockOf(span_, row, 1, 0, span_.cols), SpanOf(x));
  }
  /// Y(r, col) = x(r)
  template <class OtherReal, class OtherTraits>
  void CopyColFromVec(const VectorMembers<OtherTraits, OtherReal>& x, MatrixIndexT col) {
    CheckFits(Axis::kRows, "CopyColFromVec", span_, SpanOf(x));
    CopyEither<Traits>("CopyColFromVec", ColumnOf("CopyColFromVec", span_, col),
                       AsColumn(SpanOf(x)));
  }
  /// Y(i, i) = x(i)
  template <class OtherReal, class OtherTraits>
  void CopyDiagFromVec(const VectorMembers<OtherTraits, OtherReal>& x) {
    CheckFits(ShorterAxis(span_), "CopyDiagFromVec", span_, SpanOf(x));
    CopyEither<Traits>("CopyDiagFromVec", DiagonalOf(span_), AsColumn(SpanOf(x)));
  }

  /// The sum of Y(i, i).
  Real Trace(bool check_square = true) const;
  /// Whether no |Y(r, c)| exceeds the cutoff.
  bool IsZero(Real cutoff = 1e-5) const { return this->LargestAbsElem() <= cutoff; }

 protected:
  using Dense = DenseMembers<Traits, Real, AnyMatrix>;
  using Dense::Dense;
  using Dense::span_;

  /// The p-norm of the elements of Y - I.
  double DistanceFromUnit(double p) const;

 private:
  void CopyLines(Axis axis, const EitherSpan& x);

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
template <class Traits, class Real>
class MatrixWindow : public Traits::template MatrixBase<Real> {
  using Base = typename Traits::template MatrixBase<Real>;

 public:
  /// A range with no rows or no columns is 0 x 0.
  MatrixWindow(const Base& matrix, MatrixIndexT row_offset, MatrixIndexT num_rows,
               MatrixIndexT col_offset, MatrixIndexT num_cols);
  /// Wraps the caller's memory. For a CuSubMatrix that may be GPU memory, once a GPU is selected.
  /// With a stride below num_cols the rows share elements, and the view can only be read.
  MatrixWindow(const Real* data, MatrixIndexT num_rows, MatrixIndexT num_cols, MatrixIndexT stride);
  explicit MatrixWindow(const Span<Real>& span) : Base(span) {}
};

}  // namespace kaldi::internal
