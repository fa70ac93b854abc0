// The calls of cu-kernels-ansi.h, under one name for both precisions.
#pragma once

#include "base/kaldi-error.h"
#include "cudamatrix/cu-kernels-ansi.h"

namespace kaldi {

/// # Batched copies

/// Copies `count` matrices, with up to 80 in each launch. They are on the device where new Cu
/// objects go. The lists are on the host, and may be freed as soon as the call returns. No output
/// may overlap another matrix, and a bad size throws.
inline void cuda_batched_copy_mats(int32 count, const int32* rows, const int32* cols,
                                   const float* const* inputs, const int32* input_strides,
                                   float* const* outputs, const int32* output_strides) {
  cudaF_batched_copy_mats(count, rows, cols, inputs, input_strides, outputs, output_strides);
}
inline void cuda_batched_copy_mats(int32 count, const int32* rows, const int32* cols,
                                   const double* const* inputs, const int32* input_strides,
                                   double* const* outputs, const int32* output_strides) {
  cudaD_batched_copy_mats(count, rows, cols, inputs, input_strides, outputs, output_strides);
}

}  // namespace kaldi
