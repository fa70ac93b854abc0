// Nonlinear functions and their derivatives, as functors for Map. The first argument is the
// destination.
#pragma once

#include "base/host-device.h"
#include "base/portable-math.h"
#include "kernels/ops/elementwise.h"
#include "kernels/ops/powers.h"

namespace kaldi::internal::op {

/// e^(x - max), for x <= max. A GPU's own exponential of floats is as accurate, and half the work,
/// but has other bits.
template <class Real, bool kMayUseGpusOwn = false>
struct ExpBelow {
  Real max;
  CUMATRIX_HOST_DEVICE Real operator()(Real x) const {
#ifdef __CUDA_ARCH__
    if constexpr (kMayUseGpusOwn) return std::exp(x - max);
#endif
    return portable::ExpUpToLimit(x - max);
  }
};

template <class Real>
struct ScaledExpBelow {
  static constexpr bool kIsCostly = true;
  Real max, scale;
  CUMATRIX_HOST_DEVICE void operator()(Real& y) const { y = scale * ExpBelow<Real>{max}(y); }
};

template <class Real>
struct Sigmoid {
  static constexpr bool kIsCostly = true;
  CUMATRIX_HOST_DEVICE void operator()(Real& y, Real x) const { y = portable::Sigmoid(x); }
};

template <class Real>
struct Tanh {
  static constexpr bool kIsCostly = true;
  CUMATRIX_HOST_DEVICE void operator()(Real& y, Real x) const { y = portable::Tanh(x); }
};

template <class Real>
struct SoftHinge {
  static constexpr bool kIsCostly = true;
  CUMATRIX_HOST_DEVICE void operator()(Real& y, Real x) const { y = portable::SoftPlus(x); }
};

template <class Real>
struct Heaviside {
  CUMATRIX_HOST_DEVICE void operator()(Real& y, Real x) const { y = x > 0 ? 1 : 0; }
};

template <class Real>
struct Log {
  static constexpr bool kIsCostly = true;
  CUMATRIX_HOST_DEVICE void operator()(Real& y, Real x) const { y = portable::Log(x); }
};

template <class Real>
struct ExpLimited {
  static constexpr bool kIsCostly = true;
  Clamp<Real> limits;
  CUMATRIX_HOST_DEVICE void operator()(Real& y, Real x) const {
    limits(y, x);
    y = portable::Exp(y);
  }
};

template <class Real>
struct ExpSpecial {
  static constexpr bool kIsCostly = true;
  CUMATRIX_HOST_DEVICE void operator()(Real& y, Real x) const {
    const Real decay = portable::Decay(x);
    y = x < 0 ? decay : x + 1;
  }
};

/// `Raise` is a function of powers.h.
template <class Real, class Raise>
struct Pow {
  static constexpr bool kIsCostly = kIsCostlyPower<Raise>;
  Raise raise;
  CUMATRIX_HOST_DEVICE void operator()(Real& y, Real x) const { y = raise(x); }
};

template <class Real, class Raise>
struct PowAbs {
  static constexpr bool kIsCostly = kIsCostlyPower<Raise>;
  Raise raise;
  bool is_negative_power, keep_sign;
  CUMATRIX_HOST_DEVICE void operator()(Real& y, Real x) const {
    y = raise(std::abs(x));
    y = x == 0 && is_negative_power ? 0 : y;
    y = keep_sign && x < 0 ? -y : y;
  }
};

template <class Real>
struct EnsureNonzero {
  Real epsilon;
  CUMATRIX_HOST_DEVICE void operator()(Real& y, Real x) const {
    const Real pushed = x < 0 ? -epsilon : epsilon;
    y = std::abs(x) < epsilon ? pushed : x;
  }
};

template <class Real>
struct DiffSigmoid {
  CUMATRIX_HOST_DEVICE void operator()(Real& y, Real value, Real diff) const {
    y = diff * value * (1 - value);
  }
};

template <class Real>
struct DiffTanh {
  CUMATRIX_HOST_DEVICE void operator()(Real& y, Real value, Real diff) const {
    y = diff * portable::Fma(-value, value, Real{1});
  }
};

/// A parametric rectifier if x is the value, and its derivative if x is that of the output.
template <class Real>
struct ScaleBySign {
  CUMATRIX_HOST_DEVICE void operator()(Real& y, Real value, Real x, Real alpha, Real beta) const {
    y = x * (value > 0 ? alpha : beta);
  }
};

/// The derivative of a p-norm with respect to one of its terms, times `diff`.
template <class Real, class Exponent>
struct DiffPnorm {
  Exponent exponent;
  CUMATRIX_HOST_DEVICE void operator()(Real& y, Real x, Real norm, Real diff = 1) const {
    const Real power = exponent, sign = x < 0 ? -1 : 1;
    if (norm == 0 || (x == 0 && power >= 1) || power == 0) {
      y = 0;
    } else if (power == portable::kInfinity<Real>) {
      y = std::abs(x) == norm ? sign * diff : 0;
    } else {
      y = sign * diff * Power(std::abs(x) / norm, power - 1);
    }
  }
};

/// Moves a weight towards zero. One that this and the gradient's step would carry across stops.
template <class Real>
struct RegularizeL1 {
  Real penalty, learning_rate;
  CUMATRIX_HOST_DEVICE void operator()(Real& weight, Real& gradient) const {
    if (weight == 0) return;
    const Real pull = weight < 0 ? -penalty : penalty;
    const bool crosses = (weight - learning_rate * gradient - pull > 0) != (weight > 0);
    weight = crosses ? 0 : weight - pull;
    gradient = crosses ? 0 : gradient;
  }
};

}  // namespace kaldi::internal::op
