// The weight e^(slope t - t^2 / 2) on t >= 0, which is a normal cut off at 0. Its mass overflows a
// float at a slope of 13, so that is kept as a logarithm.
#pragma once

#include "kernels/functions/error-function.h"

namespace kaldi::internal::rbm {

constexpr float kRootTwoPi = 2.506628275F, kLogOfRootTwoPi = 0.9189385332F;

/// A standard normal's tail beyond z >= 0.
struct NormalTail {
  float mills_ratio;  ///< Its mass over the density at z.
  float excess;       ///< Its mean, less z.

  CUMATRIX_HOST_DEVICE explicit NormalTail(float z) {
    constexpr float kFar =
        9;  // From here on 1 / ratio - z cancels, and Laplace's fraction is exact.
    const float far = z > kFar ? z : kFar, square = far * far;
    const float far_excess = (square + 7) / (square + 9 + 8 / square) / far;
    const float near_ratio =
        kRootTwoPi / 2 * portable::ScaledErfc((z > kFar ? kFar : z) * 0.7071067812F);
    mills_ratio = z > kFar ? 1 / (z + far_excess) : near_ratio;
    excess = z > kFar ? far_excess : 1 / near_ratio - z;
  }

  /// The z whose tail has this log mass, up to ln(1/2). Hastings' start (Abramowitz and Stegun,
  /// 26.2.23) takes one step of Newton's.
  CUMATRIX_HOST_DEVICE static float Quantile(float log_mass) {
    const float t = portable::SqrtOfPositive(-2 * log_mass);
    const float z =
        std::abs(t - portable::Polynomial(t, 2.515517F, 0.802853F, 0.010328F) /
                         portable::Polynomial(t, 1.0F, 1.432788F, 0.189269F, 0.001308F));
    const float ratio = NormalTail(z).mills_ratio;
    return z + ratio * (portable::LogOfPositive(ratio / kRootTwoPi) - (0.5F * z * z + log_mass));
  }
};

struct HalfNormal {
  float slope, log_mass, mean;
  float log_of_share;  ///< Of the whole normal.

  CUMATRIX_HOST_DEVICE explicit HalfNormal(float x) : slope(x) {
    const NormalTail tail(std::abs(x));
    const float half_square = 0.5F * x * x, density = portable::Decay(half_square);
    const float rest = kRootTwoPi - density * tail.mills_ratio;
    const float log = portable::LogOfPositive(x > 0 ? rest : tail.mills_ratio);
    log_mass = log + (x > 0 ? half_square : 0);
    log_of_share = log - kLogOfRootTwoPi - (x > 0 ? 0 : half_square);
    mean = x > 0 ? x + density / rest : tail.excess;
  }

  CUMATRIX_HOST_DEVICE float MeanSquare() const { return portable::Fma(slope, mean, 1.0F); }

  /// The value that has this share of the mass above it.
  CUMATRIX_HOST_DEVICE static float Quantile(float slope, float log_of_share, float above) {
    const float log_above = portable::LogOfPositive(above) + log_of_share;
    const bool is_low = log_above > -portable::kLn2High<float>;
    const float below = 1 - portable::Decay(log_above);
    const float z = NormalTail::Quantile(
        is_low ? portable::LogOfPositive(below > 0x1p-25F ? below : 0x1p-25F) : log_above);
    const float value = slope + (is_low ? -z : z);
    return value < 0 ? 0 : value;
  }
};

}  // namespace kaldi::internal::rbm
