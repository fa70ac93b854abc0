// Helpers for the files that call CUDA.
#pragma once

#include <cuda_runtime_api.h>

#include "cudamatrix/gpu/runtime.h"

namespace kaldi::internal::gpu {

[[noreturn]] void ThrowCudaError(cudaError_t status, const char* doing);

inline void Check(cudaError_t status, const char* doing) {
  if (status != cudaSuccess) ThrowCudaError(status, doing);
}

/// Lets this thread allocate and wait without ruining a graph that some thread is capturing.
class RelaxedCapture {
 public:
  RelaxedCapture() { cudaThreadExchangeStreamCaptureMode(&mode_); }
  ~RelaxedCapture() { cudaThreadExchangeStreamCaptureMode(&mode_); }
  RelaxedCapture(const RelaxedCapture&) = delete;
  RelaxedCapture& operator=(const RelaxedCapture&) = delete;

 private:
  cudaStreamCaptureMode mode_ = cudaStreamCaptureModeRelaxed;
};

bool IsCapturing(cudaStream_t stream);
/// Makes what is queued on `later` from now on wait for what `earlier` holds now.
void OrderStreams(cudaStream_t earlier, cudaStream_t later);

/// Whether this process was forked from one that had opened a GPU. Any call to CUDA may then crash.
bool IsForkedChild();
void WatchForForks();
constexpr const char* kForked =
    "this process was forked after a GPU was opened, and CUDA does not survive a fork; fork first, "
    "or start a new program";

/// cudaSuccess if this build has kernels for the current device.
cudaError_t ProbeKernels();

/// Sets `count` pointers at `table`, on the active GPU. The host's may go as soon as it returns.
void StorePointers(void** table, void* const* pointers, int64 count);

}  // namespace kaldi::internal::gpu
