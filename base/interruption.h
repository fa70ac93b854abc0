// Lets the program that calls the library stop long work, as Python does at Ctrl-C.
#pragma once

#include <atomic>
#include <chrono>
#include <functional>
#include <optional>

namespace kaldi::internal {

constexpr int kMillisecondsBetweenChecks = 100;

/// It is no KaldiFatalError, so that nothing recovers from it. Outputs are left partly written.
struct Interrupted {};

/// While it lives, long work of the calling thread asks `should_stop` now and then. It also stops
/// when a scope around this one does.
class InterruptionScope {
 public:
  explicit InterruptionScope(std::function<bool()> should_stop);
  ~InterruptionScope();
  InterruptionScope(const InterruptionScope&) = delete;
  InterruptionScope& operator=(const InterruptionScope&) = delete;

  /// That of the calling thread, or null.
  static InterruptionScope* Current();
  /// Makes the calling thread a helper of that scope's thread, or with null of none.
  static void Follow(InterruptionScope* scope);

 private:
  friend bool IsInterrupted();

  bool Poll();

  std::function<bool()> should_stop_;
  InterruptionScope* outer_;
  std::optional<std::chrono::steady_clock::time_point> next_check_;
  std::atomic<bool> has_stopped_{false};
};

/// Once true, it stays so until the scope ends. A task that finds it true may return at once.
bool IsInterrupted();

/// Not for the tasks of ParallelFor.
inline void ThrowIfInterrupted() {
  if (IsInterrupted()) throw Interrupted();
}

}  // namespace kaldi::internal
