#include "cudamatrix/gpu/mailbox.h"

#include <algorithm>
#include <atomic>
#include <memory>

#include "base/integer-math.h"
#include "cudamatrix/gpu/gpu-device.h"
#include "cudamatrix/gpu/index-faults.h"

namespace kaldi::internal::gpu {
namespace {

// About a millisecond. Longer waits go to CUDA, which reports failures and may sleep.
constexpr int kMostLooks = 1 << 21;
constexpr int kLooksBeforeFlush = 1 << 15;

/// Under WSL the driver holds launches back until something asks about their stream.
void FlushLaunches() {
  const RelaxedCapture relaxed;
  const cudaError_t status = cudaStreamQuery(CurrentStream());
  if (status != cudaErrorNotReady) Check(status, "waiting for the GPU");
  if (cudaPeekAtLastError() == cudaErrorNotReady) cudaGetLastError();
}

}  // namespace

Mailbox& Mailbox::OfThisThread() {
  std::unique_ptr<Mailbox>& own = OwnHandles().mailbox;
  if (!own) own = std::make_unique<Mailbox>();
  return *own;
}

Mailbox::Mailbox()
    : slots_("a scalar result", ActiveDevice().StagingMemory(), {1, kSlots}, sizeof(uint64)) {}

MailboxAddress Mailbox::Open() {
  // At the start, and whenever the stamps run out, no slot may seem fresh.
  if (stamp_ == 0 || stamp_ == UINT32_MAX) {
    std::fill_n(slots_.As<uint64>(), kSlots, 0);
    stamp_ = 0;
  }
  return {slots_.As<uint64>(), ++stamp_};
}

void Mailbox::Collect(int64 first, int64 count, uint32* words) const {
  for (int64 i = 0; i < count; ++i) {
    const std::atomic_ref slot(slots_.As<uint64>()[first + i]);
    for (int looks = 0; HighWord(slot.load(std::memory_order_acquire)) != stamp_; ++looks) {
      if (looks == kLooksBeforeFlush && first + i == 0) FlushLaunches();
      if (looks < kMostLooks) continue;
      ActiveDevice().Synchronize();
      break;
    }
    words[i] = LowWord(slot.load(std::memory_order_relaxed));
  }
  ThrowNotedIndexFault();
}

}  // namespace kaldi::internal::gpu
