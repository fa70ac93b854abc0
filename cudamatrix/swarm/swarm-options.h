// How a particle swarm moves, and when it stops.
#pragma once

#include <limits>
#include <string>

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

/// A run stops at the first of these. Evaluating the starting points is iteration 0.
struct SwarmLimits {
  /// For `iterations`: 1,000, or no limit if `evaluations` or `seconds` has one.
  static constexpr int64 kUnset = std::numeric_limits<int64>::min();

  int64 iterations = kUnset;
  /// Of all the swarms together. It is never passed.
  int64 evaluations = std::numeric_limits<int64>::max();
  double seconds = std::numeric_limits<double>::infinity();
  /// Every swarm has a value this low.
  double target = -std::numeric_limits<double>::infinity();
  /// For this many iterations, no swarm has gained more than `stall_tolerance`. 0 is never.
  int64 stall_iterations = 0;
  double stall_tolerance = 0;

  /// `iterations`, or what kUnset stands for.
  int64 MostIterations() const;
  /// Throws if one is out of range.
  void Check(const SwarmOptions& options) const;
};

/// Why a run stopped. If several hold, it is the first here.
enum class SwarmStop { kNotYet, kTarget, kStall, kIterations, kEvaluations, kTime };

// The names are ring, global, von-neumann, random and hollow-ring; damp, zero, reverse and restart;
// and not-yet, target, stall-iterations, iterations, evaluations and time-limit. An unknown name
// throws.
std::string SwarmTopologyName(SwarmTopology topology);
std::string SwarmWallName(SwarmWall wall);
std::string SwarmStopName(SwarmStop stop);
SwarmTopology ParseSwarmTopology(const std::string& name);
SwarmWall ParseSwarmWall(const std::string& name);

}  // namespace kaldi
