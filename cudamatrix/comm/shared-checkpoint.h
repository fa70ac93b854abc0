// The checkpoint of a run over ranks. All of them read it, and rank 0 writes it.
#pragma once

#include "cudamatrix/comm/shared-timer.h"
#include "util/checkpoint-file.h"

namespace kaldi::internal::comm {

/// As the other SeedOfRun. A rank that was given no seed takes rank 0's.
uint64 SeedOfRun(const Communicator& ranks, std::optional<uint64> given,
                 const CheckpointOptions& checkpoint);

class SharedCheckpoint {
 public:
  /// Throws unless all the ranks have these settings, and all or none of them find the file.
  SharedCheckpoint(const Communicator& ranks, const CheckpointOptions& options,
                   const std::vector<RunSetting>& settings);

  const CheckpointFile& File() const { return file_; }
  bool IsResumed() const { return is_resumed_; }
  bool IsKept() const { return !file_.Options().path.empty(); }
  bool IsDue() const { return IsKept() && unsaved_.Elapsed() >= file_.Options().seconds; }

  /// Every rank calls the writers, which may therefore gather what they write.
  void Save(const CheckpointFile::Writer& state, const CheckpointFile::Writer& reports = nullptr);

 private:
  Communicator ranks_;
  CheckpointFile file_;
  bool is_resumed_;
  SharedTimer unsaved_;
};

}  // namespace kaldi::internal::comm
