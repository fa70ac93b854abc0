#pragma once

#include <chrono>

#include "base/kaldi-error.h"

namespace kaldi {

/// Measures wall-clock time. GPU calls return before their work is done, so call SynchronizeGpu()
/// before you read it.
class Timer {
 public:
  Timer() = default;
  /// The argument is ignored: the timer always starts.
  explicit Timer(bool /*start*/) {}

  /// Starts again from 0.
  void Reset() { start_ = Clock::now(); }
  /// The seconds since construction, or since the last Reset().
  double Elapsed() const { return std::chrono::duration<double>(Clock::now() - start_).count(); }

 private:
  using Clock = std::chrono::steady_clock;
  Clock::time_point start_ = Clock::now();
};

/// # Timing a scope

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
