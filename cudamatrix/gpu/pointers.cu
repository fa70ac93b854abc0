// A table of pointers travels as a kernel's argument. A copy from pageable memory may read it after
// the call has returned, and so would a graph at every replay.
#include <algorithm>

#include "cudamatrix/gpu/launch.cuh"

namespace kaldi::internal::gpu {
namespace {

constexpr int kPointersAtOnce = 480;  // A kernel's arguments may take 4 KB.

struct Pointers {
  void* at[kPointersAtOnce];
};

__global__ void StorePointersKernel(void** table, const __grid_constant__ Pointers pointers) {
  AwaitEarlierWork();
  table[threadIdx.x] = pointers.at[threadIdx.x];
}

}  // namespace

void StorePointers(void** table, void* const* pointers, int64 count) {
  for (int64 done = 0; done < count; done += kPointersAtOnce) {
    const auto length = static_cast<int>(std::min<int64>(kPointersAtOnce, count - done));
    Pointers part{};
    std::copy_n(pointers + done, length, part.at);
    Launch(StorePointersKernel, 1, length, table + done, part);
  }
}

}  // namespace kaldi::internal::gpu
