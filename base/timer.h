#pragma once

#include <chrono>

#include "base/kaldi-error.h"

namespace kaldi {

/// Wall-clock time. GPU calls return early, so call SynchronizeGpu() before reading it.
class Timer {
 public:
  Timer() = default;
  /// The timer starts either way.
  explicit Timer(bool /*start*/) {}

  void Reset() { start_ = Clock::now(); }
  /// Seconds since construction or the last Reset().
  double Elapsed() const { return std::chrono::duration<double>(Clock::now() - start_).count(); }

 private:
  using Clock = std::chrono::steady_clock;
  Clock::time_point start_ = Clock::now();
};

/// Adds its lifetime to the total for `name`. The totals are logged when the program ends.
class Profiler {
 public:
  explicit Profiler(const char* name) : name_(name) {}
  ~Profiler();

 private:
  const char* name_;
  Timer timer_;
};

}  // namespace kaldi

/// Times the rest of the enclosing function.
#define KALDI_PROFILE const ::kaldi::Profiler kaldi_profiler(__func__)
