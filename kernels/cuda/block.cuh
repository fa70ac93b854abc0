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

}  // namespace kaldi::internal::gpu
