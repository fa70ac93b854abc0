// The calling thread's stream.
#include <memory>
#include <mutex>
#include <unordered_map>
#include <utility>

#include "cudamatrix/gpu/cuda-support.h"

namespace kaldi::internal::gpu {
namespace {

thread_local cudaStream_t thread_stream = cudaStreamPerThread;

// Whoever joins a thread may then use what it computed.
struct FinishAtThreadExit {
  ~FinishAtThreadExit() { cudaStreamSynchronize(cudaStreamPerThread); }
};

// Lets this thread allocate and wait while some stream is being captured.
class RelaxedCapture {
 public:
  RelaxedCapture() { cudaThreadExchangeStreamCaptureMode(&mode_); }
  ~RelaxedCapture() { cudaThreadExchangeStreamCaptureMode(&mode_); }

 private:
  cudaStreamCaptureMode mode_ = cudaStreamCaptureModeRelaxed;
};

class SideStream {
 public:
  SideStream() {
    Check(cudaStreamCreateWithFlags(&thread_stream, cudaStreamNonBlocking), "creating a stream");
  }
  ~SideStream() { cudaStreamDestroy(std::exchange(thread_stream, previous_)); }

 private:
  cudaStream_t previous_ = thread_stream;
};

}  // namespace

cudaStream_t StreamForCleanup() noexcept {
  int current = -1;
  if (cudaGetDevice(&current) == cudaSuccess && current != OpenedId()) cudaSetDevice(OpenedId());
  return thread_stream;
}

CuStream CurrentStream() {
  thread_local const FinishAtThreadExit finish;
  return StreamForCleanup();
}

void SetCurrentStream(CuStream stream) noexcept { thread_stream = stream; }

void AwaitStream() { Check(cudaStreamSynchronize(CurrentStream()), "waiting for the GPU"); }

bool IsCapturing(cudaStream_t stream) {
  cudaStreamCaptureStatus status = cudaStreamCaptureStatusNone;
  Check(cudaStreamIsCapturing(stream, &status), "querying a stream");
  return status != cudaStreamCaptureStatusNone;
}

int ArchitectureOf(const void* kernel) {
  static std::mutex mutex;
  static auto& known =
      *new std::unordered_map<const void*, int>;  // Static objects may launch during exit.
  const std::lock_guard lock(mutex);
  if (const auto found = known.find(kernel); found != known.end()) return found->second;
  cudaFuncAttributes attributes{};
  if (cudaFuncGetAttributes(&attributes, kernel) != cudaSuccess) return 0;
  return known[kernel] = attributes.ptxVersion;
}

void OrderStreams(CuStream earlier, CuStream later) {
  // Captured work runs when its graph is launched, and the caller orders that.
  if (earlier == later || IsCapturing(earlier)) return;
  if (IsCapturing(later)) {
    const RelaxedCapture relaxed;
    return Check(cudaStreamSynchronize(earlier), "waiting for a stream");
  }
  cudaEvent_t event = nullptr;
  Check(cudaEventCreateWithFlags(&event, cudaEventDisableTiming), "creating an event");
  cudaError_t status = cudaEventRecord(event, earlier);
  if (status == cudaSuccess) status = cudaStreamWaitEvent(later, event);
  cudaEventDestroy(event);
  Check(status, "ordering two streams");
}

void RunOnSideStream(const std::function<void()>& work) {
  const RelaxedCapture relaxed;
  const SideStream side;
  work();
  Check(cudaStreamSynchronize(thread_stream), "waiting for a stream");
}

}  // namespace kaldi::internal::gpu
