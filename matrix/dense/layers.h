// The layers of neural networks that are not elementwise, and the derivatives of all of them.
#pragma once

#include "matrix/views.h"

namespace kaldi::internal {

template <class Traits, class Real>
class MatrixLayers {
  using AnyMatrix = typename Traits::template MatrixBase<Real>;
  using AnyVector = typename Traits::template VectorBase<Real>;

 public:
  // `value` is what the function gave, and `diff` the derivative with respect to that.
  /// Y = diff .* value .* (1 - value)
  void DiffSigmoid(const AnyMatrix& value, const AnyMatrix& diff);
  /// Y = diff .* (1 - value^2)
  void DiffTanh(const AnyMatrix& value, const AnyMatrix& diff);

  /// Y(r, c) = exp(X(r, c)) / the sum of exp(X(r, k)) over k
  void SoftMaxPerRow(const AnyMatrix& x);
  /// The logarithm of that.
  void LogSoftMaxPerRow(const AnyMatrix& x);
  void ApplySoftMaxPerRow() { SoftMaxPerRow(AsMatrixBase(this)); }
  void ApplyLogSoftMaxPerRow() { LogSoftMaxPerRow(AsMatrixBase(this)); }
  /// Y = value .* (diff - the row's sum of value .* diff)
  void DiffSoftmaxPerRow(const AnyMatrix& value, const AnyMatrix& diff);
  /// Y = diff - exp(value) * the row's sum of diff
  void DiffLogSoftmaxPerRow(const AnyMatrix& value, const AnyMatrix& diff);

  /// Y(r, c) = X(r, c) * (alpha(c) if X(r, c) > 0, else beta(c))
  void ParametricRelu(const AnyMatrix& x, const AnyVector& alpha, const AnyVector& beta);
  /// Y(r, c) = diff(r, c) * (alpha(c) if X(r, c) > 0, else beta(c))
  void DiffParametricRelu(const AnyMatrix& x, const AnyMatrix& diff, const AnyVector& alpha,
                          const AnyVector& beta);

  // A group is a run of adjacent columns of the wider matrix, for one column of the narrower.
  /// Y(r, g) = the p-norm of group g of X, for p from 0 to infinity
  void GroupPnorm(const AnyMatrix& x, Real p);
  /// Y(r, g) = the maximum of group g of X
  void GroupMax(const AnyMatrix& x);
  /// Y = the derivative of each group's norm, `value`, with respect to X
  void GroupPnormDeriv(const AnyMatrix& x, const AnyMatrix& value, Real p);
  /// The same, times the group's `diff`.
  void DiffGroupPnorm(const AnyMatrix& x, const AnyMatrix& value, const AnyMatrix& diff, Real p);
  /// Y = 1 where X equals its group's `value`, else 0
  void GroupMaxDeriv(const AnyMatrix& x, const AnyMatrix& value);
  /// Y(r, c) *= X(r, the group of c)
  void MulRowsGroupMat(const AnyMatrix& x);
};

}  // namespace kaldi::internal
