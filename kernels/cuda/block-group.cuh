// A block group is several blocks that share a row. All blocks of the launch must run at once.
#pragma once

#include "kernels/cuda/groups.cuh"

namespace kaldi::internal::gpu {

struct BlockGroups {
  /// Enough for any Total that a block's shared memory could merge.
  static constexpr int kMostWords = 64;

  /// Each thread of a block reads the totals of up to two.
  static constexpr int kMostBlocks = 2 * kBlockSize;

  int blocks_in_group;
  /// Zeros at first, and not needed by block groups of one. Each block has two boards of
  /// kMostWords, which it uses in turn.
  uint64* boards;
};

class BlockGroup {
 public:
  __device__ explicit BlockGroup(const BlockGroups& block_groups)
      : block_groups_(block_groups),
        index_(blockIdx.x / block_groups.blocks_in_group),
        rank_(blockIdx.x - index_ * block_groups.blocks_in_group) {}

  __device__ int Index() const { return index_; }
  __device__ int Count() const { return gridDim.x / block_groups_.blocks_in_group; }
  __device__ int Threads() const { return block_groups_.blocks_in_group * blockDim.x; }
  __device__ int Member() const { return rank_ * blockDim.x + threadIdx.x; }

  /// Gives every thread the total of its block group, from the totals of its warps. Each word
  /// travels with the number of the merge, so a reader knows a fresh one when it sees it.
  template <class Reducer>
  __device__ __forceinline__ typename Reducer::Total Merge(const Reducer& reducer,
                                                           typename Reducer::Total total) {
    constexpr int kWords = kWordsOf<typename Reducer::Total>;
    static_assert(kWords <= BlockGroups::kMostWords,
                  "the Total of a row may have at most 256 bytes");
    total = MergeWarps(reducer, total, blockDim.x);
    const int blocks = block_groups_.blocks_in_group;
    if (blocks == 1) return total;
    volatile uint64* board =
        block_groups_.boards + (2 * index_ + ++merges_ % 2) * blocks * BlockGroups::kMostWords;
    uint32 words[kWords] = {};
    memcpy(words, &total, sizeof total);
#pragma unroll
    for (int i = 0; i < kWords; ++i) {
      if (threadIdx.x == 0) board[i * blocks + rank_] = JoinWords(words[i], merges_);
    }
    total = reducer.Start();
    const int readers = blocks <= kWarpSize ? kWarpSize : blockDim.x;
    const int each = blocks <= readers ? 1 : 2, first = (threadIdx.x & (readers - 1)) * each;
    for (int block = first; block < min(blocks, first + each); ++block) {
      for (bool is_fresh = false; !is_fresh;) {
        is_fresh = true;
#pragma unroll
        for (int i = 0; i < kWords; ++i) {
          const uint64 slot = board[i * blocks + block];
          words[i] = LowWord(slot);
          is_fresh &= HighWord(slot) == merges_;
        }
      }
      typename Reducer::Total part;
      memcpy(&part, words, sizeof part);
      total = reducer.Merge(total, part);
    }
    return MergeInPairs(reducer, total, readers);
  }

 private:
  const BlockGroups block_groups_;
  const int index_, rank_;
  uint32 merges_ = 0;
};

}  // namespace kaldi::internal::gpu
