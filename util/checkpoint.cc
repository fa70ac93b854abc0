#include "util/checkpoint.h"

#include "base/number-text.h"
#include "util/checkpoint-file.h"
#include "util/streams/input.h"

namespace kaldi {

void CheckpointOptions::Check() const {
  if (!path.empty() && ClassifyWxfilename(path) != kFileOutput)
    CUMATRIX_THROW << "a checkpoint must be a file, not " << internal::Quoted(path);
  if (!(seconds >= 0))
    CUMATRIX_THROW << "the seconds between checkpoints must be 0 or more, not " << seconds;
}

std::optional<uint64> SavedSeed(const CheckpointOptions& checkpoint) {
  return internal::ParseNumber<uint64>(
      internal::SavedSettings(checkpoint).Find("--seed").value_or(""));
}

}  // namespace kaldi
