// Powers, logarithms and hyperbolic functions, built as those of base/portable-math.h are.
#pragma once

#include "base/portable-math.h"

namespace kaldi::portable {

/// high + low, for nearly twice the digits of a Real.
template <class Real>
struct Wide {
  Real high, low;
};

/// Exact if a is 0, or at least as large as b.
template <class Real>
CUMATRIX_HOST_DEVICE Wide<Real> WideSum(Real a, Real b) {
  const Real sum = a + b;
  return {sum, b - (sum - a)};
}

template <class Real>
CUMATRIX_HOST_DEVICE Wide<Real> WideProduct(Real a, Real b_high, Real b_low = 0) {
  const Real product = a * b_high;
  return {product, Fma(a, b_low, Fma(a, b_high, -product))};
}

template <class Real>
CUMATRIX_HOST_DEVICE Wide<Real> WideProduct(Wide<Real> a, Real b_high, Real b_low = 0) {
  Wide<Real> product = WideProduct(a.high, b_high, b_low);
  return {product.high, Fma(a.low, b_high, product.low)};
}

template <class Real>
CUMATRIX_HOST_DEVICE constexpr Real InPrecision(float for_float, double for_double) {
  return kIsFloat<Real> ? static_cast<Real>(for_float) : static_cast<Real>(for_double);
}

/// ln x, for finite x > 0.
template <class Real>
CUMATRIX_HOST_DEVICE Wide<Real> WideLog(Real x) {
  // x = 2^e m, with m between sqrt(1/2) and sqrt(2).
  constexpr int kShift = kFractionBits<Real>;
  constexpr auto kRootOfHalf =
      static_cast<Bits<Real>>(kIsFloat<Real> ? 0x3f3504f3U : 0x3fe6a09e667f3bcdU);
  constexpr auto kUnitStep = static_cast<Real>(Bits<Real>{1} << kShift);
  const bool is_denormal = x < kSmallestNormal<Real>;
  const auto bits = BitCast<Bits<Real>>(is_denormal ? x * Real{0x1p64} : x);
  const Bits<Real> biased = (bits + (kBitsOfOne<Real> - kRootOfHalf)) >> kShift;
  const auto m = BitCast<Real>(bits - (biased << kShift) + kBitsOfOne<Real>);
  const Real e = BitCast<Real>(biased | BitCast<Bits<Real>>(kUnitStep)) - kUnitStep -
                 static_cast<Real>(kBitsOfOne<Real> >> kShift) - (is_denormal ? Real{64} : Real{0});

  // ln m = 2 s + 2/3 s^3 + ..., for s = (m - 1) / (m + 1).
  Wide<Real> divisor = WideSum(Real{1}, m);
  const Real reciprocal = ReciprocalOfModest(divisor.high), s = (m - 1) * reciprocal;
  const Real s_low = Fma(-s, divisor.low, Fma(-s, divisor.high, m - 1)) * reciprocal;
  Wide<Real> square = WideProduct(s, s), cube = WideProduct(square, s);
  Wide<Real> term = WideProduct(cube, static_cast<Real>(2.0 / 3),
                                InPrecision<Real>(-1.9868216e-8F, 3.700743415417188e-17));
  const Real s2 = square.high;
  Real series;
  if constexpr (kIsFloat<Real>) {
    series = Polynomial(s2, 0.40000153F, 0.28547078F, 0.23420148F);
  } else {
    series = Polynomial(s2, 0.39999999999999974, 0.2857142857144674, 0.2222222221719394,
                        0.18181818907611697, 0.15384554571614928, 0.13336398476029213,
                        0.11673294312615431, 0.12000875968870715);
  }
  const Real slope = Polynomial(s2, Real{2}, Real{2}, Real{2});
  const Real rest = Fma(cube.high * s2, series, Fma(s_low, slope, term.low));

  Wide<Real> whole = WideProduct(e, kLn2High<Real>, kLn2Low<Real>);
  Wide<Real> first = WideSum(whole.high, 2 * s), second = WideSum(first.high, term.high);
  return WideSum(second.high, whole.low + first.low + second.low + rest);
}

/// e^x, for any x. It is exact wherever the result can be.
template <class Real>
CUMATRIX_HOST_DEVICE Real ExpOfWide(Wide<Real> x) {
  const bool is_extreme = std::abs(x.high) > kExpLimit<Real>;
  const Real high = is_extreme ? std::copysign(kExpLimit<Real>, x.high) : x.high;
  const Real rounded = Fma(high, static_cast<Real>(1.4426950408889634), kRounder<Real>);
  const Real n = rounded - kRounder<Real>;
  const Real r = Fma(n, -kLn2High<Real>, high);
  const Real r_low = Fma(n, -kLn2Low<Real>, is_extreme ? Real{0} : x.low);
  Real curve = r * r;
  if constexpr (kIsFloat<Real>) {
    curve *=
        Polynomial(r, 0.5F, 0.16666664F, 0.041666456F, 0.008333886F, 0.001393576F, 0.00019578727F);
  } else {
    curve *= Polynomial(r, 0.5, 0.16666666666666682, 0.0416666666666665, 0.008333333333317643,
                        0.001388888888898541, 0.00019841269895142928, 2.480158711834014e-05,
                        2.7557235916485992e-06, 2.7557450035131797e-07, 2.511171708655483e-08,
                        2.086101052551362e-09);
  }
  Wide<Real> line = WideSum(Real{1}, r);
  const Real fraction = line.high + (Fma(r_low, line.high + curve, line.low) + curve);
  const auto whole = BitCast<Bits<Real>>(rounded), half = whole >> 1;
  return fraction * PowerOfTwo<Real>(half) * PowerOfTwo<Real>(whole - half);
}

/// `log` if x is finite and above 0, and otherwise what any logarithm of x is.
template <class Real>
CUMATRIX_HOST_DEVICE Real LogOrLimit(Real x, Real log) {
  const Real of_positive = x < kInfinity<Real> ? log : x;
  return x == 0 ? -kInfinity<Real> : (x < 0 ? kNan<Real> : of_positive);
}

/// With the special cases of C's pow().
template <class Real>
CUMATRIX_HOST_DEVICE Real Power(Real x, Real y) {
  const Real size = std::abs(x);
  Wide<Real> log = WideLog(size);
  log.high = LogOrLimit(size, log.high);
  const bool is_one = (y == 0) | ((size == 1) & (y == y));
  const Real power = is_one ? 1 : ExpOfWide(WideProduct(log, y));
  const bool is_whole = std::rint(y) == y, is_odd = is_whole & (2 * std::rint(y / 2) != y);
  const bool is_complex = (x < 0) & (size != kInfinity<Real>)&!is_whole;
  const Real real = is_complex ? kNan<Real> : (is_odd ? std::copysign(power, x) : power);
  return x == 1 ? 1 : real;
}

template <class Real>
CUMATRIX_HOST_DEVICE Real Exp2(Real x) {
  return ExpOfWide(WideProduct(x, kLn2High<Real>, kLn2Low<Real>));
}

template <class Real>
CUMATRIX_HOST_DEVICE Real Cbrt(Real x) {
  const Real size = std::abs(x);
  const Real root = ExpOfWide(WideProduct(WideLog(size), static_cast<Real>(1.0 / 3),
                                          InPrecision<Real>(-9.934108e-9F, 1.850371707708594e-17)));
  return size > 0 && size < kInfinity<Real> ? std::copysign(root, x) : x;
}

template <class Real>
CUMATRIX_HOST_DEVICE Real Log2(Real x) {
  Wide<Real> log = WideProduct(WideLog(x), static_cast<Real>(1.4426950408889634),
                               InPrecision<Real>(1.925963e-8F, 2.0355273740931033e-17));
  return LogOrLimit(x, log.high + log.low);
}

template <class Real>
CUMATRIX_HOST_DEVICE Real Log10(Real x) {
  Wide<Real> log = WideProduct(WideLog(x), static_cast<Real>(0.4342944819032518),
                               InPrecision<Real>(-1.010305e-8F, 1.098319650216765e-17));
  return LogOrLimit(x, log.high + log.low);
}

/// e^x - 1
template <class Real>
CUMATRIX_HOST_DEVICE Real Expm1(Real x) {
  constexpr Real kLeast = -40, kMost = kIsFloat<Real> ? 89 : 710;
  const Real floored = x < kLeast ? kLeast : x;
  ReducedExponent<Real> e = ReduceExponent(floored > kMost ? kMost : floored);
  // In quarters, since 2^n alone may overflow.
  const Real scale = PowerOfTwo<Real>(e.whole - 2);
  return std::abs(x) < Real{0x1p-60} ? x : 4 * Fma(scale, e.slope * e.r, scale - Real{0.25});
}

/// ln(1 + x)
template <class Real>
CUMATRIX_HOST_DEVICE Real Log1p(Real x) {
  const Real sum = 1 + x, lost_in_sum = x - (sum - 1);
  // What was lost is so small that a reciprocal from the exponent's bits will do. That is exact
  // at 1.
  const auto bits = BitCast<Bits<Real>>(sum);
  constexpr Bits<Real> kTwice = 2 * kBitsOfOne<Real>;
  const auto reciprocal = BitCast<Real>(kTwice - (bits < kTwice ? bits : kTwice));
  return LogOrLimit(sum, std::copysign(Fma(lost_in_sum, reciprocal, LogOfPositive(sum)), x));
}

/// e^x / 2, which is finite a little beyond where e^x is.
template <class Real>
CUMATRIX_HOST_DEVICE Real HalfOfExp(Real x) {
  ReducedExponent<Real> e = ReduceExponent(x > kExpLimit<Real> ? kExpLimit<Real> : x);
  const Bits<Real> half = e.whole >> 1;
  return Fma(e.slope, e.r, Real{1}) * PowerOfTwo<Real>(half - 1) * PowerOfTwo<Real>(e.whole - half);
}

template <class Real>
CUMATRIX_HOST_DEVICE Real Sinh(Real x) {
  const Real size = std::abs(x), m = Expm1(size);
  return std::copysign(size > 20 ? HalfOfExp(size) : (m + m / (m + 1)) / 2, x);
}

template <class Real>
CUMATRIX_HOST_DEVICE Real Cosh(Real x) {
  const Real half = HalfOfExp(std::abs(x));
  return half + Real{0.25} / half;
}

/// Beyond it, x^2 + 1 is x^2.
template <class Real>
constexpr Real kDwarfsOne = 0x1p30;

template <class Real>
CUMATRIX_HOST_DEVICE Real Asinh(Real x) {
  const Real size = std::abs(x), square = size * size;
  const bool is_vast = size > kDwarfsOne<Real>;
  const Real log = Log1p(is_vast ? size - 1 : size + square / (1 + std::sqrt(1 + square)));
  return std::copysign(log + (is_vast ? kLn2High<Real> : 0), x);
}

template <class Real>
CUMATRIX_HOST_DEVICE Real Acosh(Real x) {
  const Real above_one = x < 1 ? kNan<Real> : x - 1;
  const bool is_vast = x > kDwarfsOne<Real>;
  const Real root = std::sqrt(Fma(above_one, above_one, 2 * above_one));
  return Log1p(is_vast ? above_one : above_one + root) + (is_vast ? kLn2High<Real> : 0);
}

template <class Real>
CUMATRIX_HOST_DEVICE Real Atanh(Real x) {
  const Real size = std::abs(x);
  return std::copysign(Log1p(2 * size / (1 - size)) / 2, x);
}

}  // namespace kaldi::portable
