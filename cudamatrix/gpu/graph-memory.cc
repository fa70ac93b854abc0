#include "cudamatrix/gpu/graph-memory.h"

#include <optional>
#include <utility>

namespace kaldi::internal::gpu {
namespace {

struct Capture {
  cudaGraph_t graph = nullptr;
  unsigned long long id = 0;
  cudaStreamCaptureStatus status = cudaStreamCaptureStatusNone;

  explicit Capture(cudaStream_t stream) {
    Check(cudaStreamGetCaptureInfo(stream, &status, &id, &graph), "querying a stream");
  }
  bool HasFailed() const { return status != cudaStreamCaptureStatusActive; }
};

}  // namespace

/// A block that objects and graphs share. The last of them to let go frees it.
struct GraphMemory::Shared final : BlockOwner {
  Shared(Disposal* its_disposal, void* its_memory, std::shared_ptr<Queue> its_queue)
      : disposal(its_disposal), memory(its_memory), queue(std::move(its_queue)) {}
  ~Shared() override {
    if (!IsForkedChild()) disposal->Add(memory, std::move(queue));
  }

  Disposal* disposal;
  void* memory;
  std::shared_ptr<Queue> queue;
  std::optional<uint64> made_in;  ///< The capture, unless it is older than any.
  size_t bytes = 0;
};

void GraphMemory::Retain(cudaGraph_t graph, const std::shared_ptr<Shared>& shared) {
  using Hold = std::shared_ptr<Shared>;
  const cudaHostFn_t let_go = [](void* hold) { delete static_cast<Hold*>(hold); };
  cudaUserObject_t object = nullptr;
  Check(cudaUserObjectCreate(&object, new Hold(shared), let_go, 1, cudaUserObjectNoDestructorSync),
        "giving memory to a graph");
  Check(cudaGraphRetainUserObject(graph, object, 1, cudaGraphUserObjectMove),
        "giving memory to a graph");
}

MemoryBlock GraphMemory::Allocate(const StreamChoice& choice, size_t bytes,
                                  const std::function<void*()>& allocate) {
  const Capture capture(choice.stream);
  if (capture.HasFailed()) ThrowCudaError(cudaErrorStreamCaptureInvalidated, "allocating");
  {
    const std::lock_guard lock(mutex_);
    if (const auto freed =
            vacant_.extract({capture.id, choice.queue.get(), choice.stream, bytes})) {
      if (const auto shared = freed.mapped().lock()) return {shared->memory, shared};
    }
    std::erase_if(vacant_, [](const auto& entry) { return entry.second.expired(); });
  }
  const auto shared = std::make_shared<Shared>(disposal_, allocate(), choice.queue);
  shared->made_in = capture.id;
  shared->bytes = bytes;
  Retain(capture.graph, shared);
  return {shared->memory, shared};
}

void GraphMemory::Free(const StreamChoice& choice, MemoryBlock block) {
  auto shared = std::dynamic_pointer_cast<Shared>(block.owner);
  if (!shared) {
    shared = std::make_shared<Shared>(disposal_, block.memory,
                                      std::static_pointer_cast<Queue>(std::move(block.owner)));
  }
  const Capture capture(choice.stream);
  if (capture.HasFailed()) return;
  // What is older holds values that every replay may read, so it is not used again.
  if (shared->made_in != capture.id) return Retain(capture.graph, shared);
  const std::lock_guard lock(mutex_);
  vacant_.emplace(Slot{capture.id, choice.queue.get(), choice.stream, shared->bytes}, shared);
}

}  // namespace kaldi::internal::gpu
