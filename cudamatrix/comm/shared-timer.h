#pragma once

#include "base/timer.h"
#include "cudamatrix/comm/communicator.h"

namespace kaldi::internal::comm {

/// A Timer that reads the same on every rank, so that all take the same turns. With several ranks
/// it is rank 0's, and moves on only when they exchange something.
class SharedTimer {
 public:
  explicit SharedTimer(Communicator ranks = {}) : ranks_(std::move(ranks)), start_(Now()) {}

  void Reset() { start_ = Now(); }
  double Elapsed() const { return Now() - start_; }

 private:
  double Now() const;

  Communicator ranks_;
  Timer own_;
  double start_;
};

}  // namespace kaldi::internal::comm
