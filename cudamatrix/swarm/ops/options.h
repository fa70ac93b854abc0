// How a particle swarm moves.
#pragma once

#include "base/kaldi-types.h"

namespace kaldi {

/// # How a swarm moves

/// A particle's neighbourhood: whose personal bests it sees. In all but the last, its own counts
/// too.
enum class SwarmTopology {
  kRing,        ///< The particles before and after it.
  kGlobal,      ///< All of its swarm.
  kVonNeumann,  ///< Its four neighbours on a torus.
  kRandom,      ///< `num_informants` particles, drawn anew in each iteration.
  kHollowRing   ///< Only the particles before and after it, which explores for longer.
};

/// What happens to a coordinate that leaves its bounds.
enum class SwarmWall {
  kDamp,     ///< It is clamped, and its velocity multiplied by -0.5.
  kZero,     ///< Likewise, by 0.
  kReverse,  ///< Likewise, by -1.
  kRestart   ///< It gets a new random position and velocity.
};

/// In each iteration, with fresh uniform r1 and r2, a velocity v becomes
/// `constriction * (v + cognitive * r1 * (own best - x) + social * r2 * (neighbours' best - x))`.
struct SwarmOptions {
  int32 num_particles = 40;                       ///< The size of each swarm.
  int32 num_swarms = 1;                           ///< How many independent swarms run side by side.
  SwarmTopology topology = SwarmTopology::kRing;  ///< Each particle's neighbourhood.
  int32 num_informants = 3;                       ///< For the topology kRandom.
  SwarmWall wall = SwarmWall::kDamp;              ///< What happens at a bound.
  /// The coefficients of the formula above, each from 0 to 1,000.
  double constriction = 0.72984;
  double cognitive = 2.05;
  double social = 2.05;
  /// The largest step, as a fraction of its dimension's range.
  double velocity_cap = std::numeric_limits<double>::infinity();
  uint64 seed = 0;  ///< The seed of all the swarm's draws.

  /// The number of particles in all the swarms.
  int32 NumRows() const { return num_particles * num_swarms; }
  /// Throws if a field is out of range.
  void Check() const;
};

}  // namespace kaldi
