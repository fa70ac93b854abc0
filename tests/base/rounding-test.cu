// Two of the GPU's portable functions start from a hardware estimate, so every input is checked.
#include "base/portable-math.h"
#include "tests/support/support.h"

namespace kaldi::test {
namespace {

struct SqrtIsExact {
  __device__ bool operator()(float x) const { return portable::SqrtOfPositive(x) == __fsqrt_rn(x); }
};

struct ReciprocalIsExact {
  __device__ bool operator()(float x) const {
    return portable::ReciprocalOfModest(x) == __fdiv_rn(1, x);
  }
};

template <class Holds>
__global__ void CountKernel(uint32 first, uint32 last, int32* failures) {
  const uint32 bits = first + blockIdx.x * blockDim.x + threadIdx.x;
  if (bits <= last && !Holds{}(portable::BitCast<float>(bits))) atomicAdd(failures, 1);
}

template <class Holds>
int32 CountFailures(float low, float high) {
  const auto first = portable::BitCast<uint32>(low), last = portable::BitCast<uint32>(high);
  CuArray<int32> failures(1);
  CountKernel<Holds><<<(last - first) / 256 + 1, 256, 0, CuDevice::Instantiate().Stream()>>>(
      first, last, failures.Data());
  EXPECT_EQ(cudaGetLastError(), cudaSuccess);
  int32 count = -1;
  failures.CopyToHost(&count);
  return count;
}

TEST_F(GpuTest, RefinedEstimatesAreCorrectlyRounded) {
  EXPECT_EQ(CountFailures<SqrtIsExact>(0x1p-100F, std::numeric_limits<float>::max()), 0);
  EXPECT_EQ(CountFailures<ReciprocalIsExact>(0x1p-100F, 0x1p100F), 0);
}

}  // namespace
}  // namespace kaldi::test
