// Inversion for counts with a small mean: the masses of 0, 1, 2, ... are taken from a uniform until
// it is used up.
#pragma once

#include "base/rough-math.h"
#include "kernels/random/rejection.h"

namespace kaldi::internal {

/// The mass of k is that of k - 1 times (growth / k - odds).
template <class Real>
struct MassWalk {
  Real log_of_first_mass, growth, odds;
};

/// At a mean of 20, the chance of more is under 1e-33.
constexpr int kMostSteps = 96;

/// It gives kMostSteps for the sliver of u that rounding can leave uncovered.
CUMATRIX_HOST_DEVICE double Invert(MassWalk<double> walk, double u) {
  // Both are kept times k!, which saves a division.
  double k = 0, mass = portable::ExpUpToLimit(walk.log_of_first_mass), rest = u - mass;
  while (rest > 0 && k < kMostSteps) {
    k += 1;
    mass *= portable::Fma(-k, walk.odds, walk.growth);
    rest = portable::Fma(rest, k, -mass);
  }
  return k;
}

/// Below a mean of 20, the roundings of float add up to less than half of this in a sum of masses.
constexpr float kRoughMargin = 0x1p-13F;

/// Invert in float, at a fraction of the cost. It accepts only if u is a margin away from every sum
/// of masses, so that Invert would agree.
struct RoughInversion {
  static constexpr int kStrides = 11, kStride = 4;
  float mass, rest;
  int32 count;
  uint32 least_rest;  ///< As bits, in which negative numbers are large.

  CUMATRIX_HOST_DEVICE static RoughInversion Start(MassWalk<float> walk, float u) {
    const float mass = rough::Exp(walk.log_of_first_mass);
    return {mass, u + kRoughMargin - mass, 0, ~0U};
  }
  CUMATRIX_HOST_DEVICE bool HasEnded() const { return rest < 0; }

  /// It notes the rest before each step.
  CUMATRIX_HOST_DEVICE void TakeStride(int stride, float growth, float odds,
                                       float (&rests)[kStride]) {
    using portable::Fma;
    constexpr float kAboveDenormals = 1e-20F;  // They are slow on some CPUs.
    CUMATRIX_UNROLL
    for (int step = 0; step < kStride; ++step) {
      rests[step] = rest;
      const float inverse = 1 / static_cast<float>(stride * kStride + step + 1);
      mass = Fma(mass, Fma(growth, inverse, -odds), kAboveDenormals);
      rest -= mass;
    }
    count += kStride;
  }
  /// Takes back the steps past the end. Strides before the one that ends need no tally.
  CUMATRIX_HOST_DEVICE void Tally(const float (&rests)[kStride]) {
    using portable::BitCast;
    CUMATRIX_UNROLL
    for (const float earlier : rests) {
      count += BitCast<int32>(earlier) >> 31;
      least_rest = BitCast<uint32>(earlier) < least_rest ? BitCast<uint32>(earlier) : least_rest;
    }
  }
  CUMATRIX_HOST_DEVICE Trial<int32> Result() const {
    const bool has_ended = HasEnded();
    const bool is_clear = least_rest > portable::BitCast<uint32>(2 * kRoughMargin);
    return {count, static_cast<bool>(has_ended & is_clear)};
  }
};

CUMATRIX_HOST_DEVICE Trial<int32> InvertRoughly(MassWalk<float> walk, float u) {
  RoughInversion inversion = RoughInversion::Start(walk, u);
  float rests[RoughInversion::kStride] = {};
  CUMATRIX_UNROLL
  for (int stride = 0; stride < RoughInversion::kStrides; ++stride) {
    inversion.TakeStride(stride, walk.growth, walk.odds, rests);
    if (inversion.HasEnded()) break;
  }
  inversion.Tally(rests);
  return inversion.Result();
}

}  // namespace kaldi::internal
