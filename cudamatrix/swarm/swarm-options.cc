#include "cudamatrix/swarm/swarm-options.h"

#include <cmath>

#include "cudamatrix/swarm/names.h"

namespace kaldi {
namespace {

using internal::swarm::Names;

constexpr Names<SwarmTopology, 5> kTopologies{
    "topology", {"ring", "global", "von-neumann", "random", "hollow-ring"}};
constexpr Names<SwarmWall, 4> kWalls{"wall", {"damp", "zero", "reverse", "restart"}};
constexpr Names<SwarmStop, 6> kStops{
    "reason to stop",
    {"not-yet", "target", "stall-iterations", "iterations", "evaluations", "time-limit"}};

constexpr int32 kMaxInformants = 1000;
constexpr int64 kMaxRows = int64{1} << 30;
constexpr double kMaxCoefficient = 1000;

template <class Value>
void Require(bool holds, const std::string& rule, Value value) {
  if (!holds) CUMATRIX_THROW << rule << ", not " << value;
}

void CheckCoefficient(const std::string& name, double value) {
  Require(value >= 0 && value <= kMaxCoefficient,
          "the " + name + " coefficient must be from 0 to " + internal::NumberText(kMaxCoefficient),
          value);
}

}  // namespace

void SwarmOptions::Check() const {
  Require(num_particles >= 1, "a swarm must have 1 particle or more", num_particles);
  Require(num_swarms >= 1, "there must be 1 swarm or more", num_swarms);
  const int64 rows = int64{num_particles} * num_swarms;
  Require(rows <= kMaxRows, "the swarms may have 2^30 particles in all", rows);
  Require(num_informants >= 1 && num_informants <= kMaxInformants,
          "the informants must number from 1 to " + std::to_string(kMaxInformants), num_informants);
  CheckCoefficient("constriction", constriction);
  CheckCoefficient("cognitive", cognitive);
  CheckCoefficient("social", social);
  Require(velocity_cap > 0, "the velocity cap must be above 0", velocity_cap);
  kTopologies.Of(topology);
  kWalls.Of(wall);
}

int64 SwarmLimits::MostIterations() const {
  if (iterations != kUnset) return iterations;
  return evaluations == INT64_MAX && std::isinf(seconds) ? 1000 : INT64_MAX;
}

void SwarmLimits::Check(const SwarmOptions& options) const {
  Require(MostIterations() >= 0, "the iterations must be 0 or more", iterations);
  Require(evaluations >= options.NumRows(),
          "the evaluations must cover the starting points, which number " +
              std::to_string(options.NumRows()),
          evaluations);
  Require(seconds >= 0, "the time limit must be 0 or more", seconds);
  Require(target < std::numeric_limits<double>::infinity(), "the target must be below infinity",
          target);
  Require(stall_iterations >= 0, "a stall must last 0 iterations or more", stall_iterations);
  Require(stall_tolerance >= 0 && std::isfinite(stall_tolerance),
          "the stall tolerance must be finite, and 0 or more", stall_tolerance);
}

std::string SwarmTopologyName(SwarmTopology topology) { return kTopologies.Of(topology); }
std::string SwarmWallName(SwarmWall wall) { return kWalls.Of(wall); }
std::string SwarmStopName(SwarmStop stop) { return kStops.Of(stop); }
SwarmTopology ParseSwarmTopology(const std::string& name) { return kTopologies.Parse(name); }
SwarmWall ParseSwarmWall(const std::string& name) { return kWalls.Parse(name); }

}  // namespace kaldi
