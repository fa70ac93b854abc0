// How a particle swarm moves.
#pragma once

#include "base/kaldi-types.h"

namespace kaldi {

/// Whose personal bests a particle hears of. In all but the last, its own counts too.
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

/// v = constriction * (v + cognitive * r1 * (own best - x) + social * r2 * (neighbours' best - x))
struct SwarmOptions {
  int32 num_particles = 40;  ///< In each swarm.
  int32 num_swarms = 1;      ///< Independent ones. Swarm s has the rows from s * num_particles on.
  SwarmTopology topology = SwarmTopology::kRing;
  int32 num_informants = 3;
  SwarmWall wall = SwarmWall::kDamp;
  double constriction = 0.72984;
  double cognitive = 2.05;
  double social = 2.05;
  /// The largest step, as a share of its dimension's range.
  double velocity_cap = std::numeric_limits<double>::infinity();
  uint64 seed = 0;

  int32 NumRows() const { return num_particles * num_swarms; }
  /// Throws if one is out of range.
  void Check() const;
};

}  // namespace kaldi
