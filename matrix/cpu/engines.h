// The random engines on the CPU, a batch of words at a time.
#pragma once

#include "base/kaldi-types.h"
#include "kernels/random/tausworthe.h"

namespace kaldi::internal::cpu {

/// Steps states [first, first + count) `steps` times (1 or 2). Each one's words land side by side.
void DrawTauswortheWords(const TauswortheTable& table, int64 first, int64 count, int steps,
                         uint32* words);

/// The words of blocks [first, first + count).
void DrawPhiloxWords(uint64 seed, uint64 subsequence, uint64 first, int64 count, uint32* words);

constexpr int64 kCountersAtOnce = 32;

/// Replaces counters by their blocks. Word w of each is in row w of `words`, and rows are `stride`
/// apart. It does `count` rounded up to a multiple of kCountersAtOnce.
void ApplyPhilox(uint64 key, int64 count, int64 stride, uint32* words);

}  // namespace kaldi::internal::cpu
