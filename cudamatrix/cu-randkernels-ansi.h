/* The GPU's random fills, for ANSI C. The C++ classes call these same functions, so one seed gives
 * the same values through either.
 *
 * Arrays are in the memory of the current GPU. An output may be one of the inputs, but may not
 * overlap one otherwise. Work is queued on `stream`, a cudaStream_t. Each function returns a
 * cudaError_t: 0 for success, and 1 for a bad argument, after which nothing has changed. */
#ifndef CUMATRIX_CUDAMATRIX_CU_RANDKERNELS_ANSI_H_
#define CUMATRIX_CUDAMATRIX_CU_RANDKERNELS_ANSI_H_

#include <stddef.h> /* NOLINT(modernize-deprecated-headers) */

#include "cudamatrix/cu-matrixdim.h"

#ifdef __cplusplus
extern "C" {
#endif

struct CUstream_st;

enum { CU_RAND_TAUSWORTHE = 0, CU_RAND_PHILOX = 1 };

/* A generator. Set it up with one of the cuda_rand_seed functions. */
typedef struct CuRandSource { /* NOLINT(modernize-use-using) */
  int engine;
  unsigned int seed[2]; /* The low and high halves. */
  unsigned int* states; /* Tausworthe: element e of a fill uses state e mod num_states. */
  size_t num_states;
  unsigned int calls[2]; /* Philox: the fills made so far, */
  size_t first_element;  /* and where this shard starts within each fill. */
} CuRandSource;

/* `states` has room for 4 * num_states words and is 16-byte aligned; num_states is a multiple of 4.
 * CuRand's default is 524288 states. Fewer give the same values, if no fill is larger than that. */
int cuda_rand_seed_tausworthe(CuRandSource* source, unsigned int seed_low, unsigned int seed_high,
                              unsigned int* states, size_t num_states, struct CUstream_st* stream);
int cuda_rand_seed_philox(CuRandSource* source, unsigned int seed_low, unsigned int seed_high);
/* Returns the Tausworthe states [begin, end) to their start. */
int cuda_rand_seed_states(const CuRandSource* source, size_t begin, size_t end,
                          struct CUstream_st* stream);

/* Uniform, strictly between 0 and 1. */
int cudaF_rand(float* mat, MatrixDim d, CuRandSource* source, struct CUstream_st* stream);
int cudaD_rand(double* mat, MatrixDim d, CuRandSource* source, struct CUstream_st* stream);

/* Standard normal. */
int cudaF_gauss_rand(float* mat, MatrixDim d, CuRandSource* source, struct CUstream_st* stream);
int cudaD_gauss_rand(double* mat, MatrixDim d, CuRandSource* source, struct CUstream_st* stream);
int cudaF_vec_gauss_rand(float* vec, int dim, CuRandSource* source, struct CUstream_st* stream);
int cudaD_vec_gauss_rand(double* vec, int dim, CuRandSource* source, struct CUstream_st* stream);

/* mat += stddev * a standard normal. */
int cudaF_add_gauss_noise(float* mat, MatrixDim d, float stddev, CuRandSource* source,
                          struct CUstream_st* stream);
int cudaD_add_gauss_noise(double* mat, MatrixDim d, double stddev, CuRandSource* source,
                          struct CUstream_st* stream);

/* states = 1 with probability probs, else 0. */
int cudaF_binarize_probs(float* states, MatrixDim d, const float* probs, int probs_stride,
                         CuRandSource* source, struct CUstream_st* stream);
int cudaD_binarize_probs(double* states, MatrixDim d, const double* probs, int probs_stride,
                         CuRandSource* source, struct CUstream_st* stream);

/* As above, with probs = sigmoid(input + bias) and one bias per column. probs may be null. */
int cudaF_sigmoid_binarize(float* states, MatrixDim d, float* probs, int probs_stride,
                           const float* input, int input_stride, const float* bias,
                           CuRandSource* source, struct CUstream_st* stream);
int cudaD_sigmoid_binarize(double* states, MatrixDim d, double* probs, int probs_stride,
                           const double* input, int input_stride, const double* bias,
                           CuRandSource* source, struct CUstream_st* stream);

/* What a returned code means. */
const char* cuda_rand_error_string(int code);

#ifdef __cplusplus
}
#endif

#endif
