// What every kernel shares.
#pragma once

namespace kaldi::internal::gpu {

constexpr int kWarpSize = 32;
constexpr int kBlockSize = 256;
constexpr int kMaxBlockSize = 1024;

/// Every kernel must call this before it touches memory or returns.
__device__ __forceinline__ void AwaitEarlierWork() {
#if __CUDA_ARCH__ >= 900
  asm volatile("griddepcontrol.wait;" ::: "memory");
#endif
}

}  // namespace kaldi::internal::gpu
