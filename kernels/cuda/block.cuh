// What every kernel shares.
#pragma once

#include "kernels/cuda/block-sizes.h"

namespace kaldi::internal::gpu {

/// Every kernel must call this before it touches memory or returns.
__device__ __forceinline__ void AwaitEarlierWork() {
#if __CUDA_ARCH__ >= 900
  asm volatile("griddepcontrol.wait;" ::: "memory");
#endif
}

/// threadIdx.x, in a form that keeps what follows from it within a loop, and so out of registers.
__device__ __forceinline__ unsigned ThreadIndexAnew() {
  unsigned index;
  asm volatile("mov.u32 %0, %%tid.x;" : "=r"(index));
  return index;
}

}  // namespace kaldi::internal::gpu
