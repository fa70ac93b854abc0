// Blocks that run side by side and read each other's shared memory. Before Hopper a cluster is one
// block.
#pragma once

#include <cooperative_groups.h>

#include "cudamatrix/gpu/launch.cuh"

namespace kaldi::internal::gpu {

template <class Kernel, class... Arguments>
void LaunchClusters(Kernel kernel, int64 clusters, int blocks_each, BlockShape block,
                    const Arguments&... arguments) {
  cudaLaunchAttribute cluster{};
  if (blocks_each > 1) cluster.id = cudaLaunchAttributeClusterDimension;
  cluster.val.clusterDim = {static_cast<unsigned>(blocks_each), 1, 1};
  Check(LaunchWith(cluster, kernel, clusters * blocks_each, block, CurrentStream(), arguments...),
        "launching a kernel");
}

struct Cluster {
  int blocks;

  /// Where another block has what this one has at `shared`.
  template <class T>
  __device__ __forceinline__ T* In([[maybe_unused]] int block, T* shared) const {
#if __CUDA_ARCH__ >= 900
    return cooperative_groups::cluster_group::map_shared_rank(shared, block);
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
#if __CUDA_ARCH__ >= 900 && CUDART_VERSION >= 12080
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
