// Helpers for the files that call CUDA.
#pragma once

#include <cuda_runtime_api.h>

#include <functional>

#include "cudamatrix/gpu/runtime.h"

namespace kaldi::internal::gpu {

[[noreturn]] void ThrowCudaError(cudaError_t status, const char* doing);

inline void Check(cudaError_t status, const char* doing) {
  if (status != cudaSuccess) ThrowCudaError(status, doing);
}

/// As CurrentStream(), but safe while the thread or the process is ending.
cudaStream_t StreamForCleanup() noexcept;
bool IsCapturing(cudaStream_t stream);
/// Runs `work` to its end on a stream of its own.
void RunOnSideStream(const std::function<void()>& work);

/// Makes the Device for the current CUDA device, whose number is `gpu_id`.
const Device* NewGpuDevice(int32 gpu_id);

/// cudaSuccess if this build has kernels for the current device.
cudaError_t ProbeKernels();

/// What the code that this card runs for `kernel` was compiled for: 90 for Hopper, or 0 on failure.
int ArchitectureOf(const void* kernel);
template <class... Parameters>
int ArchitectureOf(void (*kernel)(Parameters...)) {
  return ArchitectureOf(reinterpret_cast<const void*>(kernel));
}

}  // namespace kaldi::internal::gpu
