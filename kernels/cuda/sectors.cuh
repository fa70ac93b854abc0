// A card writes its memory in sectors, and a store to part of one is slow in two ways. A warp that
// shares its sectors with another takes a quarter longer. And a sector that stays partly written
// takes up to twice as long, unless the cache has been asked for the rest of it.
#pragma once

#include "base/integer-math.h"
#include "kernels/cuda/block-sizes.h"
#include "kernels/ops/operands.h"

namespace kaldi::internal::gpu {

constexpr uint32 kSectorBytes = 32;

/// Around an `if` of its own, the compiler would put a branch.
__device__ __forceinline__ void PrefetchIf(bool is_wanted, const void* address) {
  asm volatile(
      "{ .reg .pred p; setp.ne.b32 p, %0, 0; @p prefetch.global.L2 [%1]; }" ::"r"(int{is_wanted}),
      "l"(address));
}

/// The elements from that one to the next start of a sector.
template <class T>
__device__ __forceinline__ uint32 ElementsToSector(const T* address) {
  return -LowWord(reinterpret_cast<std::uintptr_t>(address)) % kSectorBytes / sizeof(T);
}

/// For a pack that has just been stored, in a row with a gap at either end.
template <int N, class T>
__device__ __forceinline__ void CompleteSector(const T* pack, bool starts_row, bool ends_row) {
  PrefetchIf(
      (starts_row & (ElementsToSector(pack) != 0)) | (ends_row & (ElementsToSector(pack + N) != 0)),
      pack);
}

template <class Operand>
constexpr bool kStoresRows = Operand::kStores&& requires(Operand operand) {
  operand.stride;
};

/// Whether the operand has short rows with gaps between them, and is written without being read.
template <class Operand>
__device__ __forceinline__ bool NeedsCompleting(const Operand& operand, uint32 cols) {
  if constexpr (kStoresRows<Operand>) {
    bool is_read = Operand::kLoads;
    if constexpr (requires { operand.beta; }) is_read = operand.beta != 0;
    return !is_read && operand.stride > cols &&
           cols <= kMostCompletedRowBytes / Operand::kElementBytes;
  } else {
    return false;
  }
}

/// For a row that has just been stored, or soon will be.
template <class Operand>
__device__ __forceinline__ void CompleteRow(const Operand& operand, int64 row, uint32 cols) {
  if constexpr (kStoresRows<Operand>) {
    if (!NeedsCompleting(operand, cols)) return;
    CompleteSector<1>(operand.Address({row, 0}), true, false);
    CompleteSector<1>(operand.Address({row, cols - 1}), false, true);
  }
}

}  // namespace kaldi::internal::gpu
