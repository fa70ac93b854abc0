// The reducers of lines: Start(), Add(total, value, its index), Merge(total, total) and
// Result(total). All of them skip NaN.
#pragma once

#include "base/portable-math.h"
#include "kernels/ops/reductions.h"

namespace kaldi::internal::assign {

using portable::kInfinity;

template <class T>
struct Minimum : op::Min<T> {
  using Value = T;
  CUMATRIX_HOST_DEVICE static T Add(T total, T x, int32 /*index*/) {
    return op::Min<T>::Add(total, x);
  }
  CUMATRIX_HOST_DEVICE static T Result(T total) { return total; }
};

/// The lowest index of the minimum, or -1 if nothing is below infinity.
template <class Real>
struct ArgMinimum : op::ArgMax<Real> {
  using Value = Real;
  using Total = typename op::ArgMax<Real>::Total;
  CUMATRIX_HOST_DEVICE static Total Add(Total total, Real x, int32 index) {
    return op::ArgMax<Real>::Add(total, -x, {0, index});
  }
  CUMATRIX_HOST_DEVICE static int32 Result(Total total) { return total.col; }
};

/// -T log sum exp(-x / T), in one pass with one exponential for each value.
template <class Real>
struct SoftMinimum {
  using Value = Real;
  struct Total {
    Real least, sum;  ///< The sum is of exp((least - x) / T).
  };
  Real temperature, coldness;  ///< T and log2(e) / T.

  /// T is at least the smallest normal number.
  static SoftMinimum At(Real t) { return {t, static_cast<Real>(1.4426950408889634) / t}; }

  CUMATRIX_HOST_DEVICE static Total Start() { return {kInfinity<Real>, 0}; }
  CUMATRIX_HOST_DEVICE Total Add(Total total, Real x, int32 /*index*/) const {
    return Merge(total, {x, 1});
  }
  CUMATRIX_HOST_DEVICE Total Merge(Total a, Total b) const {
    const bool is_less = b.least < a.least;
    return {
        is_less ? b.least : a.least,
        portable::Fma(is_less ? a.sum : b.sum, Decay(a.least - b.least), is_less ? b.sum : a.sum)};
  }
  CUMATRIX_HOST_DEVICE Real Result(Total total) const {
    return total.least - temperature * portable::LogOfPositive(total.sum > 1 ? total.sum : Real{1});
  }

  /// exp(-|gap| / T). It stops falling where a sum of 1 or more cannot tell, which spares the cases
  /// of underflow, and of the NaN that two infinities make.
  CUMATRIX_HOST_DEVICE Real Decay(Real gap) const {
    constexpr Real kNegligible = portable::kIsFloat<Real> ? -60 : -90;
    const Real x = -std::abs(gap) * coldness;
    return portable::Exp2OfModest(x > kNegligible ? x : kNegligible);
  }
};

}  // namespace kaldi::internal::assign
