// Scalar helpers for host code.
#pragma once

#include <algorithm>
#include <cfloat>
#include <cmath>
#include <limits>
#include <numeric>
#include <vector>

#include "base/kaldi-error.h"
#include "base/kaldi-types.h"
#include "base/scalar-rand.h"

#ifndef M_2PI

/// # Scalar maths

/// Two times pi.
#define M_2PI 6.283185307179586476925286766559
#endif
#ifndef M_LOG_2PI
/// The logarithm of two times pi.
#define M_LOG_2PI 1.8378770664093454835606594728112
#endif
#ifndef KALDI_SQR
/// The square of `x`.
#define KALDI_SQR(x) ((x) * (x))
#endif
/// Other names for `std::isnan`, `std::isinf` and `std::isfinite`.
#define KALDI_ISNAN std::isnan
#define KALDI_ISINF std::isinf
#define KALDI_ISFINITE std::isfinite

namespace kaldi {

/// Minus infinity.
constexpr float kLogZeroFloat = -std::numeric_limits<float>::infinity();
constexpr double kLogZeroDouble = -std::numeric_limits<double>::infinity();
constexpr BaseFloat kLogZeroBaseFloat = -std::numeric_limits<BaseFloat>::infinity();
/// The logarithm of epsilon. In a sum of exponentials, a term that is this far below another adds
/// nothing to it.
constexpr float kMinLogDiffFloat = static_cast<float>((1 - FLT_MANT_DIG) * M_LN2);
constexpr double kMinLogDiffDouble = (1 - DBL_MANT_DIG) * M_LN2;

/// The standard functions.
inline float Exp(float x) { return std::exp(x); }
inline double Exp(double x) { return std::exp(x); }
inline float Log(float x) { return std::log(x); }
inline double Log(double x) { return std::log(x); }
inline float Log1p(float x) { return std::log1p(x); }
inline double Log1p(double x) { return std::log1p(x); }
inline float Hypot(float x, float y) { return std::hypot(x, y); }
inline double Hypot(double x, double y) { return std::hypot(x, y); }

/// Computes `log(exp(x) + exp(y))`, without overflow.
inline double LogAdd(double x, double y) {
  if (x == y) return x + M_LN2;  // Two equal infinities have no difference.
  return std::max(x, y) + Log1p(Exp(-std::abs(x - y)));
}
inline float LogAdd(float x, float y) {
  return static_cast<float>(LogAdd(static_cast<double>(x), static_cast<double>(y)));
}

/// Computes `log(exp(x) - exp(y))`, for `x >= y`.
inline double LogSub(double x, double y) {
  if (x < y) CUMATRIX_THROW << "LogSub: " << x << " is less than " << y;
  return x == y ? kLogZeroDouble : x + Log(-std::expm1(y - x));
}
inline float LogSub(float x, float y) {
  return static_cast<float>(LogSub(static_cast<double>(x), static_cast<double>(y)));
}

/// Whether `|a - b| <= tolerance * (|a| + |b|)`. An infinity equals only itself, and NaN equals
/// nothing.
inline bool ApproxEqual(double a, double b, double tolerance = 0.001) {
  const double gap = std::abs(a - b);
  return a == b || (std::isfinite(gap) && gap <= tolerance * (std::abs(a) + std::abs(b)));
}

/// Throws unless `ApproxEqual(a, b, tolerance)`.
inline void AssertEqual(double a, double b, double tolerance = 0.001) {
  if (!ApproxEqual(a, b, tolerance)) {
    CUMATRIX_THROW << "AssertEqual: " << a << " and " << b << " differ by more than " << tolerance;
  }
}

/// The smallest power of two that is at least `n`, for `n` from 1 to 2^30.
inline int32 RoundUpToNearestPowerOfTwo(int32 n) {
  if (n < 1 || n > 1 << 30) {
    CUMATRIX_THROW << "RoundUpToNearestPowerOfTwo: " << n << " is not from 1 to 2^30";
  }
  int32 power = 1;
  while (power < n) power *= 2;
  return power;
}

/// Computes `floor(a / b)`.
inline int32 DivideRoundingDown(int32 a, int32 b) {
  if (b == 0 || (b == -1 && a == std::numeric_limits<int32>::min())) {
    CUMATRIX_THROW << "DivideRoundingDown: cannot divide " << a << " by " << b;
  }
  return a / b - (a % b != 0 && (a < 0) != (b < 0) ? 1 : 0);
}

/// The greatest common divisor, which is positive. `I` is any integer type, here and below.
template <class I>
I Gcd(I m, I n) {
  if (m == 0 && n == 0) CUMATRIX_THROW << "Gcd: both numbers are 0";
  return std::gcd(m, n);
}

/// The least common multiple of two positive numbers.
template <class I>
I Lcm(I m, I n) {
  if (m < 1 || n < 1 || m / Gcd(m, n) > std::numeric_limits<I>::max() / n) {
    CUMATRIX_THROW << "Lcm: " << +m << " and " << +n
                   << " must be positive, and the result in range";
  }
  return std::lcm(m, n);
}

/// Gives the prime factors of `m >= 1`, in ascending order and with repeats.
template <class I>
void Factorize(I m, std::vector<I>* factors) {
  if (m < 1) CUMATRIX_THROW << "Factorize: " << +m << " is not positive";
  factors->clear();
  for (I factor = 2; factor <= m / factor; ++factor) {
    for (; m % factor == 0; m /= factor) factors->push_back(factor);
  }
  if (m > 1) factors->push_back(m);
}

}  // namespace kaldi
