// What pso-minimize writes: its history, and a checkpoint.
#pragma once

#include "bin/support/swarm-plan.h"
#include "util/streams/output.h"

namespace kaldi::tool {

/// Opens its file at once, so that a bad name fails before any work. With no name it does nothing.
class HistoryFile {
 public:
  /// It is a plot if `is_plot` or if the name ends in ".svg", and otherwise CSV.
  HistoryFile(const std::string& name, bool is_plot);
  ~HistoryFile() noexcept { output_.Drop(); }  // NOLINT(bugprone-exception-escape)

  /// `iterations` counts iteration 0 too, and each has `rows` evaluations.
  void Write(const std::vector<SwarmGain>& gains, int64 iterations, int32 rows, bool is_double);

 private:
  bool is_plot_;
  Output output_;
};

/// The swarm, as a file of its own would have it, and then the settings.
template <class Real>
void SaveCheckpoint(const std::string& path, const Swarm<Real>& swarm,
                    const std::vector<RunSetting>& settings);

/// False if there is no such checkpoint.
bool IsSavedInFloat(const std::string& path);

/// Throws if a setting differs, unless it may change and `takes_changes`.
template <class Real>
Swarm<Real> LoadCheckpoint(const std::string& path, const std::vector<RunSetting>& settings,
                           bool takes_changes);

}  // namespace kaldi::tool
