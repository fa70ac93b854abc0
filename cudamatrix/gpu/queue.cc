#include "cudamatrix/gpu/queue.h"

#include "cudamatrix/gpu/this-thread.h"

namespace kaldi::internal::gpu {

Queue::~Queue() {
  if (left_at_ != nullptr && !IsForkedChild()) cudaEventDestroy(left_at_);
}

void Queue::Enter() {
  const std::lock_guard lock(mutex_);
  ++users_;
}

void Queue::Leave(const cudaStream_t* unfinished) {
  const std::lock_guard lock(mutex_);
  --users_;
  if (unfinished == nullptr || IsCapturing(*unfinished)) return;
  const RelaxedCapture relaxed;
  if (left_at_ == nullptr)
    Check(cudaEventCreateWithFlags(&left_at_, cudaEventDisableTiming), "creating an event");
  Check(cudaEventRecord(left_at_, *unfinished), "marking a stream");
}

bool Queue::TryPrecede(cudaStream_t later) {
  if (const StreamChoice* own = ChoiceWith(*this)) {
    if (IsCapturing(own->stream)) return false;
    OrderStreams(own->stream, later);
    return true;
  }
  const std::lock_guard lock(mutex_);
  if (users_ > 0) return is_idle_.load(std::memory_order_acquire);
  const RelaxedCapture relaxed;
  if (left_at_ != nullptr) Check(cudaStreamWaitEvent(later, left_at_), "ordering two streams");
  return true;
}

}  // namespace kaldi::internal::gpu
