// The views, copies and queries of VectorBase and CuVectorBase, and their other groups of members.
#pragma once

#include "matrix/algebra/linear-systems.h"
#include "matrix/checks.h"
#include "matrix/dense-members.h"
#include "matrix/dense/statistics.h"
#include "matrix/dense/vector-arithmetic.h"
#include "matrix/packed/with-packed.h"

namespace kaldi::internal {

/// In the formulas y is this vector. Wherever there is a beta, beta == 0 ignores y, even NaN.
template <class Traits, class Real>
class VectorMembers
    : public DenseMembers<Traits, Real, typename Traits::template VectorBase<Real>>,
      public VectorArithmetic<Traits, Real>,
      public VectorStatistics<Traits, Real>,
      public SolvingMembers<Traits, Real, typename Traits::template VectorBase<Real>>,
      public VectorWithPacked<Traits, Real> {
  using AnyMatrix = typename Traits::template MatrixBase<Real>;
  using AnyVector = typename Traits::template VectorBase<Real>;
  using Dense = DenseMembers<Traits, Real, AnyVector>;
  using VectorView = typename Traits::template SubVector<Real>;

 public:
  /// # Length, elements and views of a vector

  /// The number of elements.
  MatrixIndexT Dim() const { return span_.cols; }

  /// Element `i`. On a GPU each access is a copy that waits for the device, so use this for a few
  /// elements only.
  typename Traits::template Element<Real> operator()(MatrixIndexT i) {
    return Traits::ElementAt(CheckedElement(i), span_.device);
  }
  Real operator()(MatrixIndexT i) const {
    return Traits::ElementAt(CheckedElement(i), span_.device);
  }

  /// A view that shares this vector's memory. As in Kaldi, a view of a const vector is writable.
  VectorView Range(MatrixIndexT offset, MatrixIndexT length) const;

  /// # Copying into a vector
  ///
  /// Copies convert between precisions, and move data between any two devices. The destination must
  /// already have the right length.

  /// y = x
  template <class OtherReal, class OtherTraits>
  void CopyFromVec(const VectorMembers<OtherTraits, OtherReal>& x) {
    this->CopyFrom("CopyFromVec", SpanOf(x), kNoTrans);
  }
  /// Copies this vector into `y`.
  template <class OtherReal, class OtherTraits>
  void CopyToVec(VectorMembers<OtherTraits, OtherReal>* y) const {
    y->CopyFromVec(*this);
  }

  /// y = the rows of X, one after another
  template <class OtherReal, class OtherTraits>
  void CopyRowsFromMat(const MatrixMembers<OtherTraits, OtherReal>& x) {
    Unfold("CopyRowsFromMat", SpanOf(x), kNoTrans);
  }
  /// y = the columns of X, one after another
  template <class OtherReal, class OtherTraits>
  void CopyColsFromMat(const MatrixMembers<OtherTraits, OtherReal>& x) {
    Unfold("CopyColsFromMat", SpanOf(x), kTrans);
  }
  /// y(c) = X(row, c)
  template <class OtherReal, class OtherTraits>
  void CopyRowFromMat(const MatrixMembers<OtherTraits, OtherReal>& x, MatrixIndexT row) {
    CheckFits(Axis::kCols, "CopyRowFromMat", SpanOf(x), span_);
    this->CopyFrom("CopyRowFromMat", BlockOf(SpanOf(x), row, 1, 0, Dim()), kNoTrans);
  }
  /// y(r) = X(r, col)
  template <class OtherReal, class OtherTraits>
  void CopyColFromMat(const MatrixMembers<OtherTraits, OtherReal>& x, MatrixIndexT col) {
    CheckFits(Axis::kRows, "CopyColFromMat", SpanOf(x), span_);
    CopyEither<Traits>("CopyColFromMat", AsColumn(span_),
                       ColumnOf("CopyColFromMat", SpanOf(x), col));
  }
  /// y(i) = X(i, i)
  template <class OtherReal, class OtherTraits>
  void CopyDiagFromMat(const MatrixMembers<OtherTraits, OtherReal>& x) {
    CheckFits(ShorterAxis(SpanOf(x)), "CopyDiagFromMat", SpanOf(x), span_);
    CopyEither<Traits>("CopyDiagFromMat", AsColumn(span_), DiagonalOf(SpanOf(x)));
  }

  /// # Gathering into a vector

  /// y(i) = X(i, indexes[i])
  /// With `kTrans` it is `X(indexes[i], i)`. The index -1 gives 0.
  void CopyElements(const AnyMatrix& x, MatrixTransposeType trans,
                    typename Traits::template List<int32> indexes);

  /// # Elementwise functions of vectors

  /// The same as for matrices. If `count` is not null, it receives the number of elements that the
  /// limit changed.
  void Floor(const AnyVector& x, Real floor, MatrixIndexT* count = nullptr);
  void Ceiling(const AnyVector& x, Real ceiling, MatrixIndexT* count = nullptr);
  void ApplyFloor(Real floor, MatrixIndexT* count = nullptr) {
    Floor(AsVectorBase(this), floor, count);
  }
  void ApplyCeiling(Real ceiling, MatrixIndexT* count = nullptr) {
    Ceiling(AsVectorBase(this), ceiling, count);
  }
  /// y(i) = max(y(i), floors(i))
  /// Returns the number of elements that changed.
  MatrixIndexT ApplyFloor(const AnyVector& floors);
  /// y = log(x)
  void ApplyLogAndCopy(const AnyVector& x) { this->Log(x); }
  /// y -= LogSumExp()
  /// Returns what it subtracted. A Cu vector's version returns nothing.
  Real ApplyLogSoftMax();

  using Dense::Max;
  using Dense::Min;

  /// # Reductions of a vector
  ///
  /// Each of these waits for the GPU.

  /// The largest or smallest element. `index` receives the lowest index that holds it. They throw
  /// if the vector is empty.
  Real Max(MatrixIndexT* index) const { return Located("Max", Max(), index); }
  Real Min(MatrixIndexT* index) const { return Located("Min", Min(), index); }
  /// The p-norm, for `p` from 0 to infinity, computed without intermediate overflow. With `p` = 0
  /// it counts the nonzero elements.
  Real Norm(Real p) const;
  /// The sum of the logarithms of the elements.
  Real SumLog() const;
  /// Whether no element's magnitude exceeds `cutoff`.
  bool IsZero(Real cutoff = 1e-6) const { return this->LargestAbsElem() <= cutoff; }

 protected:
  using Dense::Dense;
  using Dense::span_;

 private:
  void Unfold(const char* call, const EitherSpan& x, MatrixTransposeType trans);
  Real Located(const char* call, Real value, MatrixIndexT* index) const;

  Real* CheckedElement(MatrixIndexT i) const {
    CheckIndex("elements", i, span_.cols);
    return span_.data + i;
  }
};

/// SubVector and CuSubVector: a window onto memory that something else owns.
template <class Traits, class Real>
class VectorWindow : public Traits::template VectorBase<Real> {
  using Base = typename Traits::template VectorBase<Real>;

 public:
  /// # Constructing a vector view

  /// A view of part of a vector, or of one row of a matrix.
  VectorWindow(const Base& vector, MatrixIndexT offset, MatrixIndexT length);
  VectorWindow(const typename Traits::template MatrixBase<Real>& matrix, MatrixIndexT row);
  /// Wraps your own memory, without copying it. For a CuSubVector it may be GPU memory, once a GPU
  /// is selected.
  VectorWindow(const Real* data, MatrixIndexT length);
  explicit VectorWindow(const Span<Real>& span) : Base(span) {}
};

}  // namespace kaldi::internal
