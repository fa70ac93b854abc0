// Many small copies in one launch, whose list is the kernel's argument.
#include <algorithm>

#include "base/integer-math.h"
#include "cudamatrix/gpu/launch.cuh"

namespace kaldi::internal::gpu {
namespace {

constexpr int kCopiesAtOnce = 80;  // A kernel's arguments may take 4 KB.

struct Copies {
  ByteCopy at[kCopiesAtOnce];
};

/// `blocks_each` blocks share a copy.
__global__ void __launch_bounds__(kBlockSize)
    CopyEachKernel(uint32 blocks_each, const __grid_constant__ Copies copies) {
  AwaitEarlierWork();
  const ByteCopy& copy = copies.at[blockIdx.x / blocks_each];
  const size_t across = copy.row_bytes / sizeof(uint32);
#pragma unroll 4
  for (size_t n = blockIdx.x % blocks_each * kBlockSize + threadIdx.x; n < copy.rows * across;
       n += blocks_each * kBlockSize) {
    const size_t row = n / across, col = n % across;
    static_cast<uint32*>(copy.to)[row * (copy.to_pitch / sizeof(uint32)) + col] =
        static_cast<const uint32*>(copy.from)[row * (copy.from_pitch / sizeof(uint32)) + col];
  }
}

}  // namespace

void CopyEach(const std::vector<ByteCopy>& copies) {
  constexpr int64 kBytesOfBlock = 4 * kBlockSize * sizeof(uint32), kMostBlocksEach = 2048;
  for (size_t done = 0; done < copies.size(); done += kCopiesAtOnce) {
    const auto count = static_cast<int>(std::min<size_t>(kCopiesAtOnce, copies.size() - done));
    Copies part{};
    std::copy_n(&copies[done], count, part.at);
    size_t most_bytes = 1;
    for (const ByteCopy& copy : part.at)
      most_bytes = std::max(most_bytes, copy.rows * copy.row_bytes);
    const int64 blocks_each =
        std::min(DivideRoundingUp(most_bytes, kBytesOfBlock), kMostBlocksEach);
    Launch(CopyEachKernel, count * blocks_each, kBlockSize, LowWord(blocks_each), part);
  }
}

}  // namespace kaldi::internal::gpu
