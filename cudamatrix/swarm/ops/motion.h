// How one coordinate moves. No product here can be fused into a sum, so code that a user's compiler
// builds gives the library's bits.
#pragma once

#include "cudamatrix/swarm/ops/draws.h"
#include "cudamatrix/swarm/ops/options.h"

namespace kaldi::internal::swarm {

template <class Real>
struct Range {
  Real lower, upper;

  /// NaN gives the lower end. Neither end may be -0, or the two forms would differ.
  CUMATRIX_HOST_DEVICE Real Clamp(Real x) const {
#ifdef __CUDA_ARCH__
    if constexpr (portable::kIsFloat<Real>) return fminf(fmaxf(x, lower), upper);
#endif
    const Real above = x > lower ? x : lower;
    return above <= upper ? above : upper;
  }
  /// The point that far along, as a share.
  CUMATRIX_HOST_DEVICE Real At(Real share) const {
    return Clamp(portable::Fma(share, upper - lower, lower));
  }
};

template <class Real>
struct Motion {
  Real position, velocity;
};

/// A uniform position, and the velocity that leads halfway to another.
template <class Real>
CUMATRIX_HOST_DEVICE Motion<Real> Scattered(Range<Real> range, DrawPair<Real> draws) {
  const Real position = range.At(draws.first);
  return {position, (range.At(draws.second) - position) / 2};
}

template <class Real>
class Dynamics {
 public:
  explicit Dynamics(const SwarmOptions& options)
      : constriction_(static_cast<Real>(options.constriction)),
        cognitive_(static_cast<Real>(options.cognitive)),
        social_(static_cast<Real>(options.social)),
        cap_(options.velocity_cap < kLargest ? static_cast<Real>(options.velocity_cap) : kLargest),
        rebound_(static_cast<Real>(options.wall == SwarmWall::kDamp      ? -0.5
                                   : options.wall == SwarmWall::kReverse ? -1
                                                                         : 0)),
        restarts_(options.wall == SwarmWall::kRestart) {}

  /// The step, as if there were no walls. The velocity stays finite whatever the coefficients.
  CUMATRIX_HOST_DEVICE Motion<Real> Flown(Motion<Real> now, Real own_best, Real leader_best,
                                          Range<Real> range, DrawPair<Real> draws) const {
    const Real pulled = portable::Fma(
        social_ * draws.second, leader_best - now.position,
        portable::Fma(cognitive_ * draws.first, own_best - now.position, now.velocity));
    const Real cap = cap_ * (range.upper - range.lower);
    const Real most = cap <= kLargest ? cap : kLargest;
    const Real velocity = Range<Real>{0 - most, most}.Clamp(constriction_ * pulled);
    return {now.position + velocity, velocity};
  }

  /// Whether the coordinate is to be Scattered. A particle is lost if it has no leader.
  CUMATRIX_HOST_DEVICE bool Restarts(Real flown_to, Range<Real> range, bool is_lost) const {
    return is_lost || (restarts_ && range.Clamp(flown_to) != flown_to);
  }
  CUMATRIX_HOST_DEVICE bool MayRestart(bool is_lost) const { return is_lost || restarts_; }

  CUMATRIX_HOST_DEVICE Motion<Real> Bounced(Motion<Real> flown, Range<Real> range) const {
    const Real inside = range.Clamp(flown.position);
    return {inside, inside == flown.position ? flown.velocity : rebound_ * flown.velocity};
  }

 private:
  static constexpr Real kLargest = std::numeric_limits<Real>::max();

  Real constriction_, cognitive_, social_, cap_, rebound_;
  bool restarts_;
};

}  // namespace kaldi::internal::swarm
