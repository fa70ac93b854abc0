#pragma once

#include "cudamatrix/cu-dense-matrix.h"

namespace kaldi {

/// The bounds of each dimension, on the selected device.
template <class Real>
class SwarmBox {
 public:
  SwarmBox() = default;
  /// Throws unless the bounds are finite, and `lower <= upper`.
  SwarmBox(const VectorBase<Real>& lower, const VectorBase<Real>& upper);
  /// The same bounds in each of `dim` dimensions.
  SwarmBox(int32 dim, Real lower, Real upper);

  /// The number of dimensions.
  int32 Dim() const { return lower_.Dim(); }
  /// The bounds.
  const CuVectorBase<Real>& Lower() const { return lower_; }
  const CuVectorBase<Real>& Upper() const { return upper_; }

  /// Throws unless every point is inside. The message names `what`, the row and the dimension.
  void CheckHolds(const char* what, const MatrixBase<Real>& points) const;

 private:
  CuVector<Real> lower_, upper_;
};

}  // namespace kaldi
