#include "cudamatrix/gpu/gpu-device.h"

#include <algorithm>
#include <utility>

#include "base/kaldi-error.h"
#include "cudamatrix/gpu/draw-launch.h"
#include "cudamatrix/gpu/index-faults.h"

namespace kaldi::internal::gpu {
namespace {

/// Calls copy_run(to, from, bytes) as seldom as it can, unless copy_rows() can do it all at once.
template <class CopyRun, class CopyRows>
void CopyInPieces(const ByteCopy& copy, size_t most_pitch, const CopyRun& copy_run,
                  const CopyRows& copy_rows) {
  const RelaxedCapture relaxed;
  if (copy.rows == 1 || (copy.to_pitch == copy.row_bytes && copy.from_pitch == copy.row_bytes))
    return Check(copy_run(copy.to, copy.from, copy.rows * copy.row_bytes), "copying");
  if (std::max(copy.to_pitch, copy.from_pitch) <= most_pitch &&
      std::min(copy.to_pitch, copy.from_pitch) >= copy.row_bytes)
    return Check(copy_rows(), "copying");
  for (size_t row = 0; row < copy.rows; ++row) {
    Check(copy_run(static_cast<char*>(copy.to) + row * copy.to_pitch,
                   static_cast<const char*>(copy.from) + row * copy.from_pitch, copy.row_bytes),
          "copying");
  }
}

}  // namespace

GpuDevice::GpuDevice(int32 gpu_id, const Card& card)
    : gpu_id_(gpu_id),
      card_(card),
      name_("GPU " + std::to_string(gpu_id) + " (" + FactsOf(gpu_id).model + ")"),
      most_pitch_(card.Ask(cudaDevAttrMaxPitch)),
      pool_(card) {}

MemoryBlock GpuDevice::Allocate(size_t bytes) const {
  const ActiveGpu on_gpu(*this);
  return pool_.Allocate(bytes);
}

MemoryBlock GpuDevice::PinnedMemory::Allocate(size_t bytes) const {
  const ActiveGpu on_gpu(gpu_);
  return MemoryPool::AllocatePinned(bytes);
}

void GpuDevice::Free(MemoryBlock block) const noexcept {
  if (IsForkedChild()) return;
  try {
    const ActiveGpu on_gpu(*this);
    pool_.Free(std::move(block));
  } catch (const KaldiFatalError& error) {
    error.Dismiss();
    KALDI_VLOG(1) << error.what();  // CUDA has shut down, or failed in a way that lasts.
  }
}

void GpuDevice::TakeOver(std::shared_ptr<BlockOwner>* owner) const {
  const StreamChoice& choice = ChoiceOn(*this);
  if (*owner == choice.queue) return;
  const ActiveGpu on_gpu(*this);
  auto* const earlier = dynamic_cast<Queue*>(owner->get());
  if (earlier == nullptr || gpu::IsCapturing(choice.stream)) return;
  earlier->TryPrecede(choice.stream);  // Between threads, the program waits for itself.
  *owner = choice.queue;
}

void GpuDevice::Copy(const ByteCopy& copy) const {
  const ActiveGpu on_gpu(*this);
  cudaStream_t stream = CurrentStream();
  CopyInPieces(
      copy, most_pitch_,
      [&](void* to, const void* from, size_t bytes) {
        return cudaMemcpyAsync(to, from, bytes, cudaMemcpyDefault, stream);
      },
      [&] {
        return cudaMemcpy2DAsync(copy.to, copy.to_pitch, copy.from, copy.from_pitch, copy.row_bytes,
                                 copy.rows, cudaMemcpyDefault, stream);
      });
}

// A plain copy cannot reach another card's pool.
void GpuDevice::CopyFromPeer(const Device& source, const ByteCopy& copy) const {
  const ActiveGpu on_gpu(*this);
  cudaStream_t stream = CurrentStream();
  const int to_card = card_.Ordinal(), from_card = AsGpu(source).card_.Ordinal();
  CopyInPieces(
      copy, std::min(most_pitch_, AsGpu(source).most_pitch_),
      [&](void* to, const void* from, size_t bytes) {
        return cudaMemcpyPeerAsync(to, to_card, from, from_card, bytes, stream);
      },
      [&] {
        cudaMemcpy3DPeerParms rows{};
        rows.dstPtr = {copy.to, copy.to_pitch, copy.row_bytes, copy.rows};
        rows.srcPtr = {const_cast<void*>(copy.from), copy.from_pitch, copy.row_bytes, copy.rows};
        rows.dstDevice = to_card;
        rows.srcDevice = from_card;
        rows.extent = {copy.row_bytes, copy.rows, 1};
        return cudaMemcpy3DPeerAsync(&rows, stream);
      });
}

void GpuDevice::SetZero(void* memory, size_t bytes) const {
  const ActiveGpu on_gpu(*this);
  Check(cudaMemsetAsync(memory, 0, bytes, CurrentStream()), "zeroing");
}

void GpuDevice::SeedStates(const TauswortheTable& table, uint64 seed, int64 begin,
                           int64 end) const {
  const ActiveGpu on_gpu(*this);
  if (begin == end) return;
  Check(static_cast<cudaError_t>(LaunchSeeding(CurrentStream(), table, seed, begin, end)),
        "seeding a generator");
}

void GpuDevice::Increment(uint64* count) const {
  const ActiveGpu on_gpu(*this);
  Check(static_cast<cudaError_t>(LaunchIncrement(CurrentStream(), count)), "counting a fill");
}

void GpuDevice::Synchronize() const {
  const ActiveGpu on_gpu(*this);
  AwaitStream();
  ThrowNotedIndexFault();
}

IndexFault* GpuDevice::PlaceForIndexFault() const { return gpu::PlaceForIndexFault(IsCapturing()); }

bool GpuDevice::IsCapturing() const {
  const ActiveGpu on_gpu(*this);
  return gpu::IsCapturing(CurrentStream());
}

void GpuDevice::RunOutsideCapture(const std::function<void()>& work) const {
  const ActiveGpu on_gpu(*this);
  RunOnSideStream(work);
}

std::shared_ptr<Queue> GpuDevice::QueueOf(cudaStream_t stream) const {
  const std::lock_guard lock(mutex_);
  if (auto known = queues_[stream].lock()) return known;
  auto queue = std::make_shared<Queue>();
  queues_[stream] = queue;
  std::erase_if(queues_, [](const auto& entry) { return entry.second.expired(); });
  return queue;
}

std::unique_ptr<Handles> GpuDevice::LendHandles() const {
  const std::lock_guard lock(mutex_);
  if (spare_handles_.empty()) return std::make_unique<Handles>();
  std::unique_ptr<Handles> handles = std::move(spare_handles_.back());
  spare_handles_.pop_back();
  handles->is_fresh_from_another_thread = true;
  return handles;
}

void GpuDevice::TakeBack(std::unique_ptr<Handles> handles) const {
  const std::lock_guard lock(mutex_);
  if (handles) spare_handles_.push_back(std::move(handles));
}

CuMemoryUsage PoolUsage(const Device& gpu) {
  const ActiveGpu on_gpu(gpu);
  return AsGpu(gpu).Pool().Usage();
}

void TrimPool(const Device& gpu) {
  const ActiveGpu on_gpu(gpu);
  CheckNotCapturing(gpu, "ReleaseCachedMemory");
  AsGpu(gpu).Pool().Trim();
}

CardMemory MemoryOfCard(const Device& gpu) {
  const ActiveGpu on_gpu(gpu);
  return AsGpu(gpu).Pool().MemoryOfCard();
}

}  // namespace kaldi::internal::gpu
