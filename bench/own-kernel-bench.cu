// The binomial as a user's kernel would draw it, with one thread for each element.
#include "bench/samples.h"
#include "cudamatrix/cu-rand-kernel.h"

namespace kaldi::bench {
namespace {

__global__ void BinomialKernel(uint64 step, const float* n, const float* p, float* counts) {
  const uint32 i = blockIdx.x * blockDim.x + threadIdx.x;
  RandStream rng(1, step, i);
  counts[i] = static_cast<float>(sample::Binomial(&rng, n[i], p[i]));
}

[[maybe_unused]] const bool kRegistered = [] {
  for (const BinomialCase& one : kBinomialCases) {
    AddCase("gpu samples/" + std::string(one.name) + "/own kernel", 5, [=] {
      SelectGpu();
      const auto data = std::make_shared<SampleData>(kGpuSamples / kSampleCols, kSampleCols, one.n,
                                                     one.p, RandEngine::kPhilox);
      return [data, step = uint64{0}]() mutable {
        BinomialKernel<<<kGpuSamples / 256, 256, 0, Stream()>>>(
            step++, data->first.Data(), data->second.Data(), data->target.Data());
        Check(cudaGetLastError());
      };
    });
  }
  return true;
}();

}  // namespace
}  // namespace kaldi::bench
