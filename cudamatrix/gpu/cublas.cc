// Matrix products on the GPU.
#include <cublas_v2.h>

#include <algorithm>
#include <memory>
#include <type_traits>
#include <utility>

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
  CUMATRIX_LIBRARY_FUNCTION(get_stream, cublasGetStream_v2);
  CUMATRIX_LIBRARY_FUNCTION(get_math_mode, cublasGetMathMode);
  CUMATRIX_LIBRARY_FUNCTION(set_stream, cublasSetStream_v2);
  CUMATRIX_LIBRARY_FUNCTION(set_math_mode, cublasSetMathMode);
  CUMATRIX_LIBRARY_FUNCTION(status_string, cublasGetStatusString);
  CUMATRIX_LIBRARY_FUNCTION(sgemm, cublasSgemm_v2);
  CUMATRIX_LIBRARY_FUNCTION(dgemm, cublasDgemm_v2);
  CUMATRIX_LIBRARY_FUNCTION(ssyrk, cublasSsyrk_v2);
  CUMATRIX_LIBRARY_FUNCTION(dsyrk, cublasDsyrk_v2);
  CUMATRIX_LIBRARY_FUNCTION(sgemm_batched, cublasSgemmBatched);
  CUMATRIX_LIBRARY_FUNCTION(dgemm_batched, cublasDgemmBatched);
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

cublasOperation_t Operation(MatrixTransposeType trans) {
  return trans == kTrans ? CUBLAS_OP_T : CUBLAS_OP_N;
}

template <class Real, class ForFloat, class ForDouble>
auto InPrecision(ForFloat for_float, ForDouble for_double) {
  return std::get < std::is_same_v<Real, float> ? 0 : 1 > (std::pair(for_float, for_double));
}

// One batched call has one shape and stride for each operand. With TF32 it needs aligned pointers.
template <class Real>
bool FitsOneBatch(const std::vector<Product<Real>>& products) {
  const auto matches = [](const Span<Real>& x, const Span<Real>& first) {
    return x.rows == first.rows && x.cols == first.cols && x.stride == first.stride &&
           (!gpu::UsesTf32() || In<Real>(x).IsAligned(16 / sizeof(Real), false));
  };
  return std::all_of(products.begin(), products.end(), [&](const Product<Real>& p) {
    return matches(p.a, products[0].a) && matches(p.b, products[0].b) &&
           matches(p.c, products[0].c);
  });
}

}  // namespace

cublasHandle_t gpu::CublasHandle() {
  cudaStream_t stream = CurrentStream();
  cublasHandle_t handle = PerThread([] { return NewHandle(); });
  // Setting either of these costs far more than asking.
  cudaStream_t present_stream = nullptr;
  internal::Check(Library().get_stream(handle, &present_stream));
  if (present_stream != stream) internal::Check(Library().set_stream(handle, stream));
  const cublasMath_t mode = gpu::UsesTf32() ? CUBLAS_TF32_TENSOR_OP_MATH : CUBLAS_DEFAULT_MATH;
  cublasMath_t present_mode = mode;
  internal::Check(Library().get_math_mode(handle, &present_mode));
  if (present_mode != mode) internal::Check(Library().set_math_mode(handle, mode));
  return handle;
}

// cuBLAS sees each matrix as its transpose, so it is asked for B' A', and for the upper triangle.

template <class Real>
void Gpu::Gemm(const Product<Real>& product) {
  const auto& [alpha, a, a_trans, b, b_trans, beta, c] = product;
  const auto gemm = InPrecision<Real>(Library().sgemm, Library().dgemm);
  Check(gemm(gpu::CublasHandle(), Operation(b_trans), Operation(a_trans), c.cols, c.rows,
             product.InnerDim(), &alpha, b.data, b.stride, a.data, a.stride, &beta, c.data,
             c.stride));
}

template <class Real>
void Gpu::Syrk(const Product<Real>& p) {
  const auto syrk = InPrecision<Real>(Library().ssyrk, Library().dsyrk);
  Check(syrk(gpu::CublasHandle(), CUBLAS_FILL_MODE_UPPER, Operation(p.b_trans), p.c.rows,
             p.InnerDim(), &p.alpha, p.a.data, p.a.stride, &p.beta, p.c.data, p.c.stride));
}

template <class Real>
void Gpu::GemmBatch(const std::vector<Product<Real>>& products) {
  const auto& [alpha, a, a_trans, b, b_trans, beta, c] = products[0];
  // A graph would read the table of pointers again after it is gone.
  if (!FitsOneBatch(products) || c.device->IsCapturing()) {
    for (const Product<Real>& product : products) Gemm(product);
    return;
  }
  const auto count = static_cast<int32>(products.size());
  std::vector<Real*> pointers;
  for (const auto operand : {&Product<Real>::a, &Product<Real>::b, &Product<Real>::c}) {
    for (const Product<Real>& product : products) pointers.push_back((product.*operand).data);
  }
  const Storage<Real*> table("AddMatMatBatched", *c.device, 3, count);
  // CUDA has staged pageable memory by the time it returns, so there is no need to wait.
  c.device->Copy(BytesToCopy(table.span, Span<Real*>{pointers.data(), 3, count, count}));
  const auto gemm = InPrecision<Real>(Library().sgemm_batched, Library().dgemm_batched);
  Check(gemm(gpu::CublasHandle(), Operation(b_trans), Operation(a_trans), c.cols, c.rows,
             products[0].InnerDim(), &alpha, table.span.Row(1), b.stride, table.span.Row(0),
             a.stride, &beta, table.span.Row(2), c.stride, count));
}

CUMATRIX_COMPILE_PRODUCTS(Gpu, float)
CUMATRIX_COMPILE_PRODUCTS(Gpu, double)

}  // namespace kaldi::internal
