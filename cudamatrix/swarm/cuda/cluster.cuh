// Blocks that run side by side and read each other's shared memory. Before Hopper a cluster is one
// block.
#pragma once

#include "base/kaldi-types.h"

namespace kaldi::internal::gpu {

struct Cluster {
  int blocks;

  /// Where another block has what this one has at `shared`.
  template <class T>
  __device__ __forceinline__ T* In([[maybe_unused]] int block, T* shared) const {
#if __CUDA_ARCH__ >= 900
    return static_cast<T*>(__cluster_map_shared_rank(shared, block));
#else
    return shared;
#endif
  }

  /// Orders a write to another block before the next Meet, which covers only writes at home.
  __device__ __forceinline__ void Fence() const { __threadfence(); }

  /// A barrier, with `meanwhile` run while the other blocks arrive. It does not wait for writes to
  /// global memory, which is what makes cluster_group::sync slow.
  template <class Work>
  __device__ __forceinline__ void Meet(const Work& meanwhile) const {
#if __CUDA_ARCH__ >= 900
    if (blocks > 1) Arrive();
#endif
    meanwhile();
#if __CUDA_ARCH__ >= 900
    if (blocks > 1) return Wait();
#endif
    __syncthreads();
  }

 private:
#if __CUDA_ARCH__ >= 900 && 100 * __CUDACC_VER_MAJOR__ + __CUDACC_VER_MINOR__ >= 1208
  __device__ __forceinline__ static void Arrive() {
    asm volatile(
        "fence.release.sync_restrict::shared::cta.cluster; barrier.cluster.arrive.relaxed;" ::
            : "memory");
  }
  __device__ __forceinline__ static void Wait() {
    asm volatile("barrier.cluster.wait;" ::: "memory");
  }
#elif __CUDA_ARCH__ >= 900
  __device__ __forceinline__ static void Arrive() {
    asm volatile("barrier.cluster.arrive;" ::: "memory");
  }
  __device__ __forceinline__ static void Wait() {
    asm volatile("barrier.cluster.wait;" ::: "memory");
  }
#endif
};

}  // namespace kaldi::internal::gpu
