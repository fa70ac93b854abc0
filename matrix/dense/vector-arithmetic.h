// The sums and products that give vectors.
#pragma once

#include "matrix/views.h"

namespace kaldi::internal {

template <class Traits, class Real>
class VectorArithmetic {
  using AnyMatrix = typename Traits::template MatrixBase<Real>;
  using AnyVector = typename Traits::template VectorBase<Real>;
  template <class Other>
  using VectorOf = VectorMembers<Traits, Other>;

 public:
  /// # Elementwise arithmetic of vectors

  /// y = alpha * x + beta * y
  /// The source may have either precision.
  template <class Other>
  void AddVec(Real alpha, const VectorOf<Other>& x, Real beta = 1) {
    AddSpan(alpha, SpanOf(x), beta);
  }
  /// y += alpha * x .* x
  /// The source may have either precision.
  template <class Other>
  void AddVec2(Real alpha, const VectorOf<Other>& x) {
    AddSquares(alpha, SpanOf(x));
  }
  /// y = alpha * a .* b + beta * y
  void AddVecVec(Real alpha, const AnyVector& a, const AnyVector& b, Real beta);
  /// y = alpha * a ./ b + beta * y
  void AddVecDivVec(Real alpha, const AnyVector& a, const AnyVector& b, Real beta);

  /// # Products that give a vector
  ///
  /// These accumulate in double.

  /// y = alpha * (the sum of the rows of X) + beta * y
  void AddRowSumMat(Real alpha, const AnyMatrix& x, Real beta = 1);
  /// y = alpha * (the sum of the columns of X) + beta * y
  void AddColSumMat(Real alpha, const AnyMatrix& x, Real beta = 1);
  /// y = alpha * X * v + beta * y
  void AddMatVec(Real alpha, const AnyMatrix& x, MatrixTransposeType trans, const AnyVector& v,
                 Real beta);
  /// The same as AddMatVec. It is Kaldi's name for a `v` that is mostly zeros.
  void AddMatSvec(Real alpha, const AnyMatrix& x, MatrixTransposeType trans, const AnyVector& v,
                  Real beta) {
    AddMatVec(alpha, x, trans, v, beta);
  }
  /// y = alpha * diag(X * X') + beta * y
  void AddDiagMat2(Real alpha, const AnyMatrix& x, MatrixTransposeType trans = kNoTrans,
                   Real beta = 1);
  /// y = alpha * diag(A * B) + beta * y
  void AddDiagMatMat(Real alpha, const AnyMatrix& a, MatrixTransposeType trans_a,
                     const AnyMatrix& b, MatrixTransposeType trans_b, Real beta = 1);

 private:
  template <class Other>
  void AddSpan(Real alpha, const Span<Other>& x, Real beta);
  void AddSquares(Real alpha, const EitherSpan& x);
};

}  // namespace kaldi::internal
