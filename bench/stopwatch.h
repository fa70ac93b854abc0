// Times a call in few runs, by CUDA events if a GPU is selected. shapes_peer.py has the same
// method.
#pragma once

#include <cuda_runtime_api.h>

#include <algorithm>
#include <array>

#include "bench/cases.h"

namespace kaldi::bench {

class Stopwatch {
 public:
  Stopwatch() {
    if (!on_gpu_) return;
    for (cudaEvent_t& event : events_) Check(cudaEventCreate(&event));
  }
  Stopwatch(const Stopwatch&) = delete;
  Stopwatch& operator=(const Stopwatch&) = delete;
  ~Stopwatch() {
    if (!on_gpu_) return;
    for (cudaEvent_t event : events_) cudaEventDestroy(event);
  }

  double Microseconds(const Call& call) {
    constexpr double kSlow = 1000, kRound = 150, kMostCalls = 10;
    Mark(0);
    const Timer host;
    call();
    const double on_host = host.Elapsed() * 1e6;
    Mark(1);
    const double first = Since(0);
    // Loading a kernel and growing a pool hold the host up, so this run did neither.
    if (first > kSlow && on_host < first / 20) return first;

    const int calls = static_cast<int>(std::clamp(kRound / first, 1.0, kMostCalls));
    const int rounds = first > 20 * kSlow ? 1 : 2;
    Mark(0);
    for (int round = 1; round <= rounds; ++round) {
      for (int i = 0; i < calls; ++i) call();
      Mark(round);
    }
    return std::min(Since(0), Since(rounds - 1)) / calls;
  }

 private:
  void Mark(int index) {
    if (on_gpu_) {
      Check(cudaEventRecord(events_[index], Stream()));
    } else {
      seconds_[index] = clock_.Elapsed();
    }
  }

  /// The microseconds from that mark to the next.
  double Since(int index) const {
    if (!on_gpu_) return (seconds_[index + 1] - seconds_[index]) * 1e6;
    float milliseconds = 0;
    Check(cudaEventSynchronize(events_[index + 1]));
    Check(cudaEventElapsedTime(&milliseconds, events_[index], events_[index + 1]));
    return milliseconds * 1e3;
  }

  const bool on_gpu_ = CuDevice::Instantiate().Enabled();
  std::array<cudaEvent_t, 3> events_{};
  std::array<double, 3> seconds_{};
  Timer clock_;
};

}  // namespace kaldi::bench
