// Frees memory that more than one stream may be using, and makes none of them wait.
#pragma once

#include <atomic>
#include <map>
#include <memory>
#include <mutex>
#include <vector>

#include "cudamatrix/gpu/queue.h"

namespace kaldi::internal::gpu {

/// It has a stream of its own, which follows those streams and then frees. The GPU must be active
/// for all but Add.
class Disposal {
 public:
  Disposal();

  /// Whatever is added from now on also outlasts the work that `stream` holds now.
  void Follow(cudaStream_t stream) const { OrderStreams(stream, stream_); }
  /// `memory` is to be freed after the work of `queue`. With no queue it is pinned host memory.
  /// This makes no call to CUDA, so CUDA's callbacks may use it.
  void Add(void* memory, std::shared_ptr<Queue> queue);

  /// Frees the memory whose queue is within reach. The rest waits for a later call.
  void Collect();
  /// Frees the rest too, by waiting for the whole card if there is any.
  void CollectAll();
  void AwaitFrees() const;

 private:
  using Waiting = std::map<std::shared_ptr<Queue>, std::vector<void*>>;

  Waiting TakeWaiting();
  void Free(const Waiting::value_type& entry) const;

  cudaStream_t stream_ = nullptr;
  std::mutex mutex_;
  Waiting waiting_;
  std::atomic<bool> is_any_waiting_{false};
};

}  // namespace kaldi::internal::gpu
