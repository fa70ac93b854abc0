// The layers of neural networks that are not elementwise, and the derivatives of all of them.
#pragma once

#include "matrix/views.h"

namespace kaldi::internal {

template <class Traits, class Real>
class MatrixLayers {
  using AnyMatrix = typename Traits::template MatrixBase<Real>;
  using AnyVector = typename Traits::template VectorBase<Real>;

 public:
  /// # Derivatives of activations
  ///
  /// In every derivative on this page, `value` is the output of the forward function, and `diff` is
  /// the derivative of the objective with respect to that output.

  /// Y = diff .* value .* (1 - value)
  void DiffSigmoid(const AnyMatrix& value, const AnyMatrix& diff);
  /// Y = diff .* (1 - value^2)
  void DiffTanh(const AnyMatrix& value, const AnyMatrix& diff);

  /// # Softmax of each row

  /// Y(r, c) = exp(X(r, c)) / the sum of exp(X(r, k)) over k
  void SoftMaxPerRow(const AnyMatrix& x);
  /// The logarithm of SoftMaxPerRow.
  void LogSoftMaxPerRow(const AnyMatrix& x);
  /// The same two functions, in place.
  void ApplySoftMaxPerRow() { SoftMaxPerRow(AsMatrixBase(this)); }
  void ApplyLogSoftMaxPerRow() { LogSoftMaxPerRow(AsMatrixBase(this)); }
  /// Y = value .* (diff - the row's sum of value .* diff)
  void DiffSoftmaxPerRow(const AnyMatrix& value, const AnyMatrix& diff);
  /// Y = diff - exp(value) * the row's sum of diff
  void DiffLogSoftmaxPerRow(const AnyMatrix& value, const AnyMatrix& diff);

  /// # Parametric rectifiers

  /// Y(r, c) = X(r, c) * (alpha(c) if X(r, c) > 0, else beta(c))
  void ParametricRelu(const AnyMatrix& x, const AnyVector& alpha, const AnyVector& beta);
  /// Y(r, c) = diff(r, c) * (alpha(c) if X(r, c) > 0, else beta(c))
  void DiffParametricRelu(const AnyMatrix& x, const AnyMatrix& diff, const AnyVector& alpha,
                          const AnyVector& beta);

  /// # Groups of columns
  ///
  /// The columns of the wider matrix are divided into equal groups of adjacent columns, one for
  /// each column of the narrower matrix.

  /// Y(r, g) = the p-norm of group g in row r of X
  /// `p` may be from 0 to infinity.
  void GroupPnorm(const AnyMatrix& x, Real p);
  /// Y(r, g) = the maximum of group g in row r of X
  void GroupMax(const AnyMatrix& x);
  /// Sets Y to the derivative of each group's norm with respect to X. `value` holds the norms.
  void GroupPnormDeriv(const AnyMatrix& x, const AnyMatrix& value, Real p);
  /// The result of GroupPnormDeriv, multiplied by each group's `diff`.
  void DiffGroupPnorm(const AnyMatrix& x, const AnyMatrix& value, const AnyMatrix& diff, Real p);
  /// Sets Y to 1 where X equals its group's maximum, which is in `value`, and to 0 elsewhere.
  void GroupMaxDeriv(const AnyMatrix& x, const AnyMatrix& value);
  /// Multiplies each group of Y by its element of X.
  void MulRowsGroupMat(const AnyMatrix& x);
};

}  // namespace kaldi::internal
