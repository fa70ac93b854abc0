// Repeatable totals on the GPU, in the order that kernels/ops/ordered-totals.h gives. An element
// goes to the same lane whether it is loaded alone or in a pack, so alignment makes no difference.
#pragma once

#include "kernels/cuda/groups.cuh"
#include "kernels/cuda/mailbox-address.h"
#include "kernels/ops/ordered-totals.h"

namespace kaldi::internal::gpu {

/// A warp's total of up to `count` segments from term `begin` on, where count is a power of two
/// that divides the segment's number.
template <int kSegment, class Locate, class Reducer, class... Operands>
__device__ __forceinline__ typename Reducer::Total MergeSegments(const Locate& locate, int64 begin,
                                                                 uint32 count, int64 terms,
                                                                 const Reducer& reducer,
                                                                 const Operands&... operands) {
  // Lane n keeps the total of 2^n segments while it waits for its pair.
  const int lane = threadIdx.x % kWarpSize;
  auto waiting = reducer.Start();
  const auto waiting_at = [&](int level) { return FromPartner(waiting, lane ^ level); };
  uint32 done = 0;
#pragma unroll 1
  for (; done < count && begin < terms; ++done, begin += kSegment) {
    auto total = ReduceStrided<1, kUnrollOf<1, Operands...>>(locate, begin + lane, kWarpSize,
                                                             min(terms, begin + kSegment),
                                                             kWarpSize, reducer, operands...);
    int level = 0;
#pragma unroll 1
    for (; (done >> level & 1) != 0; ++level) total = reducer.Merge(waiting_at(level), total);
    if (lane == level) waiting = total;
  }
  auto total = reducer.Start();
#pragma unroll 1
  for (; done != 0; done &= done - 1) total = reducer.Merge(waiting_at(__ffs(done) - 1), total);
  return total;
}

/// Each list of terms is cut into `count` pieces. A group of whole warps takes each, with `run`
/// segments for a warp.
struct SegmentPieces {
  int64 lists, terms;
  uint32 count, run;
  int group;
};

struct RowLists {
  __device__ auto LocatorOf(int64 row) const {
    return [row](int64 col) { return Position{row, col}; };
  }
};
struct OneList {
  Locator locate;
  __device__ const Locator& LocatorOf(int64 /*list*/) const { return locate; }
};

/// sink(list * pieces.count + piece, its total)
template <class Lists, class Reducer, class Sink, class... Operands>
__global__ void __launch_bounds__(kBlockSize, 4)
    SegmentKernel(Lists lists, SegmentPieces pieces, Reducer reducer, Sink sink,
                  Operands... operands) {
  AwaitEarlierWork();
  constexpr int kSegment = ordered::kSegment<Operands...>;
  const uint32 piece =
      LowWord((int64{blockIdx.x} * kBlockSize + threadIdx.x) >> (__ffs(pieces.group) - 1));
  const int member = threadIdx.x & (pieces.group - 1);
  // The same piece of every row is read at one time, so a vector that they share is read once.
  const uint32 place = piece / LowWord(pieces.lists), list = piece - place * LowWord(pieces.lists);
  const int64 warp = (int64{place} * pieces.group + member) / kWarpSize;
  const auto total =
      MergeWarps(reducer,
                 MergeSegments<kSegment>(lists.LocatorOf(list), warp * pieces.run * kSegment,
                                         pieces.run, pieces.terms, reducer, operands...),
                 pieces.group);
  if (place < pieces.count && member == 0) sink(int64{list} * pieces.count + place, total);
}

constexpr int kPairsShare = 4;

/// Merges the totals of lists' pieces, of which each has `terms`, into fewer pieces. A thread takes
/// kPairsShare, and `run` is not used.
template <class Reducer, class Sink>
__global__ void __launch_bounds__(kMaxBlockSize)
    PairsKernel(const typename Reducer::Total* totals, SegmentPieces pieces, Reducer reducer,
                Sink sink) {
  AwaitEarlierWork();
  const int64 piece = (int64{blockIdx.x} * blockDim.x + threadIdx.x) >> (__ffs(pieces.group) - 1);
  const int member = threadIdx.x & (pieces.group - 1);
  const int64 list = LowWord(piece) / pieces.count;
  const int64 first = ((piece - list * pieces.count) * pieces.group + member) * kPairsShare;
  const auto at = [&](int k) {
    const bool exists = list < pieces.lists && first + k < pieces.terms;
    return exists ? totals[list * pieces.terms + first + k] : reducer.Start();
  };
  const auto own = reducer.Merge(reducer.Merge(at(0), at(1)), reducer.Merge(at(2), at(3)));
  const auto total = reducer.Merge(MergeInPairs(reducer, own, pieces.group), reducer.Start());
  if (list < pieces.lists && member == 0) sink(piece, total);
}

/// The sink of a total over everything.
struct IntoMailbox {
  MailboxAddress mailbox;

