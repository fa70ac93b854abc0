// Scalar helpers for host code.
#pragma once

#include <algorithm>
#include <cmath>
#include <limits>

#include "base/kaldi-error.h"
#include "base/kaldi-types.h"

#define M_2PI 6.283185307179586476925286766559
#define M_LOG_2PI 1.8378770664093454835606594728112
#define KALDI_ISNAN std::isnan
#define KALDI_ISINF std::isinf
#define KALDI_ISFINITE std::isfinite

namespace kaldi {

constexpr float kLogZeroFloat = -std::numeric_limits<float>::infinity();
constexpr double kLogZeroDouble = -std::numeric_limits<double>::infinity();
constexpr BaseFloat kLogZeroBaseFloat = -std::numeric_limits<BaseFloat>::infinity();

inline float Exp(float x) { return std::exp(x); }
inline double Exp(double x) { return std::exp(x); }
inline float Log(float x) { return std::log(x); }
inline double Log(double x) { return std::log(x); }
inline float Log1p(float x) { return std::log1p(x); }
inline double Log1p(double x) { return std::log1p(x); }

/// log(exp(x) + exp(y)), without overflow.
inline double LogAdd(double x, double y) {
  if (x == y) return x + M_LN2;  // Two equal infinities have no difference.
  return std::max(x, y) + Log1p(Exp(-std::abs(x - y)));
}
inline float LogAdd(float x, float y) {
  return static_cast<float>(LogAdd(static_cast<double>(x), static_cast<double>(y)));
}

/// |a - b| <= tolerance * (|a| + |b|). An infinity equals only itself, and NaN equals nothing.
inline bool ApproxEqual(double a, double b, double tolerance = 0.001) {
  const double gap = std::abs(a - b);
  return a == b || (std::isfinite(gap) && gap <= tolerance * (std::abs(a) + std::abs(b)));
}

/// Throws unless ApproxEqual(a, b, tolerance).
inline void AssertEqual(double a, double b, double tolerance = 0.001) {
  if (!ApproxEqual(a, b, tolerance)) {
    CUMATRIX_THROW << "AssertEqual: " << a << " and " << b << " differ by more than " << tolerance;
  }
}

}  // namespace kaldi
