// SearchEachRow on the GPU. A group of threads takes a row, which the cache holds between totals.
#pragma once

#include "kernels/cuda/groups.cuh"
#include "kernels/ops/row.h"

namespace kaldi::internal::gpu {

template <int N, class Program, class Input>
__global__ void __launch_bounds__(kMaxBlockSize)
    SearchKernel(Extent extent, int group, Program program, Input input) {
  AwaitEarlierWork();
  const int member = threadIdx.x & (group - 1);
  const int64 wanted = (int64{blockIdx.x} * blockDim.x + threadIdx.x) >> (__ffs(group) - 1);
  const int64 row = min(wanted, extent.rows - 1);  // Spare groups still join in the merges.
  const auto in_row = [row](int64 col) { return Position{row, col}; };
  const auto reduce = [&](auto reducer, int64 begin, int64 end) {
    return ReduceStrided<N>(in_row, begin + member * N, group * N, end, group, reducer, input);
  };
  program(SearchedRow<decltype(reduce)>{row, member == 0 && row == wanted,
                                        static_cast<int32>(extent.cols), reduce});
}

}  // namespace kaldi::internal::gpu
