#pragma once

#include "cudamatrix/rbm/rbm.h"

namespace kaldi::internal::rbm {

/// Gives a fresh model with Gaussian visible units nearly the covariance of the rows, as far as its
/// hidden units reach. Gradient ascent is very slow to find that, since a broad direction is a
/// small difference of large precisions. It gives the variance of the broadest direction over that
/// of the noise; or 0, with no change, if it has no way to.
double StartAtCovariance(const MatrixBase<float>& rows, const VectorBase<float>& weights,
                         Rbm* model);

}  // namespace kaldi::internal::rbm
