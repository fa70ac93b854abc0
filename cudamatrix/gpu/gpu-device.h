// All that the library keeps for one GPU.
#pragma once

#include <map>
#include <memory>
#include <mutex>
#include <string>
#include <vector>

#include "cudamatrix/gpu/mailbox.h"
#include "cudamatrix/gpu/memory-pool.h"
#include "matrix/cpu/cpu-device.h"

namespace kaldi::internal::gpu {

/// What a thread needs for itself on a GPU. Each is made at its first use. None is ever destroyed,
/// since that waits for the whole card, and ruins any graph that is being captured.
struct Handles {
  cublasContext* cublas = nullptr;
  cusolverDnContext* cusolver = nullptr;
  cusparseContext* cusparse = nullptr;
  curandGenerator_st* curand = nullptr;
  std::unique_ptr<Mailbox> mailbox;
  bool is_fresh_from_another_thread = false;
};

/// It lasts as long as the process.
class GpuDevice final : public Device {
 public:
  /// The card must be current.
  GpuDevice(int32 gpu_id, const Card& card);

  int32 GpuId() const override { return gpu_id_; }
  bool IsUsable() const override { return !IsForkedChild(); }
  std::string Name() const override { return name_; }
  MemoryBlock Allocate(size_t bytes) const override;
  void Free(MemoryBlock block) const noexcept override;
  void TakeOver(std::shared_ptr<BlockOwner>* owner) const override;
  const Device& StagingMemory() const override { return pinned_; }
  void Copy(const ByteCopy& copy) const override;
  void CopyFromPeer(const Device& source, const ByteCopy& copy) const override;
  void SetZero(void* memory, size_t bytes) const override;
  void SeedStates(const TauswortheTable& table, uint64 seed, int64 begin, int64 end) const override;
  void Increment(uint64* count) const override;
  void Synchronize() const override;
  IndexFault* PlaceForIndexFault() const override;
  bool IsCapturing() const override;
  void RunOutsideCapture(const std::function<void()>& work) const override;

  const Card& ItsCard() const { return card_; }
  MemoryPool& Pool() const { return pool_; }

  /// Scopes on one stream share a queue.
  std::shared_ptr<Queue> QueueOf(cudaStream_t stream) const;

  std::unique_ptr<Handles> LendHandles() const;
  void TakeBack(std::unique_ptr<Handles> handles) const;

 private:
  class PinnedMemory final : public HostDevice {
   public:
    explicit PinnedMemory(const GpuDevice& gpu) : gpu_(gpu) {}
    MemoryBlock Allocate(size_t bytes) const override;
    void Free(MemoryBlock block) const noexcept override { gpu_.Free(std::move(block)); }

   private:
    const GpuDevice& gpu_;
  };

  int32 gpu_id_;
  const Card& card_;
  std::string name_;
  size_t most_pitch_;
  mutable MemoryPool pool_;
  PinnedMemory pinned_{*this};

  mutable std::mutex mutex_;
  mutable std::map<cudaStream_t, std::weak_ptr<Queue>> queues_;
  mutable std::vector<std::unique_ptr<Handles>> spare_handles_;
};

inline const GpuDevice& AsGpu(const Device& gpu) { return static_cast<const GpuDevice&>(gpu); }

/// Null until Select() succeeds.
const GpuDevice* SelectedGpu();

}  // namespace kaldi::internal::gpu
