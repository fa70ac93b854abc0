// Runs each random fill on a large matrix, on the GPU if there is one, and prints its speed.
#include <algorithm>
#include <cstdio>
#include <functional>

#include "cudamatrix/cu-matrix-lib.h"

using namespace kaldi;

int main() {
  CuDevice& device = CuDevice::Instantiate();
  device.SelectGpuId("optional");
  const int32 side = device.Enabled() ? 8192 : 4096;
  const double elements = static_cast<double>(side) * side;
  CuMatrix<float> probs(side, side), result(side, side);
  CuRand<float> rand(/*seed=*/0);

  std::printf("Filling %d x %d floats on %s\n", side, side, device.DeviceName().c_str());
  const auto report = [&](const char* name, const CuMatrix<float>& filled,
                          const std::function<void()>& fill) {
    double best = 1e9;
    for (int run = 0; run < 3; ++run) {
      SynchronizeGpu();
      const Timer timer;
      fill();
      SynchronizeGpu();
      best = std::min(best, timer.Elapsed());
    }
    std::printf("  %-14s %8.3f ms  %7.2f billion values/s  mean % .6f\n", name, best * 1e3,
                elements / best / 1e9, filled.Sum() / elements);
  };
  report("RandUniform", probs, [&] { rand.RandUniform(&probs); });
  report("BinarizeProbs", result, [&] { rand.BinarizeProbs(probs, &result); });
  report("RandGaussian", result, [&] { rand.RandGaussian(&result); });
  report("AddGaussNoise", result, [&] { rand.AddGaussNoise(&result, 0.1F); });
  return 0;
}
