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

/// # Searches with a checkpoint

/// What to minimise, and where. Give it either an `objective` or a built-in `function`.
template <class Real>
struct SwarmProblem {
  Vector<Real> lower, upper;  ///< The bounds of each dimension.
  Matrix<Real> start;         ///< Starting points for the first particles, or none.

  std::optional<SwarmObjective<Real>> objective;  ///< Your own objective.
  /// Optional text that tells this objective from others. A checkpoint records it.
  std::string objective_name;

  /// A built-in function, with any shift and rotation, as for BuiltInObjective.
  std::optional<SwarmFunction> function;
  Vector<Real> shift;
  Matrix<Real> rotation;
};

/// The options of SwarmSearch.
struct SwarmSearchOptions {
  SwarmOptions swarm;  ///< How the swarm moves. Leave its own seed at 0.
  SwarmLimits limits;  ///< When to stop. They may differ from the checkpoint's.
  /// By default the checkpoint's, or else a fresh one.
  std::optional<uint64> seed;
  /// Where to save the run; see [CheckpointOptions](docs/api/rbm.md).
  CheckpointOptions checkpoint;
};

/// Runs a swarm as `pso-minimize --method=swarm` does. It saves the run to a file, and resumes from
/// that file if it exists.
///
/// ```cpp
/// #include "cudamatrix/swarm/swarm-lib.h"
///
/// SwarmProblem<double> problem;
/// problem.lower.Resize(2);
/// problem.upper.Resize(2);
/// problem.upper.Set(5);
/// problem.objective = [](const VectorBase<double>& x) { return std::hypot(x(0) - 1, x(1) - 2); };
///
/// SwarmSearchOptions options;
/// options.checkpoint.path = "search.checkpoint";
/// const auto for_ten = [](const Swarm<double>& swarm) { return swarm.NumIterations() < 10; };
/// SwarmSearch<double>(problem, options).Run(for_ten);
///
/// SwarmSearch<double> search(problem, options);  // It goes on from iteration 10.
/// search.Run();
/// std::cout << search.State().Result().best_position;
/// WriteSwarmHistory(std::cout, search.State());
/// ```
///
/// A resumed search ends with the bits of an uninterrupted one. Its limits may differ from the
/// checkpoint's, and any other difference throws CheckpointError.
///
/// A resumed search first evaluates each swarm's best point again. If a value or the
/// `objective_name` differs it throws too, unless `checkpoint.resume` is `Resume::kWithChanges`. In
/// that case it goes on, and if a value differs it first evaluates every personal best again.
template <class Real>
class SwarmSearch {
 public:
  /// Watches a run. It returns false to cancel it.
  using Observer = typename Swarm<Real>::Observer;

  /// Reads the checkpoint, or else scatters the particles.
  explicit SwarmSearch(const SwarmProblem<Real>& problem, const SwarmSearchOptions& options = {});

  /// Runs the search, and returns the limit that ended it, or `SwarmStop::kNotYet` if the observer
  /// cancelled it. The observer is called before the first iteration, and then as Swarm::Minimize
  /// calls it. The checkpoint is saved at the start, every `checkpoint.seconds`, and at the end,
  /// even if the run is cancelled or the objective throws.
  SwarmStop Run(const Observer& observer = nullptr);

  /// The swarm, which has the result, the history and the seed.
  const Swarm<Real>& State() const { return swarm_; }
  /// Whether it started from a checkpoint.
  bool IsResumed() const;
  /// The duration of the last Run, without its last save.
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

/// Whether a search must work in float to resume from this checkpoint. It is false if there is no
/// checkpoint.
bool IsSwarmSavedInFloat(const CheckpointOptions& checkpoint);

}  // namespace kaldi
