// The maths of each Function, for every device. The sign and the payload of a NaN differ between
// devices, so no result but another NaN depends on them.
#pragma once

#include "cudamatrix/expr/ops/function.h"
#include "kernels/functions/error-function.h"
#include "kernels/functions/rounding.h"
#include "kernels/functions/trigonometry.h"
#include "kernels/ops/draws.h"
#include "kernels/random/rules.h"

namespace kaldi::internal::fusion {

/// Whether the function has a branch for rare arguments, which IsModest() rules out.
template <Function kWhich>
constexpr bool kHasRareCase = (kWhich >= Function::kSin && kWhich <= Function::kTan) ||
                              (kWhich >= Function::kFloorDivide && kWhich <= Function::kFmod);

template <Function kWhich, class Real>
CUMATRIX_HOST_DEVICE bool IsModest(Real x, Real y) {
  return kWhich < Function::kAdd ? portable::IsModestAngle(x) : portable::IsModestQuotient(x, y);
}

// IEEE 754's minimum and maximum: NaN if either value is, and with -0 below 0.
template <class Real>
CUMATRIX_HOST_DEVICE Real Smaller(Real x, Real y) {
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 800
  if constexpr (portable::kIsFloat<Real>) {
    asm("min.NaN.f32 %0, %0, %1;" : "+f"(x) : "f"(y));
    return x;
  }
#endif
  using Bits = portable::Bits<Real>;
  // At a tie or a NaN, one of these is x and the other y.
  const Real first = x < y ? x : y, second = y < x ? y : x;
  return portable::BitCast<Real>(portable::BitCast<Bits>(first) | portable::BitCast<Bits>(second));
}
template <class Real>
CUMATRIX_HOST_DEVICE Real Larger(Real x, Real y) {
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 800
  if constexpr (portable::kIsFloat<Real>) {
    asm("max.NaN.f32 %0, %0, %1;" : "+f"(x) : "f"(y));
    return x;
  }
#endif
  return -Smaller(-x, -y);
}

/// It is NaN unless y is of a size that a GPU's DividedWith() can take.
template <class Real>
CUMATRIX_HOST_DEVICE Real QuickReciprocal(Real y) {
  constexpr Real kMost = portable::InPrecision<Real>(0x1p32F, 0x1p400);
  const Real reciprocal = portable::ReciprocalOfModest(y);
  return ((std::abs(y) >= 1 / kMost) & (std::abs(y) <= kMost)) ? reciprocal : portable::kNan<Real>;
}

template <class Real>
CUMATRIX_HOST_DEVICE Real Truth(bool holds) {
  return holds ? Real{1} : Real{0};
}

template <class Real>
CUMATRIX_HOST_DEVICE Real LogAddExp(Real x, Real y) {
  return Larger(x, y) + portable::SoftPlus(x == y ? Real{0} : -std::abs(x - y));
}

template <class Real>
CUMATRIX_HOST_DEVICE Real ScaledNormal(Real normal, Real mean, Real stddev) {
  const bool is_valid =
      IsIn<Real>(Domain::kFinite, mean) && IsIn<Real>(Domain::kNotNegative, stddev);
  op::DrawScaledNormal<Real>{mean, stddev}(normal, normal);
  return is_valid ? normal : portable::kNan<Real>;
}

template <class Real>
CUMATRIX_HOST_DEVICE Real StretchedUniform(Real uniform, Real low, Real high) {
  op::DrawStretchedUniform<Real> stretch{low, high - low, portable::NextAfter(low, high),
                                         portable::NextAfter(high, low)};
  stretch(uniform, uniform);
  // With no number between the bounds, `first` is above `last`.
  const Real spare = low < high ? stretch.last - stretch.first : Real{-1};
  const Real finite = stretch.width < portable::kInfinity<Real> ? uniform : portable::kNan<Real>;
  return spare >= 0 ? finite : portable::kNan<Real>;
}

/// The gap from |x| up to the next number of a shorter type, whose gap at 1 is `epsilon`.
template <class Real>
CUMATRIX_HOST_DEVICE Real Spacing(Real x, Real epsilon, Real least_gap) {
  using Bits = portable::Bits<Real>;
  const Bits exponent =
      portable::BitCast<Bits>(x) & portable::BitCast<Bits>(portable::kInfinity<Real>);
  const Real gap = portable::BitCast<Real>(exponent) * epsilon;
  return gap > least_gap && gap < portable::kInfinity<Real> ? gap : least_gap;
}

/// One of the two multiples of `gap` around x, such that the mean is x.
template <class Real>
CUMATRIX_HOST_DEVICE Real RoundAtRandom(Real x, Real gap, Real uniform) {
  const Real steps = std::abs(x) / gap, below = std::floor(steps);
  return std::copysign((below + Truth<Real>(uniform < steps - below)) * gap, x);
}

/// Arguments beyond the function's own are ignored.
template <Function kWhich, bool kIsModest = false, class Real>
CUMATRIX_HOST_DEVICE Real Apply(Real x, [[maybe_unused]] Real y = 0, [[maybe_unused]] Real z = 0) {
  using enum Function;
  if constexpr (kWhich == kCopy) return x;
  if constexpr (kWhich == kNegative) return -x;
  if constexpr (kWhich == kAbs) return std::abs(x);
  if constexpr (kWhich == kSign) return x > 0 ? Real{1} : (x < 0 ? Real{-1} : std::abs(x));
  if constexpr (kWhich == kSqrt) return std::sqrt(x);
  if constexpr (kWhich == kCbrt) return portable::Cbrt(x);
  if constexpr (kWhich == kExp) return portable::Exp(x);
  if constexpr (kWhich == kExp2) return portable::Exp2(x);
  if constexpr (kWhich == kExpm1) return portable::Expm1(x);
  if constexpr (kWhich == kLog) return portable::Log(x);
  if constexpr (kWhich == kLog2) return portable::Log2(x);
  if constexpr (kWhich == kLog10) return portable::Log10(x);
  if constexpr (kWhich == kLog1p) return portable::Log1p(x);
  if constexpr (kWhich == kSin) return portable::SinCos<kIsModest>(x).sine;
  if constexpr (kWhich == kCos) return portable::SinCos<kIsModest>(x).cosine;
  if constexpr (kWhich == kTan) {
    const auto [sine, cosine] = portable::SinCos<kIsModest>(x);
    return sine / cosine;
  }
  if constexpr (kWhich == kArcSin) return portable::Asin(x);
  if constexpr (kWhich == kArcCos) return portable::Acos(x);
  if constexpr (kWhich == kSinh) return portable::Sinh(x);
  if constexpr (kWhich == kCosh) return portable::Cosh(x);
  if constexpr (kWhich == kTanh) return portable::Tanh(x);
  if constexpr (kWhich == kArcSinh) return portable::Asinh(x);
  if constexpr (kWhich == kArcCosh) return portable::Acosh(x);
  if constexpr (kWhich == kArcTanh) return portable::Atanh(x);
  if constexpr (kWhich == kErf) return portable::Erf(x);
  if constexpr (kWhich == kErfc) return portable::Erfc(x);
  if constexpr (kWhich == kSigmoid) return portable::Sigmoid(x);
  if constexpr (kWhich == kSoftPlus) return portable::SoftPlus(x);
  if constexpr (kWhich == kFloor) return std::floor(x);
  if constexpr (kWhich == kCeil) return -std::floor(-x);
  if constexpr (kWhich == kRint) return std::rint(x);
  if constexpr (kWhich == kTrunc) return portable::Trunc(x);

  if constexpr (kWhich == kAdd) return x + y;
  if constexpr (kWhich == kSubtract) return x - y;
  if constexpr (kWhich == kMultiply) return x * y;
  if constexpr (kWhich == kDivide) return x / y;
  if constexpr (kWhich == kFloorDivide) return portable::DivideFlooring<kIsModest>(x, y).quotient;
  if constexpr (kWhich == kMod) return portable::DivideFlooring<kIsModest>(x, y).remainder;
  if constexpr (kWhich == kFmod) return portable::Fmod<kIsModest>(x, y);
  if constexpr (kWhich == kPower) return portable::Power(x, y);
  if constexpr (kWhich == kArcTan2) return portable::Atan2(x, y);
  if constexpr (kWhich == kHypot) return portable::Hypot(x, y);
  if constexpr (kWhich == kLogAddExp) return LogAddExp(x, y);
  if constexpr (kWhich == kMinimum) return Smaller(x, y);
  if constexpr (kWhich == kMaximum) return Larger(x, y);
  if constexpr (kWhich == kCopySign) return std::copysign(x, y == y ? y : Real{1});
  if constexpr (kWhich == kNextAfter) return portable::NextAfter(x, y);
  if constexpr (kWhich == kLess) return Truth<Real>(x < y);
  if constexpr (kWhich == kLessOrEqual) return Truth<Real>(x <= y);
  if constexpr (kWhich == kGreater) return Truth<Real>(x > y);
  if constexpr (kWhich == kGreaterOrEqual) return Truth<Real>(x >= y);
  if constexpr (kWhich == kEqual) return Truth<Real>(x == y);
  if constexpr (kWhich == kNotEqual) return Truth<Real>(x != y);
  if constexpr (kWhich == kAnd) return Truth<Real>((x != 0) & (y != 0));
  if constexpr (kWhich == kOr) return Truth<Real>((x != 0) | (y != 0));

  if constexpr (kWhich == kWhere) return x != 0 ? y : z;
  if constexpr (kWhich == kScaledNormal) return ScaledNormal(x, y, z);
  if constexpr (kWhich == kStretchedUniform) return StretchedUniform(x, y, z);
  if constexpr (kWhich == kSpacing) return Spacing(x, y, z);
  if constexpr (kWhich == kRoundAtRandom) return RoundAtRandom(x, y, z);
}

}  // namespace kaldi::internal::fusion
