// Matrix products on the GPU.
#include <cublas_v2.h>

#include <memory>
#include <string>
#include <type_traits>

#include "base/kaldi-error.h"
#include "base/per-thread.h"
#include "cudamatrix/gpu/cuda-library.h"
#include "cudamatrix/gpu/cuda-support.h"
#include "cudamatrix/gpu/patterns.h"

namespace kaldi::internal {
namespace {

struct Cublas {
  const gpu::CudaLibrary library{"cublas", CUBLAS_VER_MAJOR, "a matrix product"};
  CUMATRIX_LIBRARY_FUNCTION(create, cublasCreate_v2);
  CUMATRIX_LIBRARY_FUNCTION(destroy, cublasDestroy_v2);
  CUMATRIX_LIBRARY_FUNCTION(set_stream, cublasSetStream_v2);
  CUMATRIX_LIBRARY_FUNCTION(status_string, cublasGetStatusString);
  CUMATRIX_LIBRARY_FUNCTION(sgemm, cublasSgemm_v2);
  CUMATRIX_LIBRARY_FUNCTION(dgemm, cublasDgemm_v2);
};

const Cublas& Library() {
  static const Cublas cublas;
  return cublas;
}

void Check(cublasStatus_t status) {
  if (status != CUBLAS_STATUS_SUCCESS) {
    CUMATRIX_THROW << "cuBLAS failed: " << Library().status_string(status);
  }
}

struct DestroyHandle {
  void operator()(cublasHandle_t handle) const { Library().destroy(handle); }
};

std::unique_ptr<cublasContext, DestroyHandle> NewHandle() {
  cublasHandle_t handle = nullptr;
  // This allocates, which would otherwise end a graph capture.
  gpu::RunOnSideStream([&] { Check(Library().create(&handle)); });
  return {handle, {}};
}

// The calling thread's handle, on its stream.
cublasHandle_t Handle() {
  cudaStream_t stream = gpu::CurrentStream();
  cublasHandle_t handle = PerThread([] { return NewHandle(); });
  Check(Library().set_stream(handle, stream));
  return handle;
}

cublasOperation_t Operation(MatrixTransposeType trans) {
  return trans == kTrans ? CUBLAS_OP_T : CUBLAS_OP_N;
}

}  // namespace

template <class Real>
void Gpu::Gemm(const Product<Real>& product) {
  const auto gemm = [] {
    if constexpr (std::is_same_v<Real, float>) {
      return Library().sgemm;
    } else {
      return Library().dgemm;
    }
  }();
  // cuBLAS sees each matrix as its transpose, so it is asked for B' A'.
  const auto& [alpha, a, a_trans, b, b_trans, beta, c] = product;
  Check(gemm(Handle(), Operation(b_trans), Operation(a_trans), c.cols, c.rows, product.InnerDim(),
             &alpha, b.data, b.stride, a.data, a.stride, &beta, c.data, c.stride));
}

template void Gpu::Gemm(const Product<float>&);
template void Gpu::Gemm(const Product<double>&);

}  // namespace kaldi::internal
