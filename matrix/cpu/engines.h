// The random engines on the CPU, a batch of words at a time.
#pragma once

#include <array>

#include "base/kaldi-types.h"
#include "kernels/random/tausworthe.h"

namespace kaldi::internal::cpu {

/// Steps states [first, first + count) `steps` times (1 or 2). Each step gives `count` words.
void DrawTauswortheWords(const TauswortheTable& table, int64 first, int64 count, int steps,
                         uint32* words);

/// The words of blocks [first, first + count).
void DrawPhiloxWords(uint64 seed, uint64 subsequence, uint64 first, int64 count, uint32* words);

/// Philox is fastest for a multiple of this many blocks.
constexpr int64 kCountersAtOnce = 32;

/// How many numbers from `first` on have the same high word.
constexpr int64 CountBeforeCarry(uint64 first) { return (int64{1} << 32) - LowWord(first); }

constexpr int64 kStripLength = 256;
using WordRow = std::array<uint32, kStripLength>;

// These put word w of their i-th block in rows[w][i], and may round `count` up to a multiple of 8.
/// The blocks of DrawPhiloxWords.
void DrawPhiloxRows(uint64 seed, uint64 subsequence, uint64 first, int64 count, WordRow* rows);
/// Block `block` of each RandStream `first + offsets[i]`, for offsets below
/// CountBeforeCarry(first).
void DrawStreamWords(uint64 key, uint32 block, uint64 first, const uint16* offsets, int64 count,
                     WordRow* rows);

}  // namespace kaldi::internal::cpu
