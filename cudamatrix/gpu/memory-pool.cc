#include "cudamatrix/gpu/memory-pool.h"

#include <algorithm>
#include <cstdint>
#include <fstream>
#include <string>
#include <utility>

#include "base/kaldi-error.h"
#include "base/number-text.h"
#include "cudamatrix/gpu/gpu-device.h"

namespace kaldi::internal::gpu {
namespace {

/// What the host could still hand out, which counts its page cache. It is 0 if that is not known.
size_t AvailableHostBytes() {
  std::ifstream table("/proc/meminfo");
  size_t kibibytes = 0;
  for (std::string word; table >> word;) {
    if (word == "MemAvailable:") table >> kibibytes;
  }
  return kibibytes * 1024;
}

}  // namespace

MemoryPool::MemoryPool(const Card& card) : card_(card), total_bytes_(MemoryOfCard().total) {
  // A private pool, since the settings of the default one belong to the application.
  cudaMemPoolProps properties{};
  properties.allocType = cudaMemAllocationTypePinned;
  properties.location = {cudaMemLocationTypeDevice, card.Ordinal()};
  Check(cudaMemPoolCreate(&pool_, &properties), "creating the memory pool");
  SetAttribute(cudaMemPoolAttrReleaseThreshold, UINT64_MAX);
  AllowWaitsForReuse(false);
}

MemoryBlock MemoryPool::Allocate(size_t bytes) {
  const RelaxedCapture relaxed;
  const StreamChoice& choice = ChoiceOn(AsGpu(ActiveDevice()));
  if (IsCapturing(choice.stream)) {
    return graphs_.Allocate(choice, bytes, [&] {
      void* memory = nullptr;
      RunOnSideStream([&] { memory = AllocateOnCurrentStream(bytes); });
      return memory;
    });
  }
  disposal_.Collect();
  return {AllocateOnCurrentStream(bytes), choice.queue};
}

void* MemoryPool::AllocateOnCurrentStream(size_t bytes) {
  // Later tries have the memory that the pool was keeping, and then what other threads held up.
  for (int attempt = 0; attempt < 3 && bytes <= total_bytes_; ++attempt) {
    if (attempt == 2) disposal_.CollectAll();
    if (attempt > 0) Trim();
    void* memory = nullptr;
    if (attempt > 0) AllowWaitsForReuse(true);
    const cudaError_t status = cudaMallocFromPoolAsync(&memory, bytes, pool_, CurrentStream());
    if (attempt > 0) AllowWaitsForReuse(false);
    if (status == cudaSuccess) return memory;
    if (status != cudaErrorMemoryAllocation) ThrowCudaError(status, "allocating");
    cudaGetLastError();
  }
  const auto [free, total] = MemoryOfCard();
  CUMATRIX_THROW_AS(OutOfMemoryError)
      << "out of memory (" << ByteCountText(static_cast<double>(free)) << " free of "
      << ByteCountText(static_cast<double>(total)) << ")";
}

MemoryBlock MemoryPool::AllocatePinned(size_t bytes) {
  const RelaxedCapture relaxed;
  void* memory = nullptr;
  if (const cudaError_t status = cudaMallocHost(&memory, bytes); status != cudaSuccess) {
    cudaGetLastError();
    CUMATRIX_THROW_AS(OutOfMemoryError) << "pinning failed: " << cudaGetErrorString(status);
  }
  return {memory, nullptr};
}

void MemoryPool::Free(MemoryBlock block) {
  const RelaxedCapture relaxed;
  const GpuDevice& gpu = AsGpu(ActiveDevice());
  const StreamChoice no_work{&gpu, cudaStreamPerThread, nullptr};
  const StreamChoice* const known = ChoiceIfAny(gpu);
  const StreamChoice& choice = known != nullptr ? *known : no_work;
  if (IsCapturing(choice.stream)) return graphs_.Free(choice, std::move(block));
  if (!block.owner) {
    cudaStreamSynchronize(choice.stream);  // A copy may still be using pinned memory.
    return Check(cudaFreeHost(block.memory), "freeing memory");
  }
  if (block.owner == choice.queue)
    return Check(cudaFreeAsync(block.memory, choice.stream), "freeing memory");

  disposal_.Follow(choice.stream);
  if (auto queue = std::dynamic_pointer_cast<Queue>(block.owner))
    disposal_.Add(block.memory, std::move(queue));
  block.owner.reset();  // What graphs share is added when the last of them lets go too.
  disposal_.Collect();
}

CuMemoryUsage MemoryPool::Usage() {
  const RelaxedCapture relaxed;
  if (!IsCapturing(CurrentStream())) disposal_.Collect();
  return {Attribute(cudaMemPoolAttrUsedMemCurrent), Attribute(cudaMemPoolAttrUsedMemHigh),
          Attribute(cudaMemPoolAttrReservedMemCurrent)};
}

void MemoryPool::Trim() {
  const RelaxedCapture relaxed;
  disposal_.Collect();
  AwaitStream();  // Frees are queued like any other work.
  disposal_.AwaitFrees();
  Check(cudaMemPoolTrimTo(pool_, 0), "trimming the memory pool");
  SetAttribute(cudaMemPoolAttrUsedMemHigh, 0);
}

CardMemory MemoryPool::MemoryOfCard() const {
  CardMemory memory{};
  Check(cudaMemGetInfo(&memory.free, &memory.total), "asking for the free memory");
  // Such a card shares the host's memory, and CUDA counts the page cache as used.
  if (card_.Ask(cudaDevAttrIntegrated) != 0)
    memory.free = std::clamp(AvailableHostBytes(), memory.free, memory.total);
  return memory;
}

void MemoryPool::AllowWaitsForReuse(bool allows) const {
  int value = allows ? 1 : 0;
  Check(cudaMemPoolSetAttribute(pool_, cudaMemPoolReuseAllowInternalDependencies, &value),
        "setting up the memory pool");
}

uint64 MemoryPool::Attribute(cudaMemPoolAttr attribute) const {
  uint64 value = 0;
  Check(cudaMemPoolGetAttribute(pool_, attribute, &value), "querying the memory pool");
  return value;
}

void MemoryPool::SetAttribute(cudaMemPoolAttr attribute, uint64 value) const {
  Check(cudaMemPoolSetAttribute(pool_, attribute, &value), "setting up the memory pool");
}

}  // namespace kaldi::internal::gpu
