#pragma once

#include <atomic>
#include <mutex>

#include "cudamatrix/gpu/cuda-support.h"

namespace kaldi::internal::gpu {

/// A stream, as the memory that was allocated on it remembers it. It holds no handle: a caller's
/// stream may be destroyed after its scope, and no thread can name another's default stream.
class Queue final : public BlockOwner {
 public:
  ~Queue() override;

  // A scope calls these, and so does a thread for its default stream.
  void Enter();
  /// With a stream, its work so far is marked for TryPrecede.
  void Leave(const cudaStream_t* unfinished);

  /// A thread's default stream is idle from a wait until its next work.
  void SetIdle(bool is_idle) { is_idle_.store(is_idle, std::memory_order_release); }

  /// Makes `later` wait for the queue's work. False, with nothing done, if the work is out of reach
  /// because another thread has the stream, or because it is being captured.
  bool TryPrecede(cudaStream_t later);

 private:
  std::mutex mutex_;
  int users_ = 0;
  cudaEvent_t left_at_ = nullptr;
  std::atomic<bool> is_idle_{false};
};

}  // namespace kaldi::internal::gpu
