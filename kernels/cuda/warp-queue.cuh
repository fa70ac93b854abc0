#pragma once

#include "kernels/cuda/packs.cuh"

namespace kaldi::internal::gpu {

/// `word`, in a form that the compiler will not work out again at each use. All lanes call it.
__device__ __forceinline__ uint32 KeptInRegister(uint32 word) {
  return __shfl_xor_sync(~0U, word, 0);
}

/// Items that one warp sets aside in shared memory. All its lanes make each call.
template <class Item>
class WarpQueue {
 public:
  __device__ explicit WarpQueue(Item* room)
      : bottom_(KeptInRegister(__cvta_generic_to_shared(room))),
        top_(bottom_),
        lower_lanes_(KeptInRegister((1U << threadIdx.x % kWarpSize) - 1)) {}

  __device__ bool Empty() const { return top_ == bottom_; }
  __device__ bool FillsWarp() const { return top_ - bottom_ >= kWarpSize * sizeof(Item); }

  __device__ void PushIf(bool pushes, const Item& item) {
    const uint32 pushing = __ballot_sync(~0U, pushes);
    if (pushing == 0) return;
    Item* place = At(top_ + __popc(pushing & lower_lanes_) * sizeof(Item));
    if (pushes) *place = item;
    top_ += __popc(pushing) * sizeof(Item);
  }

  /// False in the lanes that are left over.
  __device__ bool Pop(Item* item) {
    const uint32 old_top = top_;
    top_ = FillsWarp() ? top_ - kWarpSize * sizeof(Item) : bottom_;
    const uint32 mine = top_ + threadIdx.x % kWarpSize * sizeof(Item);
    __syncwarp();
    if (mine < old_top) *item = *At(mine);
    __syncwarp();
    return mine < old_top;
  }

 private:
  __device__ static Item* At(uint32 address) {
    return static_cast<Item*>(__cvta_shared_to_generic(address));
  }

  uint32 bottom_, top_;  // Addresses in shared memory.
  uint32 lower_lanes_;
};

}  // namespace kaldi::internal::gpu
