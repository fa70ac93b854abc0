#pragma once

#include <chrono>

namespace kaldi {

/// Wall-clock time. GPU calls return early, so call SynchronizeGpu() before reading it.
class Timer {
 public:
  void Reset() { start_ = Clock::now(); }
  /// Seconds since construction or the last Reset().
  double Elapsed() const { return std::chrono::duration<double>(Clock::now() - start_).count(); }

 private:
  using Clock = std::chrono::steady_clock;
  Clock::time_point start_ = Clock::now();
};

}  // namespace kaldi
