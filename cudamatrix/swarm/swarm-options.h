// When a particle swarm stops, and the names of its options.
#pragma once

#include <limits>
#include <string>

#include "cudamatrix/swarm/ops/options.h"

namespace kaldi {

/// # When a search stops

/// A run stops at the first of these limits that it reaches. Evaluating the starting points is
/// iteration 0.
struct SwarmLimits {
  /// As `iterations`, it means 1,000, or no limit if `evaluations` or `seconds` is set.
  static constexpr int64 kUnset = std::numeric_limits<int64>::min();

  int64 iterations = kUnset;  ///< The most iterations.
  /// The most evaluations, of all the swarms together. It is never exceeded.
  int64 evaluations = std::numeric_limits<int64>::max();
  /// The most wall-clock time.
  double seconds = std::numeric_limits<double>::infinity();
  /// It stops when every swarm has a value this low.
  double target = -std::numeric_limits<double>::infinity();
  /// It stops when, for this many iterations, no swarm has improved by more than `stall_tolerance`.
  /// With 0 it never does.
  int64 stall_iterations = 0;
  double stall_tolerance = 0;

  /// The value of `iterations`, or what `kUnset` stands for.
  int64 MostIterations() const;
  /// Throws if a field is out of range.
  void Check(const SwarmOptions& options) const;
};

/// Why a run stopped. If several reasons apply, it is the first of them here.
enum class SwarmStop { kNotYet, kTarget, kStall, kIterations, kEvaluations, kTime };

/// These convert values to or from their names. An unknown name throws.
///
/// - Topologies: ring, global, von-neumann, random and hollow-ring.
/// - Walls: damp, zero, reverse and restart.
/// - Stops: not-yet, target, stall-iterations, iterations, evaluations and time-limit.
std::string SwarmTopologyName(SwarmTopology topology);
std::string SwarmWallName(SwarmWall wall);
std::string SwarmStopName(SwarmStop stop);
SwarmTopology ParseSwarmTopology(const std::string& name);
SwarmWall ParseSwarmWall(const std::string& name);

}  // namespace kaldi
