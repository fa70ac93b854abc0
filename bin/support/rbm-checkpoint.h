// rbm-train's checkpoint: the trainer, and then what tells its run from any other.
#pragma once

#include <string>
#include <utility>
#include <vector>

#include "bin/support/rbm-reports.h"

namespace kaldi::tool {

struct RunSetting {
  std::string name, value;  ///< Neither has white space.
  bool may_change;          ///< Whether a run can go on under another value.
};

/// A digest of the values and the shape.
uint64 DigestOf(const MatrixBase<float>& matrix);

class RbmCheckpoint {
 public:
  /// With no path, it does nothing.
  RbmCheckpoint(std::string path, std::vector<RunSetting> settings)
      : path_(std::move(path)), settings_(std::move(settings)) {}

  const std::string& Path() const { return path_; }
  bool Exists() const;

  void Save(const RbmTrainer& trainer, const RbmReports& reports) const;
  /// Throws if a setting differs, unless it may change and `takes_changes`.
  void Load(bool takes_changes, RbmTrainer* trainer, RbmReports* reports) const;
  void Remove() const;

 private:
  /// The first saved setting that stands in the way, or nothing.
  std::string ReadSettings(std::istream& is, bool binary, bool takes_changes) const;

  std::string path_;
  std::vector<RunSetting> settings_;
};

}  // namespace kaldi::tool
