// A swarm's run from start to end, with a checkpoint.
#pragma once

#include <optional>
#include <string>

#include "base/hidden.h"
#include "cudamatrix/swarm/swarm-functions.h"
#include "cudamatrix/swarm/swarm.h"
#include "util/checkpoint.h"

namespace kaldi {
namespace internal {
struct RunSetting;
namespace comm {
class SharedCheckpoint;
}
namespace swarm {
template <class Real>
class SwarmDriver;
}
}  // namespace internal

/// What to minimise, and where. It has either an `objective` or a `function`.
template <class Real>
struct SwarmProblem {
  Vector<Real> lower, upper;
  Matrix<Real> start;  ///< Points for the first particles, or none.

  std::optional<SwarmObjective<Real>> objective;
  /// Any text that tells this objective from others. A checkpoint records it as its command.
  std::string objective_name;

  /// As for BuiltInObjective.
  std::optional<SwarmFunction> function;
  Vector<Real> shift;
  Matrix<Real> rotation;
};

struct SwarmSearchOptions {
  SwarmOptions swarm;  ///< Its own seed must be left at 0.
  SwarmLimits limits;  ///< They may differ from the checkpoint's.
  /// By default the checkpoint's, or else a fresh one.
  std::optional<uint64> seed;
  /// It is saved at the start and at the end too.
  CheckpointOptions checkpoint;
};

template <class Real>
class SwarmSearch {
 public:
  /// Returns false to cancel the run.
  using Observer = typename Swarm<Real>::Observer;

  /// Reads the checkpoint, or else scatters the particles.
  explicit SwarmSearch(const SwarmProblem<Real>& problem, const SwarmSearchOptions& options = {});

  /// Says which limit ended the run, or gives kNotYet if it was cancelled. The observer is called
  /// before the first iteration, and then as Swarm::Minimize calls it. From that first call on, the
  /// checkpoint is saved however the run ends, even if the objective throws.
  SwarmStop Run(const Observer& observer = nullptr);

  /// It has the result, the history and the seed.
  const Swarm<Real>& State() const { return swarm_; }
  bool IsResumed() const;
  /// The length of the last Run, without its last save.
  double Seconds() const { return seconds_; }

 private:
  friend class internal::swarm::SwarmDriver<Real>;

  /// The checkpoint records `settings` too.
  SwarmSearch(const SwarmProblem<Real>& problem, const SwarmSearchOptions& options,
              const std::vector<internal::RunSetting>& settings, const Communicator& ranks);

  /// Gives each rank whole swarms, or a part of each iteration's points, whichever is quicker.
  void ShareWork();

  void ConfirmSavedValues();
  SwarmStop Iterate(const Observer& observer);
  void Save(bool may_gather);

  SwarmOptions options_;
  internal::Hidden<internal::comm::SharedCheckpoint> checkpoint_;
  bool is_confirmed_;
  Swarm<Real> swarm_;
  SwarmObjective<Real> objective_;
  double seconds_ = 0;
};

/// Whether the run that would go on from this checkpoint works in float. False if there is none.
bool IsSwarmSavedInFloat(const CheckpointOptions& checkpoint);

}  // namespace kaldi
