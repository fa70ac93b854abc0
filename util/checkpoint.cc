#include "util/checkpoint.h"

#include "base/number-text.h"
#include "util/checkpoint-file.h"
#include "util/streams/input.h"
#include "util/streams/system.h"

namespace kaldi {

void CheckpointOptions::Check() const {
  if (!path.empty() && ClassifyWxfilename(path) != kFileOutput)
    CUMATRIX_THROW << "a checkpoint must be a file, not " << internal::Quoted(path);
  if (!(seconds >= 0))
    CUMATRIX_THROW << "the seconds between checkpoints must be 0 or more, not " << seconds;
}

// The settings end the file, and what is before them can be parsed only by a run that has the seed.
std::optional<uint64> SavedSeed(const CheckpointOptions& checkpoint) {
  constexpr std::string_view kName = "--seed ";
  if (checkpoint.resume == Resume::kNever || !internal::VersionOf(checkpoint.path))
    return std::nullopt;
  const auto read_all = [&] {
    internal::InputBase input(checkpoint.path, internal::kCheckpointFile);
    return std::string(std::istreambuf_iterator<char>(input.Stream()), {});
  };
  const std::string bytes = internal::UnlessRefused(read_all).value_or("");
  const size_t name = bytes.rfind(kName);
  if (name == std::string::npos) return std::nullopt;
  const std::string_view rest = std::string_view(bytes).substr(name + kName.size());
  return internal::ParseNumber<uint64>(rest.substr(0, rest.find(' ')));
}

}  // namespace kaldi
