// What a run has found so far, on the host, and whether it should stop.
#pragma once

#include <algorithm>
#include <iosfwd>
#include <vector>

#include "cudamatrix/swarm/swarm.h"

namespace kaldi::internal::swarm {

/// Appends the lowest of each swarm's values, which lie one swarm after another.
template <class Real>
void AppendLowestOfEachSwarm(const Real* values, int32 swarms, int32 particles,
                             std::vector<Real>* lowest) {
  for (int32 swarm = 0; swarm < swarms; ++swarm, values += particles)
    lowest->push_back(*std::min_element(values, values + particles));
}

class Scoreboard {
 public:
  explicit Scoreboard(int32 num_swarms = 0);

  /// The last iteration that was recorded, or -1.
  int64 Iteration() const { return iteration_; }
  /// One for each swarm.
  const std::vector<double>& Bests() const { return bests_; }
  const std::vector<SwarmGain>& History() const { return history_; }

  /// Records the next iteration, which found `values`, one for each swarm.
  template <class Real>
  void Record(const Real* values, const SwarmLimits& limits);
  /// Makes such values those of the latest iteration, and forgets all before them.
  template <class Real>
  void StartOver(const Real* values);

  int32 NumShortOf(double target) const;
  /// Every reason but time. `rows` is the evaluations of one iteration.
  SwarmStop Stop(const SwarmLimits& limits, int32 rows) const;
  /// How many iterations can run before any reason but the target or time could hold.
  int64 Horizon(const SwarmLimits& limits, int32 rows) const;

  void Write(std::ostream& os, bool binary) const;
  /// It has the number of swarms already. Throws if what it reads cannot have happened.
  void Read(std::istream& is, bool binary);

 private:
  int64 UntilStall(const SwarmLimits& limits) const;

  int64 iteration_ = -1;
  /// The last iteration in which a swarm passed its mark by more than the tolerance.
  int64 last_stir_ = 0;
  std::vector<double> bests_, marks_;
  std::vector<SwarmGain> history_;
};

}  // namespace kaldi::internal::swarm
