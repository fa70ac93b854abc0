#pragma once

#include "base/kaldi-types.h"

namespace kaldi::internal::gpu {

/// Where a kernel leaves a result for the host. Each slot gets JoinWords(a word, stamp).
struct MailboxAddress {
  uint64* slots;
  uint32 stamp;
};

}  // namespace kaldi::internal::gpu
