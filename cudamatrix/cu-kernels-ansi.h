/* The one kernel of Kaldi's that its other folders launch. This header is ANSI C. */
#ifndef CUMATRIX_CUDAMATRIX_CU_KERNELS_ANSI_H_
#define CUMATRIX_CUDAMATRIX_CU_KERNELS_ANSI_H_

#include "cudamatrix/cu-matrixdim.h"

#ifdef __cplusplus
extern "C" {
#endif

/* Copies `count` matrices, which are where new Cu objects go. The lists are on the host, and may go
   as soon as the call returns. No output may overlap another matrix. Bad sizes throw. */
/** The C forms of `cuda_batched_copy_mats`, which cu-kernels.h describes. */
void cudaF_batched_copy_mats(int count, const int* rows, const int* cols,
                             const float* const* inputs, const int* input_strides,
                             float* const* outputs, const int* output_strides);
void cudaD_batched_copy_mats(int count, const int* rows, const int* cols,
                             const double* const* inputs, const int* input_strides,
                             double* const* outputs, const int* output_strides);

#ifdef __cplusplus
}
#endif

#endif
