// Real numbers as small integers.
#pragma once

#include "kernels/ops/reductions.h"

namespace kaldi::internal::op {

/// The nearest integer to x * per_step, or the nearer limit. NaN gives 0. A per_step of 0 keeps
/// only the sign.
template <class Integer, class Real>
struct ToFixedPoint {
  static constexpr bool kIsCostly = true;  // It moves few bytes, so it needs more loads in flight.
  Real per_step;

  CUMATRIX_HOST_DEVICE void operator()(Integer& y, Real x) const {
    constexpr Real kLeast = kLowest<Integer>, kMost = kHighest<Integer>;
    const Real sign = x > 0 ? 1 : x < 0 ? -1 : 0;
    const Real steps = per_step == 0 || x != x ? sign : std::rint(x * per_step);
    y = static_cast<Integer>(steps < kLeast ? kLeast : steps > kMost ? kMost : steps);
  }
};

template <class Integer, class Real>
struct FromFixedPoint {
  static constexpr bool kIsCostly = true;
  Real step;

  CUMATRIX_HOST_DEVICE void operator()(Real& y, Integer x) const { y = step * x; }
};

}  // namespace kaldi::internal::op
