// When a particle swarm stops, and the names of its options.
#pragma once

#include <limits>
#include <string>

#include "cudamatrix/swarm/ops/options.h"

namespace kaldi {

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
