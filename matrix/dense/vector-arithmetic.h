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
  /// y = alpha * x + beta * y, for x of either precision
  template <class Other>
  void AddVec(Real alpha, const VectorOf<Other>& x, Real beta = 1) {
    AddSpan(alpha, SpanOf(x), beta);
  }
  /// y += alpha * x^2, for x of either precision
  template <class Other>
  void AddVec2(Real alpha, const VectorOf<Other>& x) {
    AddSquares(alpha, SpanOf(x));
  }
  /// y = alpha * a .* b + beta * y
  void AddVecVec(Real alpha, const AnyVector& a, const AnyVector& b, Real beta);
  /// y = alpha * a ./ b + beta * y
  void AddVecDivVec(Real alpha, const AnyVector& a, const AnyVector& b, Real beta);

  // These accumulate in double. Each matrix is transposed as marked.
  /// y(c) = alpha * the sum of X(r, c) over r + beta * y(c)
  void AddRowSumMat(Real alpha, const AnyMatrix& x, Real beta = 1);
  /// y(r) = alpha * the sum of X(r, c) over c + beta * y(r)
  void AddColSumMat(Real alpha, const AnyMatrix& x, Real beta = 1);
  /// y = alpha * X * v + beta * y
  void AddMatVec(Real alpha, const AnyMatrix& x, MatrixTransposeType trans, const AnyVector& v,
                 Real beta);
  /// The same. Kaldi has it for a v that is mostly zeros.
  void AddMatSvec(Real alpha, const AnyMatrix& x, MatrixTransposeType trans, const AnyVector& v,
                  Real beta) {
    AddMatVec(alpha, x, trans, v, beta);
  }
  /// y = alpha * the diagonal of X * X' + beta * y
  void AddDiagMat2(Real alpha, const AnyMatrix& x, MatrixTransposeType trans = kNoTrans,
                   Real beta = 1);
  /// y = alpha * the diagonal of A * B + beta * y
  void AddDiagMatMat(Real alpha, const AnyMatrix& a, MatrixTransposeType trans_a,
                     const AnyMatrix& b, MatrixTransposeType trans_b, Real beta = 1);

 private:
  template <class Other>
  void AddSpan(Real alpha, const Span<Other>& x, Real beta);
  void AddSquares(Real alpha, const EitherSpan& x);
};

}  // namespace kaldi::internal