  template <class Total>
  __device__ void operator()(int64 /*index*/, Total total) const {
    uint32 words[kWordsOf<Total>] = {};
    memcpy(words, &total, sizeof total);
#pragma unroll
    for (int i = 0; i < kWordsOf<Total>; ++i) mailbox.slots[i] = JoinWords(words[i], mailbox.stamp);
  }
};

template <class Reducer, class... Operands>
__global__ void OneSegmentKernel(Locator locate, int64 terms, Reducer reducer, IntoMailbox sink,
                                 Operands... operands) {
  AwaitEarlierWork();
  const int lanes = ordered::LanesOf(terms);
  const auto total = ReduceStrided<1, kReduceUnroll>(locate, threadIdx.x & (lanes - 1), lanes,
                                                     terms, lanes, reducer, operands...);
  if (threadIdx.x == 0) sink(0, total);
}

/// For rows of one segment, in whole packs. A thread has the N lanes that its packs are added to.
template <int N, class Reducer, class Sink, class... Operands>
__global__ void __launch_bounds__(kBlockSize)
    PackedLanesKernel(Extent extent, int lanes, Reducer reducer, Sink sink, Operands... operands) {
  AwaitEarlierWork();
  const int group = lanes / N, member = threadIdx.x & (group - 1), cols = LowWord(extent.cols);
  const int64 row = (int64{blockIdx.x} * kBlockSize + threadIdx.x) >> (__ffs(group) - 1);
  const auto in_row = [at = min(row, extent.rows - 1)](int64 col) { return Position{at, col}; };
  typename Reducer::Total totals[N];
#pragma unroll
  for (auto& total : totals) total = reducer.Start();
  const auto add = [&](int /*k*/, const auto&... packs) {
#pragma unroll
    for (int i = 0; i < N; ++i) totals[i] = reducer.Add(totals[i], packs.at[i]...);
  };
#pragma unroll 1
  for (int col = member * N; col < cols; col += kReduceUnroll * lanes)
    VisitPacksWithin<N, kReduceUnroll>(in_row, col, lanes, cols - col, add, operands...);

#pragma unroll 1
  for (int distance = group / 2; distance > 0; distance /= 2) {
#pragma unroll
    for (auto& total : totals) total = reducer.Merge(total, FromPartner(total, distance));
  }
#pragma unroll
  for (int half = N / 2; half > 0; half /= 2) {
#pragma unroll
    for (int i = 0; i < half; ++i) totals[i] = reducer.Merge(totals[i], totals[i + half]);
  }
  if (row < extent.rows && member == 0) sink(row, totals[0]);
}

/// A block takes `across` columns of `slots` segments. Each segment has `lines` threads for a
/// column, which have kLineLanes lanes each.
struct ColumnSegments {
  static constexpr int kLineLanes = 4;
  uint32 across, lines, slots;
  uint32 strips, count;
};

/// sink(column * segments.count + segment, its total)
template <class Reducer, class Sink, class... Operands>
__global__ void __launch_bounds__(kBlockSize, 4)
    ColumnSegmentKernel(Extent extent, ColumnSegments segments, Reducer reducer, Sink sink,
                        Operands... operands) {
  AwaitEarlierWork();
  constexpr int kSegment = ordered::kSegment<Operands...>, kLanes = ColumnSegments::kLineLanes;
  constexpr int kUnroll = kUnrollOf<1, Operands...>;
  const uint32 band = blockIdx.x / segments.strips, strip = blockIdx.x - band * segments.strips;
  const uint32 level = threadIdx.x / segments.across, line = level & (segments.lines - 1);
  const uint32 slot = level / segments.lines, segment = band * segments.slots + slot;
  const int64 col = strip * segments.across + (threadIdx.x - level * segments.across);
  const bool exists = slot < segments.slots && segment < segments.count && col < extent.cols;
  const int64 top = int64{segment} * kSegment, step = segments.lines;
  const int64 end = exists ? min(extent.rows, top + kSegment) : 0;

  typename Reducer::Total lanes[kLanes];
#pragma unroll
  for (auto& lane : lanes) lane = reducer.Start();
  const auto in_column = [col](int64 row) { return Position{row, col}; };
  const auto add = [&](int k, const auto&... packs) {
    lanes[k % kLanes] = reducer.Add(lanes[k % kLanes], packs.at[0]...);
  };
  int64 row = top + line;
#pragma unroll 1
  for (; row + (kUnroll - 1) * step < end; row += kUnroll * step)
    VisitPacks<1, kUnroll>(in_column, row, step, add, operands...);
#pragma unroll 1
  for (; row < end; row += 2 * kLanes * step)
    VisitPacksWithin<1, 2 * kLanes>(in_column, row, step, end - row, add, operands...);

  auto total = reducer.Merge(reducer.Merge(lanes[0], lanes[2]), reducer.Merge(lanes[1], lanes[3]));
  __shared__ typename Reducer::Total shared[kBlockSize];
  for (uint32 half = segments.lines / 2; half > 0; half /= 2) {
    if (line >= half && line < 2 * half) shared[threadIdx.x] = total;
    __syncthreads();
    if (exists && line < half)
      total = reducer.Merge(total, shared[threadIdx.x + half * segments.across]);
  }
  if (exists && line == 0) sink(col * segments.count + segment, total);
}

}  // namespace kaldi::internal::gpu
