#include "cudamatrix/gpu/cuda-support.h"

#include <pthread.h>

#include <atomic>
#include <cstdlib>
#include <optional>

#include "base/kaldi-error.h"

namespace kaldi::internal::gpu {
namespace {

std::atomic<bool> is_forked_child{false};
std::optional<int> exit_status;

// The driver's finaliser waits for each per-thread stream, through memory that a child does not
// inherit. This runs before it, and after the program's own destructors. glibc lets exit() be
// called again, and then goes on with what is left but for the libraries' finalisers.
[[gnu::destructor(101)]] void SpareChildTheDriver() {
  if (IsForkedChild() && exit_status) std::exit(*exit_status);
}

}  // namespace

void ThrowCudaError(cudaError_t status, const char* doing) {
  cudaGetLastError();  // So that the caller's own checks do not find it again.
  CUMATRIX_THROW_AS(GpuError) << "CUDA failed while " << doing << ": "
                              << cudaGetErrorString(status);
}

bool IsCapturing(cudaStream_t stream) {
  cudaStreamCaptureStatus status = cudaStreamCaptureStatusNone;
  Check(cudaStreamIsCapturing(stream, &status), "querying a stream");
  return status != cudaStreamCaptureStatusNone;
}

void OrderStreams(cudaStream_t earlier, cudaStream_t later) {
  // Captured work runs when its graph is launched, and the caller orders that.
  if (earlier == later || IsCapturing(earlier)) return;
  const RelaxedCapture relaxed;
  if (IsCapturing(later)) return Check(cudaStreamSynchronize(earlier), "waiting for a stream");
  cudaEvent_t event = nullptr;
  Check(cudaEventCreateWithFlags(&event, cudaEventDisableTiming), "creating an event");
  cudaError_t status = cudaEventRecord(event, earlier);
  if (status == cudaSuccess) status = cudaStreamWaitEvent(later, event);
  cudaEventDestroy(event);
  Check(status, "ordering two streams");
}

bool IsForkedChild() { return is_forked_child.load(std::memory_order_relaxed); }

void WatchForForks() {
  pthread_atfork(nullptr, nullptr, [] { is_forked_child = true; });
  on_exit([](int status, void* /*unused*/) { exit_status = status; }, nullptr);
}

}  // namespace kaldi::internal::gpu
