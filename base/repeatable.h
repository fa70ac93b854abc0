#pragma once

#include <atomic>

namespace kaldi {

/// While it lives, the bits of each result in this thread depend only on the call's inputs. They do
/// not depend on the device, the threads, the strides or the other rows of a batch, and a call that
/// cannot promise that throws. See [Repeatable runs](docs/repeatable.md).
///
/// Scopes nest, and each restores what it found. `CuRepeatable(false)` turns the mode off for a
/// while. MultiThreader and TaskSequencer pass the mode on to their workers, but a thread that you
/// start needs its own scope.
class CuRepeatable {
 public:
  explicit CuRepeatable(bool is_on = true);
  ~CuRepeatable();
  CuRepeatable(const CuRepeatable&) = delete;
  CuRepeatable& operator=(const CuRepeatable&) = delete;

  /// Whether the mode is on in the calling thread. It is cheap, since it looks at the thread only
  /// once some thread has had a scope.
  static bool IsOn() { return was_ever_on_.load(std::memory_order_relaxed) && IsOnInThisThread(); }

 private:
  static bool IsOnInThisThread();

  static std::atomic<bool> was_ever_on_;
  bool was_on_;
};

}  // namespace kaldi
