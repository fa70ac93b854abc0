#pragma once

#include <atomic>

namespace kaldi {

/// While it lives, the bits that a call of this thread gives depend on the call's inputs alone, and
/// not on the device, the threads, the strides or the other rows of a batch. Scopes nest, and each
/// restores what it found. `CuRepeatable(false)` turns the mode off.
class CuRepeatable {
 public:
  explicit CuRepeatable(bool is_on = true);
  ~CuRepeatable();
  CuRepeatable(const CuRepeatable&) = delete;
  CuRepeatable& operator=(const CuRepeatable&) = delete;

  /// Short calls ask too, so this looks at the thread only once some thread has had a scope.
  static bool IsOn() { return was_ever_on_.load(std::memory_order_relaxed) && IsOnInThisThread(); }

 private:
  static bool IsOnInThisThread();

  static std::atomic<bool> was_ever_on_;
  bool was_on_;
};

}  // namespace kaldi
