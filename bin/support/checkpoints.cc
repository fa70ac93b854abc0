#include "bin/support/checkpoints.h"

#include "base/number-text.h"

namespace kaldi::tool {

Resume ResumeOf(const ParseOptions& options, bool resume) {
  if (!resume) return Resume::kNever;
  return options.WasSet("resume") ? Resume::kWithChanges : Resume::kIfUnchanged;
}

void WarnIfAskedToResume(const CheckpointOptions& checkpoint) {
  if (checkpoint.resume == Resume::kWithChanges)
    KALDI_WARN << "there is no checkpoint " << Quoted(checkpoint.path) << " to resume";
}

void ThrowWithAdvice(const CheckpointError& error, const std::string& path) {
  const std::string conflict =
      "the checkpoint " + Quoted(path) + " is from a run with " + error.evidence;
  switch (error.fault) {
    case CheckpointError::kUnreadable:
      CUMATRIX_THROW << error.what() << ". To replace it and start again, pass --resume=false";
    case CheckpointError::kOtherRun:
      CUMATRIX_THROW << conflict << ". To start again, pass --resume=false";
    case CheckpointError::kChangedSetting:
      CUMATRIX_THROW << conflict << ". Pass --resume to go on from it with the new settings, or "
                     << "--resume=false to start again";
    case CheckpointError::kStaleValues:
      break;
  }
  CUMATRIX_THROW << error.what() << ". Pass --resume to evaluate its points again and go on, or "
                 << "--resume=false to start again";
}

}  // namespace kaldi::tool
