/** # The C interface
 *
 * `cudamatrix/cu-randkernels-ansi.h` has the GPU's basic random fills, for C89. Link with the
 * C++ compiler. The C++ classes call these same functions, so a seed gives the same values
 * through either. The `cudaF_` forms take floats, and the `cudaD_` forms doubles.
 *
 * Arrays are in the memory of the current GPU. An output may be one of the inputs, but may not
 * overlap one in any other way. Work is queued on `stream`, which is a `cudaStream_t`. Each
 * function returns a `cudaError_t`: 0 for success, or 1 for a bad argument, after which nothing
 * has changed. A Philox fill cannot be captured in a CUDA graph through this interface.
 *
 * ```c
 * #include "cudamatrix/cu-randkernels-ansi.h"
 *
 * int DrawNormals(float* matrix, unsigned int* states, struct CUstream_st* stream) {
 *   CuRandSource source;
 *   MatrixDim d = {100, 40, 40};
 *   int status = cuda_rand_seed_tausworthe(&source, 42, 0, states, 524288, stream);
 *   return status != 0 ? status : cudaF_gauss_rand(matrix, d, &source, stream);
 * }
 * ```
 *
 * In that example both arrays are in GPU memory, and `states` has 16 * 524288 bytes. */

#ifndef CUMATRIX_CUDAMATRIX_CU_RANDKERNELS_ANSI_H_
#define CUMATRIX_CUDAMATRIX_CU_RANDKERNELS_ANSI_H_

#include <stddef.h> /* NOLINT(modernize-deprecated-headers) */

#include "cudamatrix/cu-matrixdim.h"

#ifdef __cplusplus
extern "C" {
#endif

struct CUstream_st;

/** The values of `CuRandSource::engine`. */
enum { CU_RAND_TAUSWORTHE = 0, CU_RAND_PHILOX = 1 };

/** A generator. Set it up with `cuda_rand_seed_tausworthe` or `cuda_rand_seed_philox`. */
typedef struct CuRandSource { /* NOLINT(modernize-use-using) */
  int engine;                 /**< Which engine it is. */
  unsigned int seed[2];       /**< The low and high halves of the seed. */
  unsigned int* states;       /**< Tausworthe: element e of a fill uses state e mod num_states. */
  size_t num_states;          /**< Tausworthe: how many states there are. */
  unsigned int calls[2];      /**< Philox: the number of fills so far, in two halves. */
  size_t first_element;       /**< Philox: where this shard starts within each fill. */
} CuRandSource;

/** Sets up a Tausworthe generator. `states` has room for `4 * num_states` words and is aligned
 * to 16 bytes. `num_states` is a multiple of 4. CuRand's default is 524288 states, and fewer
 * give the same values as long as no fill has more elements than there are states. */
int cuda_rand_seed_tausworthe(CuRandSource* source, unsigned int seed_low, unsigned int seed_high,
                              unsigned int* states, size_t num_states, struct CUstream_st* stream);
/** Sets up a Philox generator, which needs no GPU memory. */
int cuda_rand_seed_philox(CuRandSource* source, unsigned int seed_low, unsigned int seed_high);
/** Resets the Tausworthe states from `begin` up to, but not including, `end`. */
int cuda_rand_seed_states(const CuRandSource* source, size_t begin, size_t end,
                          struct CUstream_st* stream);

/** Fills a matrix with uniform values, strictly between 0 and 1. */
int cudaF_rand(float* mat, MatrixDim d, CuRandSource* source, struct CUstream_st* stream);
int cudaD_rand(double* mat, MatrixDim d, CuRandSource* source, struct CUstream_st* stream);

/** Fills a matrix or a vector with standard normal values. */
int cudaF_gauss_rand(float* mat, MatrixDim d, CuRandSource* source, struct CUstream_st* stream);
int cudaD_gauss_rand(double* mat, MatrixDim d, CuRandSource* source, struct CUstream_st* stream);
int cudaF_vec_gauss_rand(float* vec, int dim, CuRandSource* source, struct CUstream_st* stream);
int cudaD_vec_gauss_rand(double* vec, int dim, CuRandSource* source, struct CUstream_st* stream);

/** Adds `stddev` times a standard normal value to each element. */
int cudaF_add_gauss_noise(float* mat, MatrixDim d, float stddev, CuRandSource* source,
                          struct CUstream_st* stream);
int cudaD_add_gauss_noise(double* mat, MatrixDim d, double stddev, CuRandSource* source,
                          struct CUstream_st* stream);

/** Sets each state to 1 with the probability that `probs` has in its place, and otherwise to 0. */
int cudaF_binarize_probs(float* states, MatrixDim d, const float* probs, int probs_stride,
                         CuRandSource* source, struct CUstream_st* stream);
int cudaD_binarize_probs(double* states, MatrixDim d, const double* probs, int probs_stride,
                         CuRandSource* source, struct CUstream_st* stream);

/** The same with `probs = sigmoid(input + bias)`, with a bias for each column. `probs` may be
 * null. */
int cudaF_sigmoid_binarize(float* states, MatrixDim d, float* probs, int probs_stride,
                           const float* input, int input_stride, const float* bias,
                           CuRandSource* source, struct CUstream_st* stream);
int cudaD_sigmoid_binarize(double* states, MatrixDim d, double* probs, int probs_stride,
                           const double* input, int input_stride, const double* bias,
                           CuRandSource* source, struct CUstream_st* stream);

/** Describes a code that one of these functions returned. */
const char* cuda_rand_error_string(int code);

#ifdef __cplusplus
}
#endif

#endif
