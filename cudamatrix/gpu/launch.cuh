// Launching kernels. From Hopper on, a kernel may be scheduled while the one before it drains,
// which hides the gap between them.
#pragma once

#include <cuda_runtime.h>

#include "cudamatrix/gpu/cuda-support.h"

namespace kaldi::internal::gpu {

/// Every kernel must call this before it touches memory or returns.
__device__ __forceinline__ void AwaitEarlierWork() {
#if __CUDA_ARCH__ >= 900
  asm volatile("griddepcontrol.wait;" ::: "memory");
#endif
}

struct BlockShape {
  int threads;
  size_t shared_bytes;

  BlockShape(int count, size_t bytes = 0) : threads(count), shared_bytes(bytes) {}
};

/// Grids are one-dimensional, since the other dimensions stop at 65,535 blocks.
template <class... Parameters, class... Arguments>
cudaError_t TryLaunch(void (*kernel)(Parameters...), int64 blocks, BlockShape block,
                      cudaStream_t stream, const Arguments&... arguments) {
  if (blocks > INT32_MAX) return cudaErrorInvalidConfiguration;
  cudaLaunchAttribute early_start{};
  early_start.id = cudaLaunchAttributeProgrammaticStreamSerialization;
  early_start.val.programmaticStreamSerializationAllowed = 1;
  cudaLaunchConfig_t config{};
  config.gridDim = dim3(static_cast<unsigned>(blocks));
  config.blockDim = dim3(block.threads);
  config.dynamicSmemBytes = block.shared_bytes;
  config.stream = stream;
  config.attrs = &early_start;
  config.numAttrs = ArchitectureOf(kernel) >= 90 ? 1 : 0;
  return cudaLaunchKernelEx(&config, kernel, arguments...);
}

template <class Kernel, class... Arguments>
void Launch(Kernel kernel, int64 blocks, BlockShape block, const Arguments&... arguments) {
  Check(TryLaunch(kernel, blocks, block, CurrentStream(), arguments...), "launching a kernel");
}

}  // namespace kaldi::internal::gpu
