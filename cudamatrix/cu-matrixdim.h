/* Kaldi's description of a matrix for C code. This header is ANSI C. */
#ifndef CUMATRIX_CUDAMATRIX_CU_MATRIXDIM_H_
#define CUMATRIX_CUDAMATRIX_CU_MATRIXDIM_H_

typedef struct MatrixDim { /* NOLINT(modernize-use-using) */
  int rows;
  int cols;
  int stride; /* The distance in elements between the starts of rows. */
} MatrixDim;

#ifdef __cplusplus
#include "matrix/matrix-element.h"
#endif

#endif
