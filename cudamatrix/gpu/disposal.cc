#include "cudamatrix/gpu/disposal.h"

#include <utility>

namespace kaldi::internal::gpu {

Disposal::Disposal() {
  Check(cudaStreamCreateWithFlags(&stream_, cudaStreamNonBlocking), "creating a stream");
}

void Disposal::Add(void* memory, std::shared_ptr<Queue> queue) {
  const std::lock_guard lock(mutex_);
  waiting_[std::move(queue)].push_back(memory);
  is_any_waiting_ = true;
}

Disposal::Waiting Disposal::TakeWaiting() {
  const std::lock_guard lock(mutex_);
  is_any_waiting_ = false;
  return std::exchange(waiting_, {});
}

void Disposal::Free(const Waiting::value_type& entry) const {
  for (void* memory : entry.second)
    Check(entry.first ? cudaFreeAsync(memory, stream_) : cudaFreeHost(memory), "freeing memory");
}

void Disposal::Collect() {
  if (!is_any_waiting_.load(std::memory_order_relaxed)) return;
  const RelaxedCapture relaxed;
  for (auto& entry : TakeWaiting()) {
    if (!entry.first || entry.first->TryPrecede(stream_)) {
      Free(entry);
      continue;
    }
    const std::lock_guard lock(mutex_);
    std::vector<void*>& kept = waiting_[entry.first];
    kept.swap(entry.second);
    kept.insert(kept.end(), entry.second.begin(), entry.second.end());
    is_any_waiting_ = true;
  }
}

void Disposal::CollectAll() {
  Collect();
  const Waiting rest = TakeWaiting();
  if (rest.empty()) return;
  Check(cudaDeviceSynchronize(), "waiting for the GPU");
  for (const auto& entry : rest) Free(entry);
}

void Disposal::AwaitFrees() const { Check(cudaStreamSynchronize(stream_), "waiting for a stream"); }

}  // namespace kaldi::internal::gpu
