// ReduceAll on the GPU. Each block leaves its total in the host's memory, and the host, which must
// wait anyway, merges them. That saves a second launch.
#pragma once

#include "cudamatrix/gpu/groups.cuh"
#include "cudamatrix/gpu/mailbox.h"

namespace kaldi::internal {
namespace gpu {

constexpr int kTotalBlockSize = kMaxBlockSize;

template <int N, class Locate, class Reducer, class... Operands>
__global__ void __launch_bounds__(kTotalBlockSize)
    TotalKernel(Locate locate, int64 elements, Reducer reducer, Mailbox::Address mailbox,
                Operands... operands) {
  AwaitEarlierWork();
  const int64 thread = int64{blockIdx.x} * kTotalBlockSize + threadIdx.x;
  const auto total = ReduceStrided<N>(locate, thread * N, int64{gridDim.x} * kTotalBlockSize * N,
                                      elements, kTotalBlockSize, reducer, operands...);
  constexpr int kWords = kWordsOf<typename Reducer::Total>;
  uint32 words[kWords] = {};
  memcpy(words, &total, sizeof total);
  // Adjacent threads send the words with one instruction, since each write to the host is slow.
  uint32 word = 0;
#pragma unroll
  for (int i = 0; i < kWords; ++i) word = threadIdx.x == i ? words[i] : word;
  if (threadIdx.x < kWords)
    mailbox.slots[blockIdx.x * kWords + threadIdx.x] = JoinWords(word, mailbox.stamp);
}

}  // namespace gpu

template <class Reducer, class... Operands>
typename Reducer::Total Gpu::ReduceAll(Extent extent, Reducer reducer, Operands... operands) {
  using Total = typename Reducer::Total;
  constexpr int kWords = gpu::kWordsOf<Total>;
  static_assert(kWords <= gpu::kTotalBlockSize);
  // Two for each multiprocessor of an H100 or H200. Each costs a write to the host.
  constexpr int64 kMostBlocks = std::min<int64>(264, gpu::Mailbox::kSlots / kWords);
  CheckNotCapturing(*gpu::OpenedDevice(), "a call that returns a number");
  gpu::Mailbox& mailbox = gpu::Mailbox::OfThisThread();
  const int64 elements = extent.rows * extent.cols;
  const auto launch = [&]<int N, class Locate>(gpu::PackSize<N>, Locate locate) {
    const int64 blocks = std::min(
        kMostBlocks, DivideRoundingUp(elements, gpu::kTotalBlockSize * N * gpu::kReduceUnroll));
    gpu::Launch(gpu::TotalKernel<N, Locate, Reducer, Operands...>, blocks, gpu::kTotalBlockSize,
                locate, elements, reducer, mailbox.Open(), operands...);
    return blocks;
  };
  const int64 blocks = gpu::WithLayout(extent, launch, operands...);
  Total total = reducer.Start();
  for (int64 block = 0; block < blocks; ++block) {
    uint32 words[kWords];
    mailbox.Collect(block * kWords, kWords, words);
    Total part;
    memcpy(&part, words, sizeof part);
    total = reducer.Merge(total, part);
  }
  return total;
}

}  // namespace kaldi::internal
