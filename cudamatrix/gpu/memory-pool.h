#pragma once

#include "cudamatrix/gpu/card.h"
#include "cudamatrix/gpu/graph-memory.h"

namespace kaldi::internal::gpu {

/// One GPU's memory, and the host memory that is pinned for it. The GPU must be active.
class MemoryPool {
 public:
  explicit MemoryPool(const Card& card);

  /// In the order of the calling thread's stream, which the block remembers.
  MemoryBlock Allocate(size_t bytes);
  static MemoryBlock AllocatePinned(size_t bytes);
  /// The block outlasts the work of the stream that it remembers, and that of the calling thread's.
  void Free(MemoryBlock block);

  CuMemoryUsage Usage();
  /// Gives the driver what is not in use.
  void Trim();
  CardMemory MemoryOfCard() const;

 private:
  void* AllocateOnCurrentStream(size_t bytes);
  /// Whether CUDA may make a stream wait for another, in order to take what that one has freed.
  void AllowWaitsForReuse(bool allows) const;
  uint64 Attribute(cudaMemPoolAttr attribute) const;
  void SetAttribute(cudaMemPoolAttr attribute, uint64 value) const;

  const Card& card_;
  size_t total_bytes_ = 0;
  cudaMemPool_t pool_ = nullptr;
  Disposal disposal_;
  GraphMemory graphs_{&disposal_};
};

}  // namespace kaldi::internal::gpu
