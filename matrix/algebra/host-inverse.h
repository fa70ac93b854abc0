// Invert for matrices in host memory. It keeps the rules of WorkingCopy with one copy in place of
// three, and a small matrix allocates nothing.
#pragma once

#include "kernels/packed-span.h"

namespace kaldi::internal::algebra {

/// Y = its inverse. Either pointer may be null.
template <class Real>
void InvertOnHost(const Span<Real>& y, Real* log_det, Real* det_sign);
/// Y is symmetric or lower triangular.
template <class Real>
void InvertOnHost(const PackedSpan<Real>& y, Real* log_det, Real* det_sign);

}  // namespace kaldi::internal::algebra
