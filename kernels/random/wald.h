// The sampler of the Wald distribution, which is also called the inverse Gaussian.
#pragma once

#include "kernels/functions/exponentials.h"
#include "kernels/random/rejection.h"
#include "kernels/random/variates.h"

namespace kaldi::internal {

/// Michael, Schucany and Haas, "Generating random variates using transformations with multiple
/// roots" (1976). A normal gives two values, mean / r^2 and mean r^2, whose odds are r^2 to 1. The
/// paper's form of the smaller one cancels where the mean dwarfs the scale.
template <class Real>
struct WaldSampler {
  using Value = Real;
  static constexpr Rule kRules[2] = {{"mean", Domain::kPositive}, {"scale", Domain::kPositive}};
  static constexpr int kWords = 4 * UniformVariate<Real>::kWords;
  Real mean, scale;

  CUMATRIX_HOST_DEVICE Trial<Real> Try(const uint32* words) const {
    using portable::Fma;
    const Real t =
        std::abs(NormalVariate<Real>::Convert(words)) * std::sqrt(mean) / (2 * std::sqrt(scale));
    const Real r = t + (t > portable::kDwarfsOne<Real> ? t : std::sqrt(Fma(t, t, Real{1})));
    const Real uniform = UniformFromEnd(NearerEndVariate<Real>::Convert(words + kWords / 2));
    return {uniform * Fma(r, r, Real{1}) < 1 ? mean * r * r : mean / r / r, true};
  }
  CUMATRIX_HOST_DEVICE Real Fallback() const { return mean; }
};

}  // namespace kaldi::internal
