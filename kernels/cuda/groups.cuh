// What the reductions share. A group of adjacent threads makes one total. It is a power of two, or
// else a whole block of whole warps. The order of the arithmetic follows from the shape and
// alignment alone, so it is the same in every run.
#pragma once

#include "kernels/cuda/packs.cuh"
#include "kernels/ops/reductions.h"

namespace kaldi::internal::gpu {

constexpr int kReduceUnroll = 4;
/// Single elements need more loads in flight than packs do.
template <int N, class... Operands>
constexpr int kUnrollOf = N > 1 ? kReduceUnroll
                                : ((Operands::kElementBytes + ...) <= 4 ? 4 : 2) * kReduceUnroll;

template <class Total>
constexpr int kWordsOf = DivideRoundingUp(sizeof(Total), sizeof(uint32));

template <class Total>
__device__ __forceinline__ Total FromPartner(Total total, int distance) {
  uint32 words[kWordsOf<Total>] = {};
  memcpy(words, &total, sizeof total);
#pragma unroll
  for (uint32& word : words) word = __shfl_xor_sync(~0U, word, distance);
  memcpy(&total, words, sizeof total);
  return total;
}

// The next four give every thread the total of its group, and all threads of the block call them.

/// Merges adjacent lanes, and then adjacent pairs of them, and so on.
template <class Reducer>
__device__ __forceinline__ typename Reducer::Total MergeLanesInPairs(const Reducer& reducer,
                                                                     typename Reducer::Total total,
                                                                     int lanes) {
#pragma unroll 1
  for (int distance = 1; distance < lanes; distance *= 2)
    total = reducer.Merge(total, FromPartner(total, distance));
  return total;
}

/// Merges the totals of whole warps in that way, with the padding that a repeatable total has.
template <class Reducer>
__device__ __forceinline__ typename Reducer::Total MergeWarps(const Reducer& reducer,
                                                              typename Reducer::Total total,
                                                              int group) {
  if (group <= kWarpSize) return total;
  __shared__ typename Reducer::Total warp_totals[kMaxBlockSize / kWarpSize];
  const int warps = group / kWarpSize;
  const int warp = threadIdx.x / kWarpSize;
  __syncthreads();  // An earlier call may still be reading.
  if (threadIdx.x % kWarpSize == 0) warp_totals[warp] = reducer.Merge(total, reducer.Start());
  __syncthreads();
  const int lanes = 2 << (31 - __clz(warps - 1)), place = threadIdx.x & (lanes - 1);
  total = place < warps ? warp_totals[(warp & -lanes) + place] : reducer.Start();
  return MergeLanesInPairs(reducer, total, lanes);
}

template <class Reducer>
__device__ __forceinline__ typename Reducer::Total MergeInPairs(const Reducer& reducer,
                                                                typename Reducer::Total total,
                                                                int group) {
  return MergeWarps(reducer, MergeLanesInPairs(reducer, total, min(group, kWarpSize)), group);
}

/// A warp merges its second half into its first, until one lane is left.
template <class Reducer>
__device__ __forceinline__ typename Reducer::Total MergeGroup(const Reducer& reducer,
                                                              typename Reducer::Total total,
                                                              int group) {
  if (sizeof total <= sizeof(double) && group >= kWarpSize) {
#pragma unroll
    for (int distance = kWarpSize / 2; distance > 0; distance >>= 1)
      total = reducer.Merge(total, FromPartner(total, distance));
  } else {
#pragma unroll 1
    for (int distance = min(group, kWarpSize) / 2; distance > 0; distance >>= 1)
      total = reducer.Merge(total, FromPartner(total, distance));
  }
  return MergeWarps(reducer, total, group);
}

/// The thread's total of the packs at first, first + step, ... before `end`.
template <int N, int kUnroll, class Locate, class Reducer, class... Operands>
__device__ __forceinline__ typename Reducer::Total OwnTotal(const Locate& locate, int64 first,
                                                            int64 step, int64 end,
                                                            const Reducer& reducer,
                                                            const Operands&... operands) {
  auto total = reducer.Start();
  VisitStrided<N, kUnroll>(
      locate, first, step, end, [&](auto... values) { total = reducer.Add(total, values...); },
      operands...);
  return total;
}

/// The same for its whole group.
template <int N, int kUnroll = kReduceUnroll, class Locate, class Reducer, class... Operands>
__device__ __forceinline__ typename Reducer::Total ReduceStrided(const Locate& locate, int64 first,
                                                                 int64 step, int64 end, int group,
                                                                 const Reducer& reducer,
                                                                 const Operands&... operands) {
  return MergeGroup(reducer, OwnTotal<N, kUnroll>(locate, first, step, end, reducer, operands...),
                    group);
}

}  // namespace kaldi::internal::gpu
