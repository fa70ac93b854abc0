// A row that a group keeps in its registers, so that memory is read once. It offers what
// kernels/ops/row.h describes.
#pragma once

#include "kernels/cuda/block-group.cuh"

namespace kaldi::internal::gpu {

/// The packs that a thread holds of a short row, and of a long one.
template <int N>
constexpr int kShortShare = N == 1 ? 8 : 4;
template <int N, int kPackLength>
constexpr int kLongShare = 8 * kPackLength / N;

/// With single elements, both ways add in the order of kernels/ops/ordered-totals.h.
///
/// The threads of a short row are a power of two, and take turns along it. A long row is cut into a
/// segment for each warp, so that the steps between a thread's packs are constants.
enum class Holders { kGroup, kWarps, kBlockGroup };

/// A thread's share of a row: K packs of N elements.
template <int N, int K, Holders kHolders>
struct RowShare {
  static constexpr int kSegment = kWarpSize * N * K;

  int64 row;
  int cols;  ///< 0 for a group past the last row, which must still reach the barriers.
  int group;
  /// Of the segment, which for a short row is all of it.
  int begin = 0, length;
  int own;  ///< Where in the segment the thread starts.
  BlockGroup* block_group = nullptr;

  __device__ RowShare(Extent extent, int group_size) : group(group_size) {
    const bool shares_block = group < blockDim.x;  // It is then a power of two.
    row = shares_block ? (int64{blockIdx.x} * blockDim.x + threadIdx.x) >> (__ffs(group) - 1)
                       : blockIdx.x;
    cols = row < extent.rows ? static_cast<int>(extent.cols) : 0;
    row = min(row, extent.rows - 1);
    Place(shares_block ? threadIdx.x & (group - 1) : threadIdx.x);
  }

  __device__ RowShare(int64 row_index, int64 row_length, BlockGroup* its_block_group)
      : row(row_index),
        cols(static_cast<int>(row_length)),
        group(kBlockSize),
        block_group(its_block_group) {
    Place(block_group->Member());
  }

  __device__ bool IsLeader() const { return begin + own == 0 && cols > 0; }

  template <class Reducer>
  __device__ __forceinline__ auto Merge(const Reducer& reducer,
                                        typename Reducer::Total total) const {
    if constexpr (kHolders == Holders::kBlockGroup) {
      return block_group->Merge(reducer, MergeGroup(reducer, total, kWarpSize));
    } else {
      if constexpr (kHolders == Holders::kWarps) __builtin_assume(group >= kWarpSize);
      return MergeGroup(reducer, total, group);
    }
  }

  /// Calls visit(k, position) for each pack from `first` to before `last` that lies in the row.
  template <class Visit>
  __device__ __forceinline__ void TestEachPack(const Visit& visit, int first = 0,
                                               int last = K) const {
    int left = length - own;
    asm volatile(""
                 : "+r"(left));  // To keep the tests' results would cost more than to repeat them.
#pragma unroll
    for (int k = first; k < last; ++k) {
      if (k * Step() < left) visit(k, PositionOf(k));
    }
  }

  /// The same for all, with one test for several, so that long work on them can overlap.
  template <class Visit>
  __device__ __forceinline__ void ForEachPack(const Visit& visit) const {
    constexpr int kTogether = N == 1 ? 4 : 2;
#pragma unroll
    for (int first = 0; first < K; first += kTogether) {
      if ((first + kTogether) * Step() <= length) [[likely]] {
#pragma unroll
        for (int k = first; k < first + kTogether; ++k) visit(k, PositionOf(k));
      } else if (first * Step() < length) {
        TestEachPack(visit, first, first + kTogether);
      }
    }
  }

 private:
  __device__ int Step() const { return (kHolders == Holders::kGroup ? group : kWarpSize) * N; }
  __device__ Position PositionOf(int k) const { return {row, int64{begin + own} + k * Step()}; }

  __device__ void Place(uint32 member) {
    own = member * N;
    if constexpr (kHolders != Holders::kGroup) {
      begin = member / kWarpSize * kSegment;
      own = member % kWarpSize * N;
    }
    length = cols - begin;
  }
};

template <class T, int N, int K>
struct HeldPacks {
  Pack<T, N> at[K];
};

template <int N, int K, Holders kHolders, class Operand>
__device__ __forceinline__ auto Hold(const RowShare<N, K, kHolders>& share,
                                     const Operand& operand) {
  HeldPacks<typename Operand::Value, N, K> held{};
  share.TestEachPack([&](int k, Position p) { held.at[k] = operand.template Load<N>(p); });
  return held;
}

/// Closes over the inputs, so that inputs(k, use) calls use(pack k of each).
template <class... Held>
__device__ __forceinline__ auto Together(const Held&... held) {
  return [=](int k, const auto& use) { use(held.at[k]...); };
}

template <int N, int K, Holders kHolders, class Output, class Inputs>
struct HeldRow {
  int64 index;
  bool is_leader;
  RowShare<N, K, kHolders> share;
  Output output;
  Inputs inputs;

  __device__ HeldRow(const RowShare<N, K, kHolders>& row_share, const Output& target,
                     const Inputs& held)
      : index(row_share.row),
        is_leader(row_share.IsLeader()),
        share(row_share),
        output(target),
        inputs(held) {}

  /// Calls visit(i, the inputs' element i) for each element of pack k.
  template <class Visit>
  __device__ __forceinline__ void VisitPack(int k, const Visit& visit) const {
    inputs(k, [&](const auto&... packs) {
#pragma unroll
      for (int i = 0; i < N; ++i) visit(i, packs.at[i]...);
    });
  }

  template <class Reducer>
  __device__ __forceinline__ typename Reducer::Total Total(Reducer reducer) const {
    auto total = reducer.Start();
    share.ForEachPack([&](int k, Position) {
      VisitPack(k, [&](int, auto... values) { total = reducer.Add(total, values...); });
    });
    return share.Merge(reducer, total);
  }

  template <class Functor>
  __device__ __forceinline__ void Write(Functor functor) const {
    auto results = Hold(share, output);
    share.ForEachPack([&](int k, Position p) {
      VisitPack(k, [&](int i, auto... values) { functor(results.at[k].at[i], values...); });
      output.Store(p, results.at[k]);
    });
    if (kHolders != Holders::kBlockGroup && is_leader) CompleteRow(output, index, share.cols);
  }

  template <class Function>
  __device__ __forceinline__ auto Through(Function function) const {
    HeldPacks<typename Output::Value, N, K> results{};
    share.ForEachPack([&](int k, Position) {
      VisitPack(k, [&](int i, auto... values) { results.at[k].at[i] = function(values...); });
    });
    return HeldRow<N, K, kHolders, Output, decltype(Together(results))>(share, output,
                                                                        Together(results));
  }
};

}  // namespace kaldi::internal::gpu
