#include "util/kaldi-semaphore.h"

#include "base/kaldi-error.h"

namespace kaldi {

Semaphore::Semaphore(int32 count) : count_(count) {
  if (count < 0) CUMATRIX_THROW << "a Semaphore starts at 0 or more, not " << count;
}

void Semaphore::Wait() {
  std::unique_lock lock(mutex_);
  raised_.wait(lock, [this] { return count_ > 0; });
  --count_;
}

bool Semaphore::TryWait() {
  const std::lock_guard lock(mutex_);
  if (count_ == 0) return false;
  --count_;
  return true;
}

void Semaphore::Signal() {
  const std::lock_guard lock(mutex_);
  ++count_;
  raised_.notify_one();  // Under the lock, since the waiter may go on to destroy this.
}

}  // namespace kaldi
