#pragma once

#include <condition_variable>
#include <mutex>

#include "base/kaldi-types.h"

namespace kaldi {

/// A count that threads raise and lower, and that never goes below 0.
class Semaphore {
 public:
  Semaphore(int32 count = 0);

  /// Waits until the count is above 0, and lowers it.
  void Wait();
  /// Lowers the count if that needs no wait, and says whether it did.
  bool TryWait();
  void Signal();

 private:
  std::mutex mutex_;
  std::condition_variable raised_;
  int32 count_;
};

}  // namespace kaldi
