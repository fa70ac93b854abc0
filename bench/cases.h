// Benchmarks are named "device/work/who", which is how the scripts lay out their tables.
#pragma once

#include <benchmark/benchmark.h>

#include <functional>
#include <string>

#include "cudamatrix/cu-matrix-lib.h"

namespace kaldi::bench {

constexpr int32 kCpuElements = 1 << 24;

using Call = std::function<void()>;

inline void SelectGpu() {
  if (!CuDevice::Instantiate().Enabled()) CuDevice::Instantiate().SelectGpuId("yes");
}

inline CuStream Stream() { return CuDevice::Instantiate().Stream(); }

inline void Check(int status) {
  if (status != 0) KALDI_ERR << "a call to CUDA or its libraries failed with status " << status;
}

/// prepare() allocates, and returns the call to time. A round is `calls` of it between two waits
/// for the GPU. The scripts take the median round.
inline void AddCase(const std::string& name, int calls, const std::function<Call()>& prepare,
                    int rounds = 9, int warm_ups = 2) {
  const auto run = [=](benchmark::State& state) {
    const Call call = prepare();
    for (int i = 0; i < warm_ups; ++i) call();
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
      ->Repetitions(rounds)
      ->ReportAggregatesOnly()
      ->Unit(benchmark::kMicrosecond);
}

/// For calls that vary with the host. The scripts shuffle the rounds of these together.
inline void AddSmallCase(const std::string& name, int calls, const std::function<Call()>& prepare) {
  AddCase("small " + name, calls, prepare, /*rounds=*/45);
}

}  // namespace kaldi::bench
