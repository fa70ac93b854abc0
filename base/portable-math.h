// Elementary functions that give the same bits on every CPU and GPU. They use only IEEE operations
// and explicit fused multiply-adds, and have no branches, so the CPU vectorises them. The
// polynomials are minimax fits. Random streams depend on every digit here.
#pragma once

#include "base/host-device.h"
#include "base/kaldi-types.h"

namespace kaldi::portable {

template <class Real>
constexpr bool kIsFloat = std::is_same_v<Real, float>;
template <class Real>
using Bits = std::conditional_t<kIsFloat<Real>, uint32, uint64>;
template <class Real>
constexpr int kFractionBits = kIsFloat<Real> ? 23 : 52;
template <class Real>
constexpr Bits<Real> kBitsOfOne = Bits<Real>{kIsFloat<Real> ? 127 : 1023} << kFractionBits<Real>;

// As constants, since GPU code cannot call numeric_limits.
template <class Real>
constexpr Real kInfinity = std::numeric_limits<Real>::infinity();
template <class Real>
constexpr Real kNan = std::numeric_limits<Real>::quiet_NaN();
template <class Real>
constexpr Real kSmallestNormal = std::numeric_limits<Real>::min();

// ln 2 as the sum of two numbers, for twice the precision.
template <class Real>
constexpr Real kLn2High = static_cast<Real>(0.6931471805599453);
template <class Real>
constexpr Real kLn2Low = static_cast<Real>(kIsFloat<Real> ? -1.9046542e-9 : 2.3190468138462996e-17);

template <class To, class From>
CUMATRIX_HOST_DEVICE To BitCast(From from) {
  static_assert(sizeof(To) == sizeof(From));
  To to;
  memcpy(&to, &from, sizeof to);
  return to;
}

CUMATRIX_HOST_DEVICE float Fma(float a, float b, float c) { return ::fmaf(a, b, c); }
CUMATRIX_HOST_DEVICE double Fma(double a, double b, double c) { return ::fma(a, b, c); }

/// x, in a form that a compiler cannot fuse with the arithmetic on its other side.
template <class Real>
CUMATRIX_HOST_DEVICE Real Unfused(Real x) {
#ifdef __CUDA_ARCH__
  // A product with 1 would not do: the assembler drops it.
  if constexpr (kIsFloat<Real>) {
    return __fadd_rn(x, -0.0F);
  } else {
    return __dadd_rn(x, -0.0);
  }
#else
  const volatile Real stored = x;
  return stored;
#endif
}

/// c0 + c1 x + c2 x^2 + ...
template <class Real, class... Rest>
CUMATRIX_HOST_DEVICE Real Polynomial([[maybe_unused]] Real x, Real c0, Rest... rest) {
  if constexpr (sizeof...(rest) == 0) {
    return c0;
  } else {
    return Fma(Polynomial(x, rest...), x, c0);
  }
}

#ifdef __CUDACC__
__device__ __forceinline__ float RoughReciprocalOfSqrt(float x) {
  float reciprocal;
  asm("rsqrt.approx.ftz.f32 %0, %1;" : "=f"(reciprocal) : "f"(x));
  return reciprocal;
}

__device__ __forceinline__ float SqrtFromReciprocal(float x, float reciprocal) {
  const float root = x * reciprocal;
  return Fma(Fma(-root, root, x), 0.5F * reciprocal, root);
}
#endif

/// The correctly rounded square root of a finite x >= 2^-100.
CUMATRIX_HOST_DEVICE float SqrtOfPositive(float x) {
#ifdef __CUDA_ARCH__
  // sqrtf() would add a branch for the inputs that are excluded here.
  return SqrtFromReciprocal(x, RoughReciprocalOfSqrt(x));
#else
  return ::sqrtf(x);
#endif
}
CUMATRIX_HOST_DEVICE double SqrtOfPositive(double x) { return ::sqrt(x); }

/// The correctly rounded 1 / x, for x from 2^-100 to 2^100.
CUMATRIX_HOST_DEVICE float ReciprocalOfModest(float x) {
#ifdef __CUDA_ARCH__
  float estimate;
  asm("rcp.approx.ftz.f32 %0, %1;" : "=f"(estimate) : "f"(x));
  return Fma(estimate, Fma(-x, estimate, 1.0F), estimate);
#else
  return 1 / x;
#endif
}
CUMATRIX_HOST_DEVICE double ReciprocalOfModest(double x) { return 1 / x; }

/// Beyond it, e^x is 0 or infinite.
template <class Real>
constexpr Real kExpLimit = kIsFloat<Real> ? 105 : 746;

/// Adding it rounds a number to an integer, which is then in the low bits.
template <class Real>
constexpr auto kRounder = static_cast<Real>(Bits<Real>{3} << (kFractionBits<Real> - 1));

/// x = n ln 2 + r, with e^r = 1 + r * slope. The integer n is in the low bits of `whole`.
template <class Real>
struct ReducedExponent {
  Bits<Real> whole;
  Real r, slope;
};

template <class Real>
CUMATRIX_HOST_DEVICE ReducedExponent<Real> ReduceExponent(Real x) {
  const Real rounded = Fma(x, static_cast<Real>(1.4426950408889634), kRounder<Real>);
  const Real n = rounded - kRounder<Real>;
  const Real r = Fma(n, -kLn2Low<Real>, Fma(n, -kLn2High<Real>, x));
  Real slope;
  if constexpr (kIsFloat<Real>) {
    slope = Polynomial(r, 1.0F, 0.5F, 0.16666576F, 0.041666374F, 0.008363235F, 0.0013941218F);
  } else {
    slope = Polynomial(r, 1.0, 0.5000000000000001, 0.16666666666666674, 0.04166666666662382,
                       0.008333333333322127, 0.0013888888917368768, 0.0001984126988683845,
                       2.48015210556431e-05, 2.7557242057358783e-06, 2.762020251217451e-07,
                       2.5110154987566163e-08);
  }
  return {BitCast<Bits<Real>>(rounded), r, slope};
}

/// 2^n, for the n in the low bits of `whole`. The shift drops the rest.
template <class Real>
CUMATRIX_HOST_DEVICE Real PowerOfTwo(Bits<Real> whole) {
  return BitCast<Real>((whole << kFractionBits<Real>)+kBitsOfOne<Real>);
}

/// 2^x, within 3 units in the last place, for x from -120 to 120.
template <class Real>
CUMATRIX_HOST_DEVICE Real Exp2OfModest(Real x) {
  const Real rounded = x + kRounder<Real>;
  const Real r = x - (rounded - kRounder<Real>);
  Real power;
  if constexpr (kIsFloat<Real>) {
    power = Polynomial(r, 1.0F, 0.693146978F, 0.240222421F, 0.0555073381F, 0.00967151393F,
                       0.00132647084F);
  } else {
    power = Polynomial(r, 1.0, 0.6931471805599492, 0.240226506959091, 0.05550410866448176,
                       0.009618129107983157, 0.0013333558225809045, 0.00015403529994254832,
                       1.5252659423228015e-05, 1.3215653580480713e-06, 1.0208323763886487e-07,
                       7.038183143196051e-09);
  }
  return BitCast<Real>(BitCast<Bits<Real>>(power) +
                       (BitCast<Bits<Real>>(rounded) << kFractionBits<Real>));
}

/// e^x, within 2 units in the last place, for NaN and every x up to kExpLimit.
template <class Real>
CUMATRIX_HOST_DEVICE Real ExpUpToLimit(Real x) {
  const ReducedExponent<Real> e = ReduceExponent(x < -kExpLimit<Real> ? -kExpLimit<Real> : x);
  // 2^n as two factors, since it alone may overflow or be denormal.
  const Bits<Real> half = e.whole >> 1;
  return Fma(e.slope, e.r, Real{1}) * PowerOfTwo<Real>(half) * PowerOfTwo<Real>(e.whole - half);
}

/// e^-|x|, with the bits of ExpUpToLimit and fewer instructions.
template <class Real>
CUMATRIX_HOST_DEVICE Real Decay(Real x) {
  const Real size = std::abs(x) > kExpLimit<Real> ? kExpLimit<Real> : std::abs(x);
  const ReducedExponent<Real> e = ReduceExponent(-size);
  // 2^n alone may be denormal, but 2^(n + 64) is not.
  return Fma(e.slope, e.r, Real{1}) * PowerOfTwo<Real>(e.whole + 64) * static_cast<Real>(0x1p-64);
}

template <class Real>
CUMATRIX_HOST_DEVICE Real Exp(Real x) {
  return ExpUpToLimit(x > kExpLimit<Real> ? kExpLimit<Real> : x);
}

/// ln x, within 2 units in the last place, for finite x > 0 that is not denormal.
CUMATRIX_HOST_DEVICE float LogOfPositive(float x) {
  // x = 2^e (1 + f), with 1 + f between sqrt(1/2) and sqrt(2).
  const auto bits = BitCast<uint32>(x);
  const uint32 exponent_field = (bits - 0x3f3504f3U) & 0xff800000U;
  const float f = BitCast<float>(bits - exponent_field) - 1.0F;
  const float log_fraction = Fma(Polynomial(f, -0.49999985F, 0.3333389F, -0.25002494F, 0.19964965F,
                                            -0.16553596F, 0.14870645F, -0.14413822F, 0.090015866F) *
                                     f,
                                 f, f);
  return Fma(static_cast<float>(static_cast<int32>(exponent_field)), kLn2High<float> * 0x1p-23F,
             log_fraction);
}

CUMATRIX_HOST_DEVICE double LogOfPositive(double x) {
  // As above, with ln(1 + f) = 2 atanh(s) for s = f / (2 + f), where 2 s = f - s f.
  const auto bits = BitCast<uint64>(x);
  const uint64 biased_exponent = (bits + (kBitsOfOne<double> - 0x3fe6a09e667f3bcdU)) >> 52;
  const double f = BitCast<double>(bits - (biased_exponent << 52) + kBitsOfOne<double>) - 1.0;
  const double e = BitCast<double>(biased_exponent | BitCast<uint64>(0x1p52)) - (0x1p52 + 1023);
  const double s = f / (2.0 + f);
  const double s2 = s * s;
  const double series =
      Polynomial(s2, 0.666666666666667, 0.39999999999897884, 0.2857142862665215, 0.2222221103167144,
                 0.18182896211173213, 0.15331497695876503, 0.1461909741109031);
  return Fma(e, kLn2High<double>, Fma(s, Fma(s2, series, -f), f));
}

template <class Real>
CUMATRIX_HOST_DEVICE Real Log(Real x) {
  const bool is_denormal = x < kSmallestNormal<Real>;
  const Real log = LogOfPositive(is_denormal ? x * static_cast<Real>(0x1p64) : x) -
                   (is_denormal ? 64 * kLn2High<Real> : 0);
  const Real of_positive = x < kInfinity<Real> ? log : x;
  return x == 0 ? -kInfinity<Real> : (x < 0 ? kNan<Real> : of_positive);
}

template <class Real>
struct SineAndCosine {
  Real sine, cosine;
};

/// Of the angle x pi / 2, for x in [-1, 1]. The absolute error is under 2 epsilon.
CUMATRIX_HOST_DEVICE SineAndCosine<float> SinCosOfQuarterTurns(float x) {
  const float x2 = x * x;
  return {x * Polynomial(x2, 1.5707964F, -0.6459638F, 0.07968993F, -0.0046741576F, 0.00015167853F),
          Polynomial(x2, 1.0F, -1.233699F, 0.2536537F, -0.020814735F, 0.0008600648F)};
}

CUMATRIX_HOST_DEVICE SineAndCosine<double> SinCosOfQuarterTurns(double x) {
  const double x2 = x * x;
  return {x * Polynomial(x2, 1.5707963267948966, -0.6459640975062462, 0.07969262624616565,
                         -0.004681754135304276, 0.0001604411847131723, -3.598843020639408e-06,
                         5.6921364484416125e-08, -6.68441808362195e-10, 5.873007036557295e-12),
          Polynomial(x2, 1.0, -1.2337005501361697, 0.253669507901046, -0.02086348076331071,
                     0.0009192602745010964, -2.520204104226668e-05, 4.7108463396650316e-07,
                     -6.383232890312144e-09, 6.357462894022896e-11)};
}

/// 1 / (1 + e^-x), with no overflow on the way.
template <class Real>
CUMATRIX_HOST_DEVICE Real Sigmoid(Real x) {
  const Real decay = Decay(x);
  return (x < 0 ? decay : Real{1}) * ReciprocalOfModest(1 + decay);
}

/// -m / (2 + m) for m = e^(-2 |x|) - 1, which is found without cancellation.
template <class Real>
CUMATRIX_HOST_DEVICE Real Tanh(Real x) {
  constexpr Real kSaturated = 20;
  const Real size = std::abs(x) > kSaturated ? kSaturated : std::abs(x);
  const ReducedExponent<Real> e = ReduceExponent(-2 * size);
  const Real scale = PowerOfTwo<Real>(e.whole);
  const Real m = Fma(scale, e.slope * e.r, scale - 1);
  return std::copysign(m * ReciprocalOfModest(2 + m), x);
}

/// ln(1 + e^x), with no overflow on the way.
template <class Real>
CUMATRIX_HOST_DEVICE Real SoftPlus(Real x) {
  const Real decay = Decay(x);
  const Real sum = 1 + decay;
  const Real lost_in_sum = decay - (sum - 1);
  return (x < 0 ? 0 : x) + Fma(lost_in_sum, ReciprocalOfModest(sum), LogOfPositive(sum));
}

}  // namespace kaldi::portable
