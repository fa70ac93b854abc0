// What tells the run that wrote a checkpoint from any other.
#pragma once

#include <iosfwd>
#include <optional>
#include <string>
#include <vector>

#include "matrix/kaldi-matrix.h"
#include "util/streams/file-claims.h"

namespace kaldi::tool {

/// An option and its value, or else what a digest is of. Neither has white space.
struct RunSetting {
  std::string name, value;
  bool may_change;  ///< Whether a run can go on under another value.
};

/// A digest of the values and the shape.
template <class Real>
uint64 DigestOf(const MatrixBase<Real>& matrix);
uint64 DigestOf(const std::string& text);

constexpr internal::FileKind kCheckpointFile{internal::FileKind::kObject,
                                             internal::FileKind::kCheckpoint};

/// The setting --seed of a checkpoint. Nothing if there is no such file, or it has none.
std::optional<uint64> SavedSeed(const std::string& path);

/// They end with the token </Run>.
void WriteSettings(std::ostream& os, bool binary, const std::vector<RunSetting>& settings);

/// The first saved setting that stands in the way, with advice, or nothing. One that may change is
/// no obstacle if `takes_changes`.
std::string ReadConflict(std::istream& is, bool binary, const std::vector<RunSetting>& settings,
                         bool takes_changes);

}  // namespace kaldi::tool
