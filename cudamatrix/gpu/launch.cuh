// Launching kernels. From Hopper on, a kernel may be scheduled while the one before it drains,
// which hides the gap between them.
#pragma once

#include <cuda_runtime.h>

#include "cudamatrix/gpu/card.h"
#include "cudamatrix/gpu/cuda-support.h"
#include "kernels/cuda/block.cuh"

namespace kaldi::internal::gpu {

struct BlockShape {
  int threads;
  size_t shared_bytes;

  BlockShape(int count, size_t bytes = 0) : threads(count), shared_bytes(bytes) {}
};

template <class Kernel>
int ArchitectureOf(Kernel kernel) {
  return Card::Current().ArchitectureOf(AddressOf(kernel));
}

/// Grids are one-dimensional, since the other dimensions stop at 65,535 blocks.
template <class... Parameters, class... Arguments>
cudaError_t LaunchWith(cudaLaunchAttribute attribute, void (*kernel)(Parameters...), int64 blocks,
                       BlockShape block, cudaStream_t stream, const Arguments&... arguments) {
  if (blocks > INT32_MAX) return cudaErrorInvalidConfiguration;
  cudaLaunchConfig_t config{};
  config.gridDim = dim3(static_cast<unsigned>(blocks));
  config.blockDim = dim3(block.threads);
  config.dynamicSmemBytes = block.shared_bytes;
  config.stream = stream;
  config.attrs = &attribute;
  config.numAttrs = attribute.id == cudaLaunchAttributeIgnore ? 0 : 1;
  return cudaLaunchKernelEx(&config, kernel, arguments...);
}

template <class Kernel, class... Arguments>
cudaError_t TryLaunch(Kernel kernel, int64 blocks, BlockShape block, cudaStream_t stream,
                      const Arguments&... arguments) {
  cudaLaunchAttribute early_start{};
  if (ArchitectureOf(kernel) >= 90)
    early_start.id = cudaLaunchAttributeProgrammaticStreamSerialization;
  early_start.val.programmaticStreamSerializationAllowed = 1;
  return LaunchWith(early_start, kernel, blocks, block, stream, arguments...);
}

template <class Kernel, class... Arguments>
void Launch(Kernel kernel, int64 blocks, BlockShape block, const Arguments&... arguments) {
  Check(TryLaunch(kernel, blocks, block, CurrentStream(), arguments...), "launching a kernel");
}

template <class Kernel>
int64 ResidentBlocks(Kernel kernel, int threads) {
  return Card::Current().ResidentBlocks(AddressOf(kernel), threads);
}

/// Runs at most ResidentBlocks() blocks all at once, so that they may wait for each other.
template <class Kernel, class... Arguments>
void LaunchTogether(Kernel kernel, int64 blocks, BlockShape block, const Arguments&... arguments) {
  cudaLaunchAttribute together{};
  together.id = cudaLaunchAttributeCooperative;
  together.val.cooperative = 1;
  Check(LaunchWith(together, kernel, blocks, block, CurrentStream(), arguments...),
        "launching a kernel");
}

}  // namespace kaldi::internal::gpu
