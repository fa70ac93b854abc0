#pragma once

#include <condition_variable>
#include <mutex>

#include "base/kaldi-types.h"

namespace kaldi {

/// A counting semaphore, in `util/kaldi-semaphore.h`.
class Semaphore {
 public:
  Semaphore(int32 count = 0);

  /// Waits until the count is above 0, and decrements it.
  void Wait();
  /// Decrements the count if that needs no wait, and returns whether it did.
  bool TryWait();
  /// Increments the count.
  void Signal();

 private:
  std::mutex mutex_;
  std::condition_variable raised_;
  int32 count_;
};

}  // namespace kaldi
