// Whole parts, remainders and neighbours, with the same bits on every device.
#pragma once

#include "base/portable-math.h"

namespace kaldi::portable {

template <class Real>
CUMATRIX_HOST_DEVICE Real Trunc(Real x) {
  return std::copysign(std::floor(std::abs(x)), x);
}

/// Whether x / y is small enough to be right to within 1, and y is finite. It is true of NaN.
template <class Real>
CUMATRIX_HOST_DEVICE bool IsModestQuotient(Real x, Real y) {
  constexpr auto kLimit = static_cast<Real>(Bits<Real>{1} << (kFractionBits<Real> - 1));
  const Real size = std::abs(x), step = std::abs(y);
  return !(size >= step * kLimit) & (step != kInfinity<Real>);
}

CUMATRIX_SELDOM_CALLED double FmodOfVast(double x, double y) { return ::fmod(x, y); }

/// C's fmod(), which is exact. With kIsModest there is no branch, and the caller has checked
/// IsModestQuotient().
template <bool kIsModest, class Real>
CUMATRIX_HOST_DEVICE Real Fmod(Real x, Real y) {
  if constexpr (!kIsModest) {
    if (!IsModestQuotient(x, y)) return static_cast<Real>(FmodOfVast(x, y));
  }
  const Real size = std::abs(x), step = std::abs(y);
  const Real rest = Fma(-std::floor(size / step), step, size);
  return std::copysign(rest < 0 ? rest + step : rest, x);
}

/// Python's x // y and x % y. The remainder has the sign of y.
template <class Real>
struct FlooredDivision {
  Real quotient, remainder;
};

template <bool kIsModest, class Real>
CUMATRIX_HOST_DEVICE FlooredDivision<Real> DivideFlooring(Real x, Real y) {
  const Real rest = Fmod<kIsModest>(x, y);
  const bool is_opposed = (rest != 0) & ((rest < 0) != (y < 0));
  const Real nearly_whole = (x - rest) / y - (is_opposed ? Real{1} : Real{0});
  const Real whole = -std::floor(Real{0.5} - nearly_whole);
  const Real quotient = std::floor(nearly_whole) == nearly_whole ? nearly_whole : whole;
  return {y == 0 ? x / y : std::copysign(quotient, x / y),
          std::copysign(is_opposed ? rest + y : rest, y)};
}

/// The next Real after x, in the direction of y.
template <class Real>
CUMATRIX_HOST_DEVICE Real NextAfter(Real x, Real y) {
  const auto bits = BitCast<Bits<Real>>(x);
  const Real beside_zero = std::copysign(BitCast<Real>(Bits<Real>{1}), y);
  const Real beside = (y > x) == (x > 0) ? BitCast<Real>(bits + 1) : BitCast<Real>(bits - 1);
  const Real next = x == 0 ? beside_zero : beside;
  return x < y || x > y ? next : (x == y ? y : kNan<Real>);
}

}  // namespace kaldi::portable
