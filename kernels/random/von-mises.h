// The sampler of von Mises angles.
#pragma once

#include "kernels/functions/trigonometry.h"
#include "kernels/random/rejection.h"
#include "kernels/random/variates.h"

namespace kaldi::internal {

/// Best and Fisher, "Efficient simulation of the von Mises distribution" (1979). A wrapped Cauchy
/// proposes an angle, which is kept with the chance g e^(1 - g), for g = least + kappa (1 - cos
/// angle). Worked in half angles, it needs no special case for any kappa.
template <class Real>
struct VonMisesSampler {
  using Value = Real;
  static constexpr Rule kRules[2] = {{"mu", Domain::kAngle}, {"kappa", Domain::kNotNegative}};
  static constexpr int kWords = 4;
  Real mu, kappa;

  CUMATRIX_HOST_DEVICE Trial<Real> Try(const uint32* words) const {
    using portable::Fma;
    constexpr Real kQuarter = 0.25;
    const Real half_of_least =
        kQuarter + Real{0.125} / (kappa + std::sqrt(Fma(kappa, kappa, kQuarter)));
    const Real total = half_of_least + kappa;
    // The tangent of half the angle is a Cauchy of this scale.
    const Real scale = std::sqrt(half_of_least) / std::sqrt(total);
    auto turn = portable::SinCosOfQuarterTurns(2 * NearerEndVariate<Real>::Convert(words));
    const Real y = scale * turn.sine, x = std::abs(turn.cosine);
    const Real rise = turn.sine * turn.sine / Fma(x, x, y * y);
    const Real factor = 2 * half_of_least, growth = Fma(kappa / total, rise, Real{1});
    const Real uniform =
        UniformFromEnd(NearerEndVariate<Real>::Convert(words + UniformVariate<Real>::kWords));
    return {Wrapped(Fma(Real{2}, portable::Atan2(y, x), LessWholeTurns(mu))),
            uniform <= factor * growth * portable::ExpUpToLimit(Fma(-factor, growth, Real{1}))};
  }
  CUMATRIX_HOST_DEVICE Real Fallback() const { return Wrapped(LessWholeTurns(mu)); }

  /// Rounding may leave it somewhat past a half turn.
  CUMATRIX_HOST_DEVICE static Real LessWholeTurns(Real angle) {
    using portable::Fma;
    const Real quarters = -4 * std::rint(angle * static_cast<Real>(0.15915494309189535));
    return Fma(quarters, portable::kQuarterTurnLow<Real>,
               Fma(quarters, portable::kQuarterTurn<Real>, angle));
  }
  CUMATRIX_HOST_DEVICE static Real Wrapped(Real angle) {
    constexpr Real kHalfTurn = 2 * portable::kQuarterTurn<Real>;
    const Real rest = LessWholeTurns(angle);
    return std::abs(rest) > kHalfTurn ? std::copysign(kHalfTurn, rest) : rest;
  }
};

}  // namespace kaldi::internal
