// The GPU's square root starts from a hardware estimate, so it is checked for every input.
#include "base/portable-math.h"
#include "tests/support/support.h"

namespace kaldi::test {
namespace {

__global__ void CountWrongRoots(uint32 first_bits, int32* wrong) {
  const auto x = portable::BitCast<float>(first_bits + blockIdx.x * blockDim.x + threadIdx.x);
  if (portable::SqrtOfPositive(x) != __fsqrt_rn(x)) atomicAdd(wrong, 1);
}

TEST_F(GpuTest, SqrtOfPositiveIsCorrectlyRounded) {
  const auto first = portable::BitCast<uint32>(0x1p-100F);
  const auto end = portable::BitCast<uint32>(INFINITY);
  CuArray<int32> wrong(1);
  CountWrongRoots<<<(end - first) / 256, 256, 0, CuDevice::Instantiate().Stream()>>>(first,
                                                                                     wrong.Data());
  ASSERT_EQ(cudaGetLastError(), cudaSuccess);
  int32 count = -1;
  wrong.CopyToHost(&count);
  EXPECT_EQ(count, 0);
}

}  // namespace
}  // namespace kaldi::test
