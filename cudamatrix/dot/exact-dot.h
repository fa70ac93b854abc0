/// Include `cudamatrix/dot/exact-dot.h`. These sums and dot products are rounded once, to the
/// nearest float or double, so they are the same on any device and in any order. [Exact dot
/// products](docs/dot.md) has the guarantees.
///
/// ```cpp
/// #include "cudamatrix/dot/exact-dot.h"
///
/// Vector<double> a(3);
/// a(0) = 1e100;
/// a(1) = 1;
/// a(2) = -1e100;
/// KALDI_ASSERT(ExactSum(a) == 1);
/// ```
#pragma once

#include "cudamatrix/cu-dense-matrix.h"
#include "cudamatrix/dot/exact-accumulator.h"

namespace kaldi {
namespace internal::dot {

template <class Real>
ExactAccumulator AccumulateProducts(const Span<Real>& a, const Span<Real>& b);
template <class Real>
ExactAccumulator AccumulateValues(const Span<Real>& a);
/// Holds what VecVec finds, before that is rounded to Real.
template <class Real>
ExactAccumulator QuickDot(const Span<Real>& a, const Span<Real>& b);

}  // namespace internal::dot

/// # In one process
///
/// These wait for the device. Their extra memory does not grow with the length.

/// The sum of `a(i) * b(i)`, or for matrices of `a(r, c) * b(r, c)`, before it is rounded.
template <class Traits, class Real, class Self>
ExactAccumulator AccumulateDot(const internal::DenseMembers<Traits, Real, Self>& a,
                               const internal::DenseMembers<Traits, Real, Self>& b) {
  return internal::dot::AccumulateProducts(SpanOf(a), SpanOf(b));
}
/// The sum of the elements, or of their squares, before it is rounded.
template <class Traits, class Real, class Self>
ExactAccumulator AccumulateSum(const internal::DenseMembers<Traits, Real, Self>& a) {
  return internal::dot::AccumulateValues(SpanOf(a));
}
template <class Traits, class Real, class Self>
ExactAccumulator AccumulateSumOfSquares(const internal::DenseMembers<Traits, Real, Self>& a) {
  return AccumulateDot(a, a);
}

/// The same three sums, rounded to `Real`.
template <class Traits, class Real, class Self>
Real ExactDot(const internal::DenseMembers<Traits, Real, Self>& a,
              const internal::DenseMembers<Traits, Real, Self>& b) {
  return AccumulateDot(a, b).template Round<Real>();
}
template <class Traits, class Real, class Self>
Real ExactSum(const internal::DenseMembers<Traits, Real, Self>& a) {
  return AccumulateSum(a).template Round<Real>();
}
template <class Traits, class Real, class Self>
Real ExactSumOfSquares(const internal::DenseMembers<Traits, Real, Self>& a) {
  return ExactDot(a, a);
}

}  // namespace kaldi
