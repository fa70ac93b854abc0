// How long work saves itself, and goes on from what it saved.
#pragma once

#include <optional>
#include <string>
#include <utility>

#include "base/kaldi-error.h"

namespace kaldi {

/// What a run does if its checkpoint exists.
enum class Resume {
  kIfUnchanged,  ///< It goes on from there, and throws if any setting differs.
  kWithChanges,  ///< It also accepts new values of the settings that may change.
  kNever         ///< It starts again, and replaces the file.
};

struct CheckpointOptions {
  std::string path;     ///< A file. If it is empty, nothing is saved.
  double seconds = 60;  ///< The time between saves.
  Resume resume = Resume::kIfUnchanged;

  /// Throws if one is out of range.
  void Check() const;
};

/// A run cannot go on from its checkpoint, which is left as it was.
class CheckpointError : public KaldiFatalError {
 public:
  enum Fault {
    kUnreadable,      ///< It is damaged, or holds a state of another kind or size.
    kOtherRun,        ///< A setting differs that cannot change.
    kChangedSetting,  ///< A setting differs, which Resume::kWithChanges would accept.
    kStaleValues      ///< An objective no longer gives the saved values. Likewise.
  };

  CheckpointError(const std::string& message, Fault kind, std::string details)
      : KaldiFatalError(message), fault(kind), evidence(std::move(details)) {}

  Fault fault;
  /// The setting as the file records it, or else what was found to be wrong.
  std::string evidence;
};

/// The seed of the run that would go on from this checkpoint, if there is one.
std::optional<uint64> SavedSeed(const CheckpointOptions& checkpoint);

}  // namespace kaldi
