#pragma once

#include "cudamatrix/expr/ops/fold.h"
#include "cudamatrix/expr/ops/steps.h"
#include "kernels/cuda/block.cuh"

namespace kaldi::internal::fusion {

/// A power of two of threads shares each list.
template <class How>
__global__ void __launch_bounds__(gpu::kBlockSize) FoldKernel(Fold fold, int threads) {
  gpu::AwaitEarlierWork();
  __shared__ double totals[gpu::kBlockSize];
  // Adjacent threads read adjacent values.
  const int lists = gpu::kBlockSize / threads, apart = fold.value_step == 1 ? 1 : lists;
  const int member = threadIdx.x / apart % threads;
  const int64 list =
      int64{blockIdx.x} * lists + (apart == 1 ? threadIdx.x / threads : threadIdx.x % lists);
  const Position place = fold.lists_in_group.Split(list);
  const bool exists = place.row < fold.groups;
  double total = FoldOf<How, Fold::kEach>(0, [&](int k) {
    const int index = member + k * threads;
    const int64 offset = place.col * fold.list_step + index * fold.value_step;
    return exists && index < fold.length && offset < fold.group_length
               ? fold.values[place.row * fold.group_length + offset]
               : How::kIdentity;
  });
  for (int half = threads / 2; half > 0; half /= 2) {
    if (member >= half && member < 2 * half) totals[threadIdx.x] = total;
    __syncthreads();
    if (member < half) total = How::Merge(total, totals[threadIdx.x + half * apart]);
  }
  if (exists && member == 0) StoreElement(total / fold.divisor, fold.results, {0, list});
}

}  // namespace kaldi::internal::fusion
