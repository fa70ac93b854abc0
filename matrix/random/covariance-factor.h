// The factor of a covariance. The host works it out in a fixed order, so its bits are the same on
// any machine.
#pragma once

#include "matrix/device.h"

namespace kaldi::internal {

/// F with F^T F = covariance, on `device`. It has a row for each dimension that the covariance
/// spans, and at least one. Its rows are padded with zeros to a multiple of `padding`. Throws
/// unless the square `covariance`, which may be on any device, is symmetric and positive
/// semi-definite.
template <class Real>
Storage<Real> FactorOfCovariance(const char* call, const Span<Real>& covariance,
                                 const Device& device, int32 padding);

}  // namespace kaldi::internal
