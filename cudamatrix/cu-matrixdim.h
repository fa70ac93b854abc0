/* Kaldi's description of a matrix for C code. This header is ANSI C. */
#ifndef CUMATRIX_CUDAMATRIX_CU_MATRIXDIM_H_
#define CUMATRIX_CUDAMATRIX_CU_MATRIXDIM_H_

/** # Types for kernels and C code
 *
 * `cudamatrix/cu-matrixdim.h` is C89. */

/** Kaldi's integer types for kernels. */
/* NOLINTBEGIN(modernize-use-using) */
typedef unsigned uint32_cuda;
typedef int int32_cuda;
typedef int MatrixIndexT_cuda;

/** Block sizes for your own kernels. */
#define CU1DBLOCK 256
#define CU2DBLOCK 16

/** The shape of a matrix: its `rows`, its `cols`, and its `stride`. */
typedef struct MatrixDim {
  int rows;
  int cols;
  int stride; /**< The distance in elements between the starts of rows. */
} MatrixDim;
/* NOLINTEND(modernize-use-using) */

#ifdef __cplusplus
#include "kernels/matrix-element.h"
#endif

#endif
