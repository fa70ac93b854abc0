// x^power. Each kind of exponent has a function of its own, so a call chooses once for all its
// elements.
#pragma once

#include "kernels/functions/exponentials.h"

namespace kaldi::internal::op {

template <class Real>
struct FirstPower {
  CUMATRIX_HOST_DEVICE Real operator()(Real x) const { return x; }
};

template <class Real>
struct SecondPower {
  CUMATRIX_HOST_DEVICE Real operator()(Real x) const { return x * x; }
};

template <class Real>
struct ThirdPower {
  CUMATRIX_HOST_DEVICE Real operator()(Real x) const { return x * x * x; }
};

template <class Real>
struct InversePower {
  CUMATRIX_HOST_DEVICE Real operator()(Real x) const { return 1 / x; }
};

template <class Real>
struct HalfPower {
  CUMATRIX_HOST_DEVICE Real operator()(Real x) const { return std::sqrt(x); }
};

/// For a power that is not whole, and below kLimit in size. It then magnifies the error of a
/// logarithm so little that the extra digits of portable::Power are not needed.
template <class Real>
struct FractionalPower {
  static constexpr Real kLimit = 4;
  Real power;

  CUMATRIX_HOST_DEVICE Real operator()(Real x) const {
    constexpr Real kInfinity = portable::kInfinity<Real>;
    const Real of_zero = power > 0 ? 0 : kInfinity, of_infinity = power > 0 ? kInfinity : 0;
    const Real value = OfPositive(x);
    const Real of_finite = x > 0 ? value : (x == 0 ? of_zero : portable::kNan<Real>);
    return std::abs(x) == kInfinity ? of_infinity : of_finite;
  }

  /// With x = 2^e m and power * e = n + f, it is 2^n exp(f ln 2 + power ln m).
  CUMATRIX_HOST_DEVICE Real OfPositive(Real x) const {
    using namespace portable;
    constexpr int kShift = kFractionBits<Real>;
    constexpr auto kRootOfHalf =
        static_cast<Bits<Real>>(kIsFloat<Real> ? 0x3f3504f3U : 0x3fe6a09e667f3bcdU);
    constexpr Real kBias = std::numeric_limits<Real>::max_exponent - 1;
    const bool is_denormal = x < kSmallestNormal<Real>;
    const auto bits = BitCast<Bits<Real>>(is_denormal ? x * Real{0x1p64} : x);
    const Bits<Real> biased = (bits + (kBitsOfOne<Real> - kRootOfHalf)) >> kShift;
    const auto m = BitCast<Real>(bits - (biased << kShift) + kBitsOfOne<Real>);
    const Real e = BitCast<Real>(biased + BitCast<Bits<Real>>(kRounder<Real>)) -
                   (is_denormal ? kRounder<Real> + kBias + 64 : kRounder<Real> + kBias);

    const Real rounded = Fma(power, e, kRounder<Real>);
    const Real f = Fma(power, e, kRounder<Real> - rounded);
    ReducedExponent<Real> rest = ReduceExponent(Fma(power, LogOfPositive(m), f * kLn2High<Real>));

    // The power of two is two factors, since it alone may overflow or be denormal.
    constexpr int32 kMost = kIsFloat<Real> ? 250 : 2040;
    int32 n = static_cast<int32>(BitCast<Bits<Real>>(rounded) + rest.whole -
                                 2 * BitCast<Bits<Real>>(kRounder<Real>));
    n = n < -kMost ? -kMost : n;
    n = n > kMost ? kMost : n;
    return Fma(rest.slope, rest.r, Real{1}) * PowerOfTwo<Real>(n >> 1) *
           PowerOfTwo<Real>(n - (n >> 1));
  }
};

template <class Real>
struct AnyPower {
  Real power;
  CUMATRIX_HOST_DEVICE Real operator()(Real x) const { return portable::Power(x, power); }
};

/// Those that hold their exponent take a logarithm.
template <class Raise>
constexpr bool kIsCostlyPower = sizeof(Raise) > 1;

/// use(a function that raises to the power). Each is within a unit in the last place.
CUMATRIX_CALLS_ONE_DEVICE
template <class Real, class Use>
CUMATRIX_HOST_DEVICE auto WithClosestPower(Real power, const Use& use) {
  if (power == 2) return use(SecondPower<Real>{});
  if (power == 1) return use(FirstPower<Real>{});
  if (power == -1) return use(InversePower<Real>{});
  if (2 * power == 1) return use(HalfPower<Real>{});
  return use(AnyPower<Real>{power});
}

/// The same, with those that give up the last bit or two for speed.
CUMATRIX_CALLS_ONE_DEVICE
template <class Real, class Use>
CUMATRIX_HOST_DEVICE auto WithFastestPower(Real power, const Use& use) {
  if (power == 3) return use(ThirdPower<Real>{});
  if (std::abs(power) < FractionalPower<Real>::kLimit && std::floor(power) != power &&
      2 * power != 1)
    return use(FractionalPower<Real>{power});
  return WithClosestPower(power, use);
}

template <class Real>
CUMATRIX_HOST_DEVICE Real Power(Real x, Real power) {
  return WithClosestPower(power, [x](auto raise) { return raise(x); });
}

/// The exponent of the usual norm. As a constant, it leaves the code for all others out of a
/// kernel.
template <class Real>
struct Two {
  CUMATRIX_HOST_DEVICE operator Real() const { return 2; }  // NOLINT(google-explicit-constructor)
};

}  // namespace kaldi::internal::op
