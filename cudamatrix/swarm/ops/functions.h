// The built-in objectives. Each is arranged so that nothing cancels near its minimum of 0, where
// the textbook forms leave float with about 1e-6.
#pragma once

#include "base/portable-math.h"

namespace kaldi::internal::swarm {

/// sin^2(pi x)
template <class Real>
CUMATRIX_HOST_DEVICE Real SquaredSinPi(Real x) {
  const Real sine = portable::SinCosOfQuarterTurns(2 * (x - std::rint(x))).sine;
  return sine * sine;
}

/// sin(2 pi x)
template <class Real>
CUMATRIX_HOST_DEVICE Real SinOfTurns(Real x) {
  const Real quarters = 4 * (x - std::rint(x));
  const Real folded =
      std::abs(quarters) > 1 ? std::copysign(Real{2}, quarters) - quarters : quarters;
  return portable::SinCosOfQuarterTurns(folded).sine;
}

/// 1 - e^-x, for x >= 0.
template <class Real>
CUMATRIX_HOST_DEVICE Real Saturation(Real x) {
  constexpr Real kSaturated = 40;
  const auto e = portable::ReduceExponent(x > kSaturated ? -kSaturated : -x);
  const Real scale = portable::PowerOfTwo<Real>(e.whole);
  return -portable::Fma(scale, e.slope * e.r, scale - 1);
}

template <class Real>
constexpr Real kInversePi = static_cast<Real>(0.3183098861837907);

template <class Real>
struct Shift {
  const Real* values;  ///< Null for none.

  CUMATRIX_HOST_DEVICE Real operator()(Real x, int32 i) const {
    return values == nullptr ? x : x - values[i];
  }
};

template <class Real>
struct Sphere {
  Shift<Real> shift;

  CUMATRIX_HOST_DEVICE Real Coordinate(Real x, int32 i) const {
    const Real z = shift(x, i);
    return z * z;
  }
};

template <class Real>
struct Rosenbrock {
  Shift<Real> shift;

  int32 NumTerms(int32 dim) const { return dim - 1; }
  CUMATRIX_HOST_DEVICE Real Term(const Real* x, int32 k) const {
    const Real z = shift(x[k], k);
    const Real valley = portable::Fma(-z, z, shift(x[k + 1], k + 1));
    return portable::Fma(100 * valley, valley, (z - 1) * (z - 1));
  }
};

template <class Real>
struct Rastrigin {
  Shift<Real> shift;

  CUMATRIX_HOST_DEVICE Real Coordinate(Real x, int32 i) const {
    const Real z = shift(x, i);
    return portable::Fma(z, z, 20 * SquaredSinPi(z));
  }
};

template <class Real>
struct Ackley {
  struct Sums {
    Real squares, ripples;

    CUMATRIX_HOST_DEVICE Sums operator+(const Sums& other) const {
      return {squares + other.squares, ripples + other.ripples};
    }
  };

  Shift<Real> shift;

  CUMATRIX_HOST_DEVICE Sums Coordinate(Real x, int32 i) const {
    const Real z = shift(x, i);
    return {z * z, SquaredSinPi(z)};
  }
  CUMATRIX_HOST_DEVICE Real Finish(const Sums& sums, int32 dim) const {
    const auto count = static_cast<Real>(dim);
    return 20 * Saturation(std::sqrt(sums.squares / count) / 5) +
           static_cast<Real>(2.718281828459045) * Saturation(2 * sums.ripples / count);
  }
};

template <class Real>
struct Griewank {
  struct Sums {
    Real squares;
    Real shortfall;  ///< 1 less the product of the cosines.

    CUMATRIX_HOST_DEVICE Sums operator+(const Sums& other) const {
      return {squares + other.squares,
              portable::Fma(-shortfall, other.shortfall, shortfall + other.shortfall)};
    }
  };

  Shift<Real> shift;

  CUMATRIX_HOST_DEVICE Sums Coordinate(Real x, int32 i) const {
    const Real z = shift(x, i);
    const Real root = portable::SqrtOfPositive(static_cast<Real>(i + 1));
    return {z * z,
            2 * SquaredSinPi(z * (kInversePi<Real> / 2) * portable::ReciprocalOfModest(root))};
  }
  CUMATRIX_HOST_DEVICE Real Finish(const Sums& sums, int32 /*dim*/) const {
    return sums.squares / 4000 + sums.shortfall;
  }
};

/// Its terms do cancel, so float resolves it to about 1e-4 for each dimension.
template <class Real>
struct Schwefel {
  Shift<Real> shift;

  CUMATRIX_HOST_DEVICE Real Coordinate(Real x, int32 i) const {
    const Real z = shift(x, i);
    return portable::Fma(-z, SinOfTurns(std::sqrt(std::abs(z)) * (kInversePi<Real> / 2)),
                         static_cast<Real>(418.9828872724337));
  }
};

#define CUMATRIX_FOR_EACH_SWARM_FUNCTION(Do, Real)                                              \
  Do(Real, Sphere) Do(Real, Rosenbrock) Do(Real, Rastrigin) Do(Real, Ackley) Do(Real, Griewank) \
      Do(Real, Schwefel)

#define CUMATRIX_COMPILE_SWARM_FUNCTION(Real, Name) template struct GpuObjective<Real, Name<Real>>;
#define CUMATRIX_COMPILE_SWARM_FUNCTIONS                                   \
  CUMATRIX_FOR_EACH_SWARM_FUNCTION(CUMATRIX_COMPILE_SWARM_FUNCTION, float) \
  CUMATRIX_FOR_EACH_SWARM_FUNCTION(CUMATRIX_COMPILE_SWARM_FUNCTION, double)

}  // namespace kaldi::internal::swarm
