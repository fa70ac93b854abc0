// Trigonometry in radians, built as the functions of base/portable-math.h are.
#pragma once

#include "base/integer-math.h"
#include "kernels/functions/exponentials.h"

namespace kaldi::portable {

// pi / 2 as the sum of three numbers.
template <class Real>
constexpr Real kQuarterTurn = static_cast<Real>(1.5707963267948966);
template <class Real>
constexpr Real kQuarterTurnLow = InPrecision<Real>(-4.371139e-8F, 6.123233995736766e-17);
template <class Real>
constexpr Real kQuarterTurnLowest = InPrecision<Real>(-1.7151245e-15F, -1.4973849048591698e-33);

/// A whole number of quarter turns, of which two bits matter, and at most an eighth of a turn more.
template <class Real>
struct ReducedAngle {
  Bits<Real> quarters;
  Real rest;
};

/// It is true of NaN.
template <class Real>
CUMATRIX_HOST_DEVICE bool IsModestAngle(Real x) {
  return !(std::abs(x) > InPrecision<Real>(3e4F, 1e9));
}

/// Payne and Hanek (1983): of x * 2 / pi, only the bits near the point matter. x is from 2^14 on.
CUMATRIX_SELDOM_CALLED ReducedAngle<double> ReduceVastAngle(double x) {
  if (x == kInfinity<double>) return {0, kNan<double>};
  static constexpr uint64 kTwoOverPi[] = {
      0x0000000000000000, 0xa2f9836e4e441529, 0xfc2757d1f534ddc0, 0xdb6295993c439041,
      0xfe5163abdebbc561, 0xb7246e3a424dd2e0, 0x06492eea09d1921c, 0xfe1deb1cb129a73e,
      0xe88235f52ebb4484, 0xe99c7026b45f7e41, 0x3991d639835339f4, 0x9c845f8bbdf9283b,
      0x1ff897ffde05980f, 0xef2f118b5a0a6d1f, 0x6d367ecf27cb09b7, 0x4f463f669e5fea2d,
      0x7527bac7ebe5f17b, 0x3d0739f78a5292ea, 0x6bfb5fb11f8d5d08, 0x56033046fc7b6bab};
  const auto bits = BitCast<uint64>(x);
  const uint64 digits = (bits & ((uint64{1} << 52) - 1)) | uint64{1} << 52;
  const auto first_bit = static_cast<uint32>((bits >> 52) + 64 - 2 - 1075);
  const auto window = [first_bit](uint32 word) {
    const uint64* at = kTwoOverPi + first_bit / 64 + word;
    return at[0] << first_bit % 64 | at[1] >> 1 >> (63 - first_bit % 64);
  };
  // The part of a turn, in 128 bits.
  const uint64 carried = internal::HighHalfOfProduct(digits, window(2));
  uint64 low = digits * window(1) + carried;
  uint64 high =
      digits * window(0) + internal::HighHalfOfProduct(digits, window(1)) + (low < carried ? 1 : 0);
  const uint64 quarters = (high + (uint64{1} << 61)) >> 62;
  high -= quarters << 62;
  const bool is_short = high >> 63 != 0;
  high = is_short ? ~high : high;
  low = is_short ? ~low : low;
  Wide<double> part =
      WideSum(static_cast<double>(high >> 9), static_cast<double>(high << 55 | low >> 9) * 0x1p-64);
  Wide<double> rest = WideProduct(part, kQuarterTurn<double>, kQuarterTurnLow<double>);
  return {quarters, (rest.high + rest.low) * (is_short ? -0x1p-53 : 0x1p-53)};
}

/// Of |x|. With kIsModest there is no branch, and the caller has checked IsModestAngle().
template <bool kIsModest, class Real>
CUMATRIX_HOST_DEVICE ReducedAngle<Real> ReduceAngle(Real x) {
  const Real size = std::abs(x);
  if constexpr (!kIsModest) {
    if (!IsModestAngle(x)) {
      const ReducedAngle<double> angle = ReduceVastAngle(size);
      return {static_cast<Bits<Real>>(angle.quarters), static_cast<Real>(angle.rest)};
    }
  }
  const Real rounded = Fma(size, static_cast<Real>(0.6366197723675814), kRounder<Real>);
  const Real n = rounded - kRounder<Real>;
  const Real rest = Fma(n, -kQuarterTurnLow<Real>, Fma(n, -kQuarterTurn<Real>, size));
  return {BitCast<Bits<Real>>(rounded), Fma(n, -kQuarterTurnLowest<Real>, rest)};
}

template <bool kIsModest, class Real>
CUMATRIX_HOST_DEVICE SineAndCosine<Real> SinCos(Real x) {
  ReducedAngle<Real> angle = ReduceAngle<kIsModest>(x);
  const Real r = angle.rest, r2 = r * r;
  Real sine, cosine;
  if constexpr (kIsFloat<Real>) {
    sine = Polynomial(r2, -0.16666654F, 0.0083321035F, -0.00019507195F);
    cosine = Polynomial(r2, 1.0F, -0.5F, 0.041666646F, -0.0013887297F, 2.4429752e-05F);
  } else {
    sine = Polynomial(r2, -0.16666666666666632, 0.00833333333332249, -0.000198412698298569,
                      2.7557313706331302e-06, -2.505076008173045e-08, 1.589689701808304e-10);
    cosine = Polynomial(r2, 1.0, -0.5, 0.041666666666666595, -0.0013888888888873457,
                        2.4801587289115223e-05, -2.755731425694408e-07, 2.0875711426207602e-09,
                        -1.135908082959446e-11);
  }
  sine = Fma(r * r2, sine, r);
  // The sign of x, and that of the half turn, are applied to the bits.
  constexpr int kTop = 8 * sizeof(Real) - 1;
  const auto signed_by = [](Real value, Bits<Real> top_bit) {
    return BitCast<Real>(BitCast<Bits<Real>>(value) ^ (top_bit >> kTop << kTop));
  };
  const bool is_odd = (angle.quarters & 1) != 0;
  return {signed_by(is_odd ? cosine : sine, angle.quarters << (kTop - 1) ^ BitCast<Bits<Real>>(x)),
          signed_by(is_odd ? sine : cosine, (angle.quarters + 1) << (kTop - 1))};
}

/// The angle of the point (x, y), with the special cases of C's atan2().
template <class Real>
CUMATRIX_HOST_DEVICE Real Atan2(Real y, Real x) {
  const Real across = std::abs(x), up = std::abs(y);
  const bool is_steep = up > across;
  const Real ratio = (is_steep ? across : up) / (is_steep ? up : across);
  const Real t = up == across ? (up == 0 ? Real{0} : Real{1}) : ratio, t2 = t * t;
  Real series;
  if constexpr (kIsFloat<Real>) {
    series = Polynomial(t2, -0.33333167F, 0.19994144F, -0.14214246F, 0.10679032F, -0.07580689F,
                        0.043554086F, -0.016581144F, 0.0029745032F);
  } else {
    series = Polynomial(t2, -0.33333333333333093, 0.1999999999995543, -0.14285714282800754,
                        0.11111111013584561, -0.09090907117798996, 0.07692281167286508,
                        -0.06666414822800233, 0.05880591441806173, -0.05253800333006806,
                        0.04723274878068663, -0.042216676398436355, 0.036692473183520244,
                        -0.029983853204047152, 0.02208299019214725, -0.01399291031478004,
                        0.007261862199857969, -0.0029185608713311745, 0.0008432052844959589,
                        -0.0001547358748125967, 1.3483091219677012e-05);
  }
  const Real small = Fma(t * t2, series, t);
  const bool is_behind = std::copysign(Real{1}, x) < 0;
  const Real quarters = is_steep ? Real{1} : (is_behind ? Real{2} : Real{0});
  const Real offset = Fma(quarters, kQuarterTurnLow<Real>, is_steep != is_behind ? -small : small);
  return std::copysign(Fma(quarters, kQuarterTurn<Real>, offset), y);
}

/// asin |x| up to 1/2, and from there on half of acos |x|, which is asin sqrt((1 - |x|) / 2).
template <class Real>
CUMATRIX_HOST_DEVICE Real SmallArc(Real x) {
  const Real size = std::abs(x);
  const bool is_large = size > Real{0.5};
  const Real rest = Fma(size, Real{-0.5}, Real{0.5}), square = is_large ? rest : size * size;
  const Real sine = is_large ? SqrtOfPositive(rest + InPrecision<Real>(0x1p-100F, 0)) : size;
  Real series;
  if constexpr (kIsFloat<Real>) {
    series = Polynomial(square, 0.166666663F, 0.0750009454F, 0.0445994015F, 0.0311006627F,
                        0.0171492384F, 0.0336908472F);
  } else {
    series = Polynomial(square, 0.16666666666666669, 0.07499999999998433, 0.04464285714635543,
                        0.030381944138531247, 0.02237217294214989, 0.017352392720869973,
                        0.013971212973552933, 0.011479177415184906, 0.01032281435018578,
                        0.005457506718640358, 0.01740087944269402, -0.014851887071247204,
                        0.028757851367421566);
  }
  return Fma(sine * square, series, sine);
}

template <class Real>
CUMATRIX_HOST_DEVICE Real Asin(Real x) {
  const Real arc = SmallArc(x),
             of_large = kQuarterTurn<Real> + Fma(arc, Real{-2}, kQuarterTurnLow<Real>);
  return std::copysign(std::abs(x) > Real{0.5} ? of_large : arc, x);
}

template <class Real>
CUMATRIX_HOST_DEVICE Real Acos(Real x) {
  const Real arc = SmallArc(x);
  const Real of_small = kQuarterTurn<Real> + (kQuarterTurnLow<Real> - std::copysign(arc, x));
  const Real of_large =
      x > 0 ? (x == 1 ? Real{0} : arc) : kQuarterTurn<Real> + (kQuarterTurnLow<Real> - arc);
  return std::abs(x) > Real{0.5} ? 2 * of_large : of_small;
}

/// sqrt(x^2 + y^2), with no overflow or underflow on the way.
template <class Real>
CUMATRIX_HOST_DEVICE Real Hypot(Real x, Real y) {
  const Real a = std::abs(x), b = std::abs(y);
  constexpr Bits<Real> kOne = Bits<Real>{1} << kFractionBits<Real>,
                       kExponents = 2 * kBitsOfOne<Real> + kOne;
  const auto larger = BitCast<Bits<Real>>(a > b ? a : b);
  // A power of two near its reciprocal, which is never 0 or infinite.
  const auto scale = BitCast<Real>((~larger & (kExponents - 3 * kOne)) | kOne);
  const Real length = std::sqrt(Fma(a * scale, a * scale, (b * scale) * (b * scale))) / scale;
  return a == kInfinity<Real> || b == kInfinity<Real> ? kInfinity<Real> : length;
}

}  // namespace kaldi::portable
