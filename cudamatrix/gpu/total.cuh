// Launches ReduceAll, and merges its blocks' totals.
#pragma once

#include "cudamatrix/gpu/layouts.cuh"
#include "cudamatrix/gpu/mailbox.h"
#include "cudamatrix/gpu/ordered-totals.cuh"
#include "cudamatrix/gpu/patterns.h"
#include "kernels/cuda/total.cuh"

namespace kaldi::internal {

template <class Reducer, class... Operands>
typename Reducer::Total Gpu::ReduceAll(Extent extent, Reducer reducer, Operands... operands) {
  using Total = typename Reducer::Total;
  constexpr int kWords = gpu::kWordsOf<Total>;
  static_assert(kWords <= gpu::kTotalBlockSize);
  // Two for each multiprocessor of an H100 or H200. Each costs a write to the host.
  constexpr int64 kMostBlocks = std::min<int64>(264, gpu::Mailbox::kSlots / kWords);
  CheckNotCapturing(gpu::ActiveDevice(), "a call that returns a number");
  gpu::Mailbox& mailbox = gpu::Mailbox::OfThisThread();
  const int64 elements = extent.rows * extent.cols;
  const auto launch = [&]<int N, class Locate>(gpu::PackSize<N>, Locate locate) {
    const int64 blocks = std::min(
        kMostBlocks, DivideRoundingUp(elements, gpu::kTotalBlockSize * N * gpu::kReduceUnroll));
    gpu::Launch(gpu::TotalKernel<N, Locate, Reducer, Operands...>, blocks, gpu::kTotalBlockSize,
                locate, elements, reducer, mailbox.Open(), operands...);
    return blocks;
  };
  const auto collect = [&](int64 block) {
    uint32 words[kWords];
    mailbox.Collect(block * kWords, kWords, words);
    Total part;
    memcpy(&part, words, sizeof part);
    return part;
  };
  if constexpr (ordered::kIsNeededBy<Reducer>) {
    if (CuRepeatable::IsOn()) {
      gpu::ReduceAllInOrder(extent, reducer, gpu::IntoMailbox{mailbox.Open()}, operands...);
      return collect(0);
    }
  }
  const int64 blocks = gpu::WithLayout(extent, launch, operands...);
  Total total = reducer.Start();
  for (int64 block = 0; block < blocks; ++block) total = reducer.Merge(total, collect(block));
  return total;
}

}  // namespace kaldi::internal
