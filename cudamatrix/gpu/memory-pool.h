#pragma once

#include "cudamatrix/gpu/card.h"
#include "cudamatrix/gpu/graph-memory.h"

namespace kaldi::internal::gpu {

/// One GPU's memory, and the host memory that is pinned for it. The GPU must be active.
class MemoryPool {
 public:
  explicit MemoryPool(const Card& card);

  /// In the order of the calling thread's stream, which the block remembers.
  Block Allocate(size_t bytes);
  static Block AllocatePinned(size_t bytes);
  /// The block outlasts the work of the stream that it remembers, and that of the calling thread's.
  void Free(Block block);

  CuMemoryUsage Usage();
  /// Gives the driver what is not in use.
  void Trim();
  CardMemory MemoryOfCard() const;

 private:
  void* AllocateOnCurrentStream(size_t bytes);
  uint64 Attribute(cudaMemPoolAttr attribute) const;
  void SetAttribute(cudaMemPoolAttr attribute, uint64 value) const;

  const Card& card_;
  size_t total_bytes_ = 0;
  cudaMemPool_t pool_ = nullptr;
  Disposal disposal_;
  GraphMemory graphs_{&disposal_};
};

}  // namespace kaldi::internal::gpu
