// The memory of captured work. A graph may use a block at every replay, so it keeps the block until
// it is destroyed. CUDA's own memory nodes would not do: such a graph cannot be cloned, and cannot
// be replayed while an object still has the memory.
#pragma once

#include <functional>
#include <map>
#include <memory>
#include <mutex>
#include <tuple>

#include "cudamatrix/gpu/disposal.h"
#include "cudamatrix/gpu/this-thread.h"

namespace kaldi::internal::gpu {

/// The stream of a `choice` is being captured.
class GraphMemory {
 public:
  explicit GraphMemory(Disposal* disposal) : disposal_(disposal) {}

  /// A block that this capture has freed on this stream, or else one from allocate().
  MemoryBlock Allocate(const StreamChoice& choice, size_t bytes,
                       const std::function<void*()>& allocate);
  void Free(const StreamChoice& choice, MemoryBlock block);

 private:
  struct Shared;
  using Slot = std::tuple<uint64, const Queue*, cudaStream_t, size_t>;

  static void Retain(cudaGraph_t graph, const std::shared_ptr<Shared>& shared);

  Disposal* disposal_;
  std::mutex mutex_;
  std::multimap<Slot, std::weak_ptr<Shared>> vacant_;
};

}  // namespace kaldi::internal::gpu
