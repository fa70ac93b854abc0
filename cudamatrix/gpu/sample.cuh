// Launches Sample.
#pragma once

#include "cudamatrix/gpu/layouts.cuh"
#include "cudamatrix/gpu/patterns.h"
#include "kernels/cuda/sample.cuh"

namespace kaldi::internal {

template <class Sampler, class T, class... Parameters>
void Gpu::Sample(const RandomSource& source, Extent extent, Out<T> output,
                 Parameters... parameters) {
  const int64 elements = extent.rows * extent.cols;
  const auto launch = [&]<class Locate>(Locate locate) {
    const auto kernel = gpu::SampleKernel<Sampler, Locate, T, Parameters...>;
    // No more are launched, since each warp ends with a few attempts in which most lanes are idle.
    const int64 resident = gpu::ResidentBlocks(kernel, gpu::kSampleThreads);
    gpu::Launch(
        kernel,
        std::min(resident, DivideRoundingUp(elements, gpu::kSampleThreads * gpu::kTriesPerTrip)),
        gpu::kSampleThreads, source, locate, elements, output, parameters...);
  };
  Flattened(extent, output, parameters...).rows == 1 ? launch(gpu::FlatLocator{})
                                                     : launch(gpu::Locator(extent.cols));
}

}  // namespace kaldi::internal
