// A table of pointers travels as a kernel's argument. A copy from pageable memory may read it after
// the call has returned, and so would a graph at every replay.
#include <algorithm>

#include "cudamatrix/gpu/launch.cuh"

namespace kaldi::internal::gpu {
namespace {

constexpr int kMostAtOnce = 480;  // A kernel's arguments may take 4 KB.

template <int kRoom>
struct Pointers {
  void* at[kRoom];
};

template <int kRoom>
__global__ void StorePointersKernel(void** table,
                                    const __grid_constant__ Pointers<kRoom> pointers) {
  AwaitEarlierWork();
  table[threadIdx.x] = pointers.at[threadIdx.x];
}

/// A launch takes longer with a larger argument, so this finds the least room that will do.
template <int kRoom = kMostAtOnce>
void StorePart(void** table, void* const* pointers, int count) {
  if constexpr (kRoom % 2 == 0) {
    if (count <= kRoom / 2) return StorePart<kRoom / 2>(table, pointers, count);
  }
  Pointers<kRoom> part{};
  std::copy_n(pointers, count, part.at);
  Launch(StorePointersKernel<kRoom>, 1, count, table, part);
}

}  // namespace

void StorePointers(void** table, void* const* pointers, int64 count) {
  for (int64 done = 0; done < count; done += kMostAtOnce)
    StorePart(table + done, pointers + done,
              static_cast<int>(std::min<int64>(kMostAtOnce, count - done)));
}

}  // namespace kaldi::internal::gpu
