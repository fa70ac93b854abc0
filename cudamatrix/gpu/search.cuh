// Launches SearchEachRow.
#pragma once

#include "cudamatrix/gpu/layouts.cuh"
#include "cudamatrix/gpu/patterns.h"
#include "kernels/cuda/search.cuh"

namespace kaldi::internal {

template <class Program, class Input>
void Gpu::SearchEachRow(Extent extent, Program program, Input input) {
  const auto launch = [&]<int N>(gpu::PackSize<N>) {
    constexpr int kPacksPerThread = N == 1 ? 64 : 16;
    const int group = gpu::GroupSize(extent.cols / N, kPacksPerThread, gpu::kMaxBlockSize);
    const int threads = std::max(group, gpu::kBlockSize);
    gpu::Launch(gpu::SearchKernel<N, Program, Input>,
                DivideRoundingUp(extent.rows, threads / group), threads, extent, group, program,
                input);
  };
  gpu::WithRowPacks(extent, launch, input);
}

}  // namespace kaldi::internal
