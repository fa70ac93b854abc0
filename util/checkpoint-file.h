// A checkpoint: the state of a run, and then what tells that run from any other.
#pragma once

#include <functional>
#include <iosfwd>
#include <string>
#include <vector>

#include "matrix/kaldi-matrix.h"
#include "util/checkpoint.h"
#include "util/streams/file-claims.h"

namespace kaldi::internal {

constexpr FileKind kCheckpointFile{FileKind::kObject, FileKind::kCheckpoint};

/// In the file, a name that starts with "--" has a value that a person can read, and any other has
/// a digest. Neither has white space.
struct RunSetting {
  std::string name, value;
  bool may_change = false;   ///< Whether a run can go on under another value.
  bool is_required = false;  ///< Whether a file that lacks it is from another run.
};

/// A digest of the values and the shape.
template <class Real>
uint64 DigestOf(const MatrixBase<Real>& matrix);
uint64 DigestOf(const std::string& text);

/// Those of the checkpoint that a run is to go on from, or none.
class SavedSettings {
 public:
  explicit SavedSettings(const CheckpointOptions& checkpoint);

  /// The name is such as "--seed".
  std::optional<std::string> Find(const std::string& name) const;

 private:
  std::string tail_;
};

/// `given`, or else the seed of a run that goes on, or else a fresh one.
uint64 SeedOfRun(std::optional<uint64> given, const CheckpointOptions& checkpoint);

class CheckpointFile {
 public:
  using Writer = std::function<void(std::ostream& os, bool binary)>;
  using Reader = std::function<void(std::istream& is, bool binary)>;

  CheckpointFile(CheckpointOptions options, std::vector<RunSetting> settings);

  const CheckpointOptions& Options() const { return options_; }
  bool CanResume() const;

  /// The state comes first, so that the file also serves as a file of that object. With no path it
  /// does nothing.
  void Save(const Writer& state, const Writer& reports = nullptr) const;
  /// Throws CheckpointError.
  void Load(const Reader& state, const Reader& reports = nullptr) const;
  /// Calls read(), and turns what it throws into the CheckpointError of a damaged file.
  void Parse(const std::function<void()>& read) const;

 private:
  /// The first saved setting that stands in the way.
  std::optional<RunSetting> ReadConflict(std::istream& is, bool binary) const;

  CheckpointOptions options_;
  std::vector<RunSetting> settings_;
};

}  // namespace kaldi::internal
