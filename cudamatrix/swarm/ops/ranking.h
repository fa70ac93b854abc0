// Which values win, and which particle leads another.
#pragma once

#include "cudamatrix/swarm/ops/draws.h"
#include "cudamatrix/swarm/ops/options.h"

namespace kaldi::internal::swarm {

constexpr int32 kNoLeader = -1;

/// Whatever is not finite ranks last, as infinity, and -0 ranks as 0.
template <class Real>
CUMATRIX_HOST_DEVICE Real Ranked(Real value) {
  return std::abs(value) < portable::kInfinity<Real> ? value + 0 : portable::kInfinity<Real>;
}

/// Until a particle has found a finite value, its best follows its position.
template <class Real>
CUMATRIX_HOST_DEVICE bool Replaces(Real ranked, Real best) {
  return ranked < best || !(best < portable::kInfinity<Real>);
}

/// The lowest value so far, and the lowest row that has it. Standing has a member `value`.
template <class Standing>
struct Leader {
  int32 row;
  Standing standing;

  CUMATRIX_HOST_DEVICE void Consider(const Leader& other) {
    const auto best = standing.value, value = other.standing.value;
    if ((value < best) | ((value == best) & (other.row < row))) *this = other;
  }
  CUMATRIX_HOST_DEVICE int32 RowIfFound() const {
    return standing.value < portable::kInfinity<decltype(standing.value)> ? row : kNoLeader;
  }
};

/// Every topology but the global one, which is a reduction.
class Neighbourhoods {
 public:
  /// Rows count from `first_row`, which starts a swarm.
  explicit Neighbourhoods(const SwarmOptions& options, int32 first_row = 0)
      : first_row_(first_row),
        particles_(options.num_particles),
        width_(static_cast<int32>(std::lround(std::sqrt(static_cast<double>(particles_))))),
        informants_(options.num_informants),
        topology_(options.topology) {}

  CUMATRIX_HOST_DEVICE bool IsGlobal() const { return topology_ == SwarmTopology::kGlobal; }
  CUMATRIX_HOST_DEVICE int32 NumParticles() const { return particles_; }
  CUMATRIX_HOST_DEVICE int32 SwarmOf(int32 row) const {
    return static_cast<int32>(static_cast<uint32>(row) / particles_);
  }

  CUMATRIX_HOST_DEVICE bool IsRing() const { return topology_ == SwarmTopology::kRing; }
  /// Places in a swarm, which wrap around.
  CUMATRIX_HOST_DEVICE int32 Before(int32 place, int32 distance) const {
    return place - distance + (place < distance ? particles_ : 0);
  }
  CUMATRIX_HOST_DEVICE int32 After(int32 place, int32 distance) const {
    return place + distance - (place < particles_ - distance ? 0 : particles_);
  }

  /// `first` is the first row of the swarm, and standing_of(row) gives a particle's Standing.
  template <class StandingOf>
  CUMATRIX_HOST_DEVICE auto LeaderOf(int32 row, int32 first, const PhiloxKeys& keys,
                                     int64 iteration, const StandingOf& standing_of) const {
    const int32 place = row - first;
    const auto at = [&](int32 other) {
      return Leader<decltype(standing_of(row))>{first + other, standing_of(first + other)};
    };
    auto leader = at(topology_ == SwarmTopology::kHollowRing ? After(place, 1) : place);
    // Both are read before either is judged, so that a GPU waits once.
    const auto consider_both = [&](int32 distance) {
      const auto before = at(Before(place, distance)), after = at(After(place, distance));
      leader.Consider(before);
      leader.Consider(after);
    };
    if (topology_ != SwarmTopology::kRandom) {
      consider_both(1);
      // Rows of `width_` joined end to end make a torus of any number of particles.
      if (topology_ == SwarmTopology::kVonNeumann) consider_both(width_);
      return leader;
    }
    for (int32 k = 0; k < informants_; ++k) {
      const PhiloxBlock<uint32> block = Philox(keys, SubsequenceOf(Purpose::kInformants, iteration),
                                               JoinWords(k, first_row_ + row));
      const uint64 share = JoinWords(block.at[1], block.at[0]);
      leader.Consider(at(static_cast<int32>(HighHalfOfProduct(share, particles_))));
    }
    return leader;
  }

 private:
  int32 first_row_, particles_, width_, informants_;
  SwarmTopology topology_;
};

/// leaders[row] = the row of its neighbourhood's best.
template <class Real>
struct FindLeader {
  struct Standing {
    Real value;
  };

  Neighbourhoods neighbourhoods;
  PhiloxKeys keys;
  int64 iteration;
  const Real* best_values;
  int32* leaders;

  CUMATRIX_HOST_DEVICE Leader<Standing> At(int32 row) const {
    return {row, {Ranked(best_values[row])}};
  }
  CUMATRIX_HOST_DEVICE void operator()(int64 row) const {
    const auto standing_of = [&](int32 other) { return At(other).standing; };
    const auto own = static_cast<int32>(row);
    const int32 first = neighbourhoods.SwarmOf(own) * neighbourhoods.NumParticles();
    leaders[row] = neighbourhoods.LeaderOf(own, first, keys, iteration, standing_of).RowIfFound();
  }
};

}  // namespace kaldi::internal::swarm
