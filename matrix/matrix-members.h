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
  /// # Shape, elements and views of a matrix

  /// The shape of the matrix.
  MatrixIndexT NumRows() const { return span_.rows; }
  MatrixIndexT NumCols() const { return span_.cols; }
  /// The distance in elements between the starts of rows.
  MatrixIndexT Stride() const { return span_.stride; }

  /// A pointer to row `r`, in the memory of the matrix's device.
  Real* RowData(MatrixIndexT r) { return CheckedRow(r); }
  const Real* RowData(MatrixIndexT r) const { return CheckedRow(r); }

  /// The element at row `r` and column `c`. On a GPU each access is a copy that waits for the
  /// device, so use this for a few elements only.
  typename Traits::template Element<Real> operator()(MatrixIndexT r, MatrixIndexT c) {
    return Traits::ElementAt(CheckedElement(r, c), span_.device);
  }
  Real operator()(MatrixIndexT r, MatrixIndexT c) const {
    return Traits::ElementAt(CheckedElement(r, c), span_.device);
  }

  /// A view of a block, of some rows, of some columns, or of one row. It shares this matrix's
  /// memory. As in Kaldi, a view of a const matrix is writable.
  MatrixView Range(MatrixIndexT row_offset, MatrixIndexT num_rows, MatrixIndexT col_offset,
                   MatrixIndexT num_cols) const;
  MatrixView RowRange(MatrixIndexT row_offset, MatrixIndexT num_rows) const;
  MatrixView ColRange(MatrixIndexT col_offset, MatrixIndexT num_cols) const;
  VectorView Row(MatrixIndexT r) const;

  /// # Copying into a matrix
  ///
  /// Copies convert between precisions, and move data between any two devices. The destination must
  /// already have the right size.

  /// Y = X, or its transpose
  template <class OtherReal, class OtherTraits>
  void CopyFromMat(const MatrixMembers<OtherTraits, OtherReal>& x,
                   MatrixTransposeType trans = kNoTrans) {
    this->CopyFrom("CopyFromMat", SpanOf(x), trans);
  }
  /// Decodes a compressed matrix into this one.
  template <class Compressed,
            std::enable_if_t<std::is_same_v<Compressed, CompressedMatrix>, int> = 0>
  void CopyFromMat(const Compressed& x) {
    this->CopyFromCompressed(x);
  }
  /// Copies this matrix, or its transpose, into `y`.
  template <class OtherReal, class OtherTraits>
  void CopyToMat(MatrixMembers<OtherTraits, OtherReal>* y,
                 MatrixTransposeType trans = kNoTrans) const {
    y->CopyFromMat(*this, trans);
  }

  /// Fills the matrix from a vector that holds all the rows, one after another. If `x` has only
  /// NumCols() elements, every row is set to it.
  template <class OtherReal, class OtherTraits>
  void CopyRowsFromVec(const VectorMembers<OtherTraits, OtherReal>& x) {
    CopyLines(Axis::kRows, SpanOf(x));
  }
  /// Fills the matrix from a vector that holds all the columns, one after another. If `x` has only
  /// NumRows() elements, every column is set to it.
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

  /// # Trace and zero test
  ///
  /// Each of these waits for the GPU.

  /// The sum of the diagonal. With `check_square`, it throws unless the matrix is square.
  Real Trace(bool check_square = true) const;
  /// Whether no element's magnitude exceeds `cutoff`.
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
  /// # Constructing a matrix view

  /// A view of a block of `matrix`. A block with no rows or no columns is 0 x 0.
  MatrixWindow(const Base& matrix, MatrixIndexT row_offset, MatrixIndexT num_rows,
               MatrixIndexT col_offset, MatrixIndexT num_cols);
  /// Wraps your own memory, without copying it. For a CuSubMatrix it may be GPU memory, once a GPU
  /// is selected; until then every pointer is taken to be the host's. With a stride below
  /// `num_cols` the rows share elements. Such a view can only be read, and not by a matrix product.
  MatrixWindow(const Real* data, MatrixIndexT num_rows, MatrixIndexT num_cols, MatrixIndexT stride);
  explicit MatrixWindow(const Span<Real>& span) : Base(span) {}
};

}  // namespace kaldi::internal
