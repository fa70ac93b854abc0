// ReduceAll on the GPU. Each block leaves its total in the host's memory, and the host, which must
// wait anyway, merges them. That saves a second launch.
#pragma once

#include "cudamatrix/gpu/groups.cuh"

namespace kaldi::internal {
namespace gpu {

constexpr int kTotalBlockSize = 512;

template <int N, class Locate, class Reducer, class... Operands>
__global__ void __launch_bounds__(kTotalBlockSize)
    TotalKernel(Locate locate, int64 elements, Reducer reducer, typename Reducer::Total* totals,
                Operands... operands) {
  const int64 thread = int64{blockIdx.x} * kTotalBlockSize + threadIdx.x;
  const auto total = ReduceStrided<N>(locate, thread * N, int64{gridDim.x} * kTotalBlockSize * N,
                                      elements, kTotalBlockSize, reducer, operands...);
  if (threadIdx.x == 0) totals[blockIdx.x] = total;
}

}  // namespace gpu

template <class Reducer, class... Operands>
typename Reducer::Total Gpu::ReduceAll(Extent extent, Reducer reducer, Operands... operands) {
  using Total = typename Reducer::Total;
  const int64 kMostBlocks =
      std::min<int64>(gpu::Knob(4, 512), gpu::kResultSlotBytes / sizeof(Total));
  CheckNotCapturing(*gpu::OpenedDevice(), "a call that returns a number");
  auto* totals = static_cast<Total*>(gpu::ResultSlot());
  const int64 elements = extent.rows * extent.cols;
  const auto launch = [&]<int N, class Locate>(gpu::PackSize<N>, Locate locate) {
    const int64 blocks = std::min(
        kMostBlocks, DivideRoundingUp(elements, gpu::kTotalBlockSize * N * gpu::kReduceUnroll));
    gpu::Launch(gpu::TotalKernel<N, Locate, Reducer, Operands...>, blocks, gpu::kTotalBlockSize,
                locate, elements, reducer, totals, operands...);
    return blocks;
  };
  const int64 blocks = gpu::WithLayout(extent, launch, operands...);
  gpu::OpenedDevice()->Synchronize();
  Total total = totals[0];
  for (int64 block = 1; block < blocks; ++block) total = reducer.Merge(total, totals[block]);
  return total;
}

}  // namespace kaldi::internal
