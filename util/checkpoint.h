// How long work saves itself, and goes on from what it saved.
#pragma once

#include <optional>
#include <string>
#include <utility>

#include "base/kaldi-error.h"

namespace kaldi {

/// # Checkpoints
///
/// RBM training, [Minimize](docs/api/minimize.md) and [swarm searches](docs/api/swarms.md) all save
/// and resume their runs with these.

/// What a run does if its checkpoint exists.
enum class Resume {
  kIfUnchanged,  ///< It resumes, and throws if any setting differs.
  /// It also accepts new values of the settings that may change. For an RBM those are the epochs,
  /// the learning rates, the momentum, the penalties and the Gibbs steps.
  kWithChanges,
  kNever  ///< It starts again, and replaces the file.
};

/// Where and how often a run is saved.
struct CheckpointOptions {
  std::string path;                      ///< The file. If it is empty, nothing is saved.
  double seconds = 60;                   ///< The time between saves.
  Resume resume = Resume::kIfUnchanged;  ///< What to do if the file exists.

  /// Throws if a field is out of range.
  void Check() const;
};

/// A run cannot resume from its checkpoint, which is left as it was.
class CheckpointError : public KaldiFatalError {
 public:
  /// The cause. `Resume::kWithChanges` would accept the last two.
  enum Fault {
    kUnreadable,      ///< It is damaged, or holds a state of another kind or size.
    kOtherRun,        ///< A setting differs that can never change.
    kChangedSetting,  ///< A setting differs that may change.
    kStaleValues      ///< The objective no longer gives the saved values.
  };

  CheckpointError(const std::string& message, Fault kind, std::string details)
      : KaldiFatalError(message), fault(kind), evidence(std::move(details)) {}

  Fault fault;  ///< Why it cannot resume.
  /// The setting as the file records it, or else what was found to be wrong.
  std::string evidence;
};

/// The seed that a run would take from this checkpoint, if there is one.
std::optional<uint64> SavedSeed(const CheckpointOptions& checkpoint);

}  // namespace kaldi
