// ReduceAll on the GPU. Each block leaves its total in the host's memory, and the host, which must
// wait anyway, merges them. That saves a second launch.
#pragma once

#include "kernels/cuda/groups.cuh"
#include "kernels/cuda/mailbox-address.h"

namespace kaldi::internal::gpu {

constexpr int kTotalBlockSize = kMaxBlockSize;

template <int N, class Locate, class Reducer, class... Operands>
__global__ void __launch_bounds__(kTotalBlockSize)
    TotalKernel(Locate locate, int64 elements, Reducer reducer, MailboxAddress mailbox,
                Operands... operands) {
  AwaitEarlierWork();
  const int64 thread = int64{blockIdx.x} * kTotalBlockSize + threadIdx.x;
  const auto total = ReduceStrided < N,
             N == 1 ? 2 * kReduceUnroll
                    : kReduceUnroll > (locate, thread * N, int64{gridDim.x} * kTotalBlockSize * N,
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

}  // namespace kaldi::internal::gpu
