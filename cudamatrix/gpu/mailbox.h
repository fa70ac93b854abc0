// Carries results from a kernel to the host sooner than waiting for its stream would.
#pragma once

#include "kernels/cuda/mailbox-address.h"
#include "matrix/device.h"

namespace kaldi::internal::gpu {

/// Pinned memory, with a slot for each word of a result. A slot also holds the stamp of the call
/// that wrote it. One store writes both, so the host knows a fresh word when it sees one.
class Mailbox {
 public:
  static constexpr int64 kSlots = 1 << 13;

  /// On the active GPU.
  static Mailbox& OfThisThread();
  Mailbox();

  /// Starts a call, whose kernel writes JoinWords(word, stamp) to the first slots.
  MailboxAddress Open();
  /// Waits for `count` slots from `first` on, and gives their words. Throws if the GPU has failed.
  void Collect(int64 first, int64 count, uint32* words) const;

 private:
  Buffer slots_;
  uint32 stamp_ = 0;
};

}  // namespace kaldi::internal::gpu
