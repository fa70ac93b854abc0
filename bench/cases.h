// Benchmarks are named "device/work/who", which is how run.py lays out its tables.
#pragma once

#include <benchmark/benchmark.h>

#include <functional>
#include <string>

#include "cudamatrix/cu-matrix-lib.h"

namespace kaldi::bench {

constexpr int32 kCpuElements = 1 << 24;

using Call = std::function<void()>;

/// prepare() allocates, and returns the call to time. A round is `calls` of it between two waits
/// for the GPU. run.py takes the median round.
inline void AddCase(const std::string& name, int calls, const std::function<Call()>& prepare) {
  constexpr int kRounds = 9;
  const auto run = [=](benchmark::State& state) {
    const Call call = prepare();
    for (int i = 0; i < 2; ++i) call();
    while (state.KeepRunning()) {
      SynchronizeGpu();
      const Timer timer;
      for (int i = 0; i < calls; ++i) call();
      SynchronizeGpu();
      state.SetIterationTime(timer.Elapsed() / calls);
    }
  };
  benchmark::RegisterBenchmark(name.c_str(), run)
      ->UseManualTime()
      ->Iterations(1)
      ->Repetitions(kRounds)
      ->ReportAggregatesOnly()
      ->Unit(benchmark::kMicrosecond);
}

}  // namespace kaldi::bench
