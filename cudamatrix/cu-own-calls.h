// Kaldi's helpers for a program's own kernels, and its calls to CUDA's libraries. What names a
// library's types is a template, so only a file that uses it needs that library's header.
#pragma once

// Kaldi's sources take this one for granted.
#if HAVE_CUDA == 1 && __has_include(<cuda_runtime_api.h>)
#include <cuda_runtime_api.h>
#endif

#include <algorithm>

#include "base/kaldi-error.h"
#include "cudamatrix/cu-matrixdim.h"
#include "matrix/matrix-common.h"

/// # Helpers for your own calls to CUDA
///
/// These are Kaldi's. Include the header of each CUDA library that you call. The Cu classes bring
/// in `cuda_runtime_api.h`, where the compiler can find it.

/// The sizes of a warp and of the largest block.
#define GPU_WARP_SIZE 32
#define GPU_MAX_THREADS_PER_BLOCK 1024
#define GPU_MAX_WARPS_PER_BLOCK 32

/// Each of these logs an error and throws, unless the status of the call is 0.
#define KALDI_CUDA_ERR(status, message)                                    \
  {                                                                        \
    const auto cumatrix_status = static_cast<cudaError_t>(status);         \
    if (cumatrix_status != cudaSuccess)                                    \
      KALDI_ERR << message << ": " << cudaGetErrorString(cumatrix_status); \
  }
#define CU_SAFE_CALL(call) KALDI_CUDA_ERR(call, #call " failed")
#define CUMATRIX_SAFE_CALL(call, text)                                                        \
  {                                                                                           \
    const int cumatrix_status = (call);                                                       \
    if (cumatrix_status != 0) KALDI_ERR << text << " failed with status " << cumatrix_status; \
  }
#define CUBLAS_SAFE_CALL(call) CUMATRIX_SAFE_CALL(call, #call)
#define CUFFT_SAFE_CALL(call) CUMATRIX_SAFE_CALL(call, #call)
#define CURAND_SAFE_CALL(call) CUMATRIX_SAFE_CALL(call, #call)
#define CUSOLVER_SAFE_CALL(call) CUMATRIX_SAFE_CALL(call, #call)
#define CUSPARSE_SAFE_CALL(call) CUMATRIX_SAFE_CALL(call, #call)

#ifdef USE_NVTX
#include <nvtx3/nvToolsExt.h>

namespace kaldi {
class NvtxTracer {
 public:
  explicit NvtxTracer(const char* name) { nvtxRangePushA(name); }
  ~NvtxTracer() { nvtxRangePop(); }
  KALDI_DISALLOW_COPY_AND_ASSIGN(NvtxTracer);
};
}  // namespace kaldi
/// If `USE_NVTX` is defined, it names the rest of the enclosing block in a profiler's timeline.
#define NVTX_RANGE(name) const ::kaldi::NvtxTracer cumatrix_nvtx_range(name);
#else
#define NVTX_RANGE(name)
#endif

namespace kaldi {
namespace internal {

/// A value of one of the enumerations of CUDA's libraries.
struct CudaConstant {
  int value;

  template <class Enum, std::enable_if_t<std::is_enum_v<Enum>, int> = 0>
  operator Enum() const {
    return static_cast<Enum>(value);
  }
};

}  // namespace internal

/// The number of blocks that cover `size` elements.
inline int32 n_blocks(int32 size, int32 block_size) {
  return size / block_size + (size % block_size != 0 ? 1 : 0);
}

/// Sets the `dim3` sizes of a launch that has a thread for each element, with x as the column and y
/// as the row.
template <class Dim3>
void GetBlockSizesForSimpleMatrixOperation(int32 rows, int32 cols, Dim3* grid, Dim3* block) {
  constexpr int32 kMostGridRows = 65535;
  int32 across = 64;
  while (across > 1 &&
         (across >= 2 * int64{cols} || n_blocks(rows, CU1DBLOCK / across) > kMostGridRows))
    across /= 2;
  const int32 down = CU1DBLOCK / across;
  if (rows < 1 || cols < 1 || n_blocks(rows, down) > kMostGridRows) {
    CUMATRIX_THROW << "GetBlockSizesForSimpleMatrixOperation: no grid covers " << rows << " x "
                   << cols;
  }
  *block = Dim3(across, down);
  *grid = Dim3(n_blocks(cols, across), n_blocks(rows, down));
}

/// Returns a value that converts to the matching `cublasOperation_t`.
inline internal::CudaConstant KaldiTransToCuTrans(MatrixTransposeType trans) {
  return {trans == kTrans ? 1 : 0};
}

/// The name of a status of cuBLAS, cuSPARSE or cuRAND.
template <class Status>
const char* cublasGetStatusStringK(Status status) {
  return cublasGetStatusName(status);
}
template <class Status>
const char* cusparseGetStatusString(Status status) {
  return cusparseGetErrorName(status);
}
template <class Status>
const char* curandGetStatusString(Status status) {
#define CUMATRIX_NAME(name) \
  if (status == Status::CURAND_STATUS_##name) return "CURAND_STATUS_" #name
  CUMATRIX_NAME(SUCCESS);
  CUMATRIX_NAME(VERSION_MISMATCH);
  CUMATRIX_NAME(NOT_INITIALIZED);
  CUMATRIX_NAME(ALLOCATION_FAILED);
  CUMATRIX_NAME(TYPE_ERROR);
  CUMATRIX_NAME(OUT_OF_RANGE);
  CUMATRIX_NAME(LENGTH_NOT_MULTIPLE);
  CUMATRIX_NAME(DOUBLE_PRECISION_REQUIRED);
  CUMATRIX_NAME(LAUNCH_FAILURE);
  CUMATRIX_NAME(PREEXISTING_FAILURE);
  CUMATRIX_NAME(INITIALIZATION_FAILED);
  CUMATRIX_NAME(ARCH_MISMATCH);
  CUMATRIX_NAME(INTERNAL_ERROR);
#undef CUMATRIX_NAME
  return "an unknown status of cuRAND";
}

}  // namespace kaldi
