// Matrix products and triangular systems on the GPU.
#include <cublas_v2.h>

#include <algorithm>
#include <type_traits>
#include <utility>

#include "base/kaldi-error.h"
#include "cudamatrix/gpu/cuda-library.h"
#include "cudamatrix/gpu/gpu-device.h"
#include "cudamatrix/gpu/ordered-product.h"
#include "cudamatrix/gpu/patterns.h"
#include "kernels/ops/ordered-product.h"
#include "matrix/algebra/solver.h"
#include "matrix/views.h"

namespace kaldi::internal {
namespace {

struct Cublas {
  const gpu::CudaLibrary library{"cublas", CUBLAS_VER_MAJOR, "a matrix product"};
  CUMATRIX_LIBRARY_FUNCTION(create, cublasCreate_v2);
  CUMATRIX_LIBRARY_FUNCTION(get_stream, cublasGetStream_v2);
  CUMATRIX_LIBRARY_FUNCTION(get_math_mode, cublasGetMathMode);
  CUMATRIX_LIBRARY_FUNCTION(set_stream, cublasSetStream_v2);
  CUMATRIX_LIBRARY_FUNCTION(set_math_mode, cublasSetMathMode);
  CUMATRIX_LIBRARY_FUNCTION(get_pointer_mode, cublasGetPointerMode_v2);
  CUMATRIX_LIBRARY_FUNCTION(set_pointer_mode, cublasSetPointerMode_v2);
  CUMATRIX_LIBRARY_FUNCTION(set_workspace, cublasSetWorkspace_v2);
  CUMATRIX_LIBRARY_FUNCTION(status_string, cublasGetStatusString);
  CUMATRIX_LIBRARY_FUNCTION(sgemm, cublasSgemm_v2);
  CUMATRIX_LIBRARY_FUNCTION(dgemm, cublasDgemm_v2);
  CUMATRIX_LIBRARY_FUNCTION(ssyrk, cublasSsyrk_v2);
  CUMATRIX_LIBRARY_FUNCTION(dsyrk, cublasDsyrk_v2);
  CUMATRIX_LIBRARY_FUNCTION(sgemm_batched, cublasSgemmBatched);
  CUMATRIX_LIBRARY_FUNCTION(dgemm_batched, cublasDgemmBatched);
  CUMATRIX_LIBRARY_FUNCTION(sgemm_strided, cublasSgemmStridedBatched);
  CUMATRIX_LIBRARY_FUNCTION(dgemm_strided, cublasDgemmStridedBatched);
  CUMATRIX_LIBRARY_FUNCTION(strsv, cublasStrsv_v2);
  CUMATRIX_LIBRARY_FUNCTION(dtrsv, cublasDtrsv_v2);
  CUMATRIX_LIBRARY_FUNCTION(strsm, cublasStrsm_v2);
  CUMATRIX_LIBRARY_FUNCTION(dtrsm, cublasDtrsm_v2);
};

const Cublas& Library() {
  static const Cublas cublas;
  return cublas;
}

void Check(cublasStatus_t status) {
  if (status != CUBLAS_STATUS_SUCCESS) {
    CUMATRIX_THROW_AS(GpuError) << "cuBLAS failed: " << Library().status_string(status);
  }
}

// The calling thread's handle on the active GPU, set to its stream.
cublasHandle_t OwnHandle() {
  gpu::Handles& handles = gpu::OwnHandles();
  // This allocates, which would otherwise end a graph capture.
  if (handles.cublas == nullptr)
    gpu::RunOnSideStream([&] { Check(Library().create(&handles.cublas)); });
  cublasHandle_t handle = handles.cublas;
  cudaStream_t stream = gpu::CurrentStream();
  if (std::exchange(handles.is_fresh_from_another_thread, false)) {
    Check(Library().set_pointer_mode(handle, CUBLAS_POINTER_MODE_HOST));
    Check(Library().set_stream(handle, stream));  // This drops the other's workspace.
  }
  // Setting either of these costs far more than asking.
  cudaStream_t present_stream = nullptr;
  Check(Library().get_stream(handle, &present_stream));
  if (present_stream != stream) Check(Library().set_stream(handle, stream));
  const cublasMath_t mode = gpu::UsesTf32() ? CUBLAS_TF32_TENSOR_OP_MATH : CUBLAS_DEFAULT_MATH;
  cublasMath_t present_mode = mode;
  Check(Library().get_math_mode(handle, &present_mode));
  if (present_mode != mode) Check(Library().set_math_mode(handle, mode));
  return handle;
}

// Programs share the handle, so it is set up for one call of the library's, and then put back.
class BorrowedHandle {
 public:
  BorrowedHandle() {
    // Left to itself, cuBLAS would add memory nodes, and such a graph cannot be cloned.
    if (gpu::IsCapturing(stream_)) {
      const bool is_hopper = gpu::Card::Current().Ask(cudaDevAttrComputeCapabilityMajor) >= 9;
      const int64 bytes = (is_hopper ? 32 : 4) << 20;
      workspace_ = Buffer("a matrix product", gpu::ActiveDevice(), {1, bytes}, 1);
      Check(Library().set_workspace(handle_, workspace_.As<void>(), bytes));
    }
    Check(Library().get_pointer_mode(handle_, &found_mode_));
    if (found_mode_ != CUBLAS_POINTER_MODE_HOST)
      Check(Library().set_pointer_mode(handle_, CUBLAS_POINTER_MODE_HOST));
  }
  ~BorrowedHandle() {
    if (found_mode_ != CUBLAS_POINTER_MODE_HOST) Library().set_pointer_mode(handle_, found_mode_);
    if (workspace_.Owner() != nullptr) Library().set_stream(handle_, stream_);
  }
  BorrowedHandle(const BorrowedHandle&) = delete;
  BorrowedHandle& operator=(const BorrowedHandle&) = delete;

  cublasHandle_t Get() const { return handle_; }

 private:
  gpu::RelaxedCapture relaxed_;
  cublasHandle_t handle_ = OwnHandle();
  cudaStream_t stream_ = gpu::CurrentStream();
  cublasPointerMode_t found_mode_ = CUBLAS_POINTER_MODE_HOST;
  Buffer workspace_;
};

// How many of `count` equal parts of a product one launch may take, each of so many multiply-adds.
// That is about 70 ms of the card's time, since a display's watchdog kills a long launch.
template <class Real>
int32 PartsAtOnce(int32 count, double each) {
  constexpr double kOfOneMultiprocessor = 1.5e10, kQuickOnAnyCard = 1e9;
  if (count * each <= kQuickOnAnyCard) return count;
  const gpu::Card& card = gpu::Card::Current();
  double most = kOfOneMultiprocessor * card.Multiprocessors();
  if (std::is_same_v<Real, double>) most /= card.Ask(cudaDevAttrSingleToDoublePrecisionPerfRatio);
  if (count * each <= most) return count;
  const auto launches = static_cast<int64>(std::min<double>(count * each / most + 1, count));
  return static_cast<int32>(DivideRoundingUp(count, launches));
}

// Calls multiply(part) for products over slices of the inner dimension, which add up to the whole.
template <class Real, class Multiply>
void InShortLaunches(const Product<Real>& whole, double outputs, const Multiply& multiply) {
  const int64 inner = whole.InnerDim();
  const int64 step = RoundUp(PartsAtOnce<Real>(whole.InnerDim(), outputs),
                             CuRepeatable::IsOn() ? kProductBlock : 64);
  if (step >= inner) return multiply(whole);
  for (int64 first = 0; first < inner; first += step) {
    const auto begin = static_cast<int32>(first);
    const auto length = static_cast<int32>(std::min(step, inner - first));
    const auto slice = [&](const Span<Real>& x, bool of_rows) {
      return of_rows ? BlockOf(x, begin, length, 0, x.cols) : BlockOf(x, 0, x.rows, begin, length);
    };
    multiply({whole.alpha, slice(whole.a, whole.a_trans == kTrans), whole.a_trans,
              slice(whole.b, whole.b_trans == kNoTrans), whole.b_trans, first == 0 ? whole.beta : 1,
              whole.c});
  }
}

template <class Real>
void MultiplyRepeatably(const Product<Real>& whole, ProductPart part) {
  InShortLaunches(whole, static_cast<double>(whole.c.Size()),
                  [part](const Product<Real>& p) { gpu::MultiplyInOrder(p, part); });
}

template <class Real>
void MultiplyRepeatably(const std::vector<Product<Real>>& products, int32 at_once) {
  std::vector<void*> pointers;
  for (const Product<Real>& p : products)
    pointers.insert(pointers.end(), {p.a.data, p.b.data, p.c.data});
  const auto count = static_cast<int32>(products.size());
  const Storage<Real*> table("AddMatMatBatched", *products[0].c.device, count, 3);
  gpu::StorePointers(table.buffer.template As<void*>(), pointers.data(), table.span.Size());
  for (int32 first = 0; first < count; first += std::min(at_once, count - first)) {
    gpu::MultiplyInOrder(products[0], ProductPart::kWhole, table.span.Row(first),
                         std::min(at_once, count - first));
  }
}

cublasOperation_t Operation(MatrixTransposeType trans) {
  return trans == kTrans ? CUBLAS_OP_T : CUBLAS_OP_N;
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

// The distance from each product's operand to the next one's, or -1 if that varies.
template <class Real>
int64 SpacingOf(const std::vector<Product<Real>>& products, Span<Real> Product<Real>::*operand) {
  const auto gap = [&](size_t i) {
    return (products[i].*operand).data - (products[i - 1].*operand).data;
  };
  for (size_t i = 2; i < products.size(); ++i) {
    if (gap(i) != gap(1)) return -1;
  }
  return gap(1);
}

}  // namespace

cublasHandle_t gpu::CublasHandle(const Device& gpu) {
  const ActiveGpu on_gpu(gpu);
  return OwnHandle();
}

// cuBLAS sees each matrix as its transpose, so it is asked for B' A', and for the upper triangle.

template <class Real>
void Gpu::Gemm(const Product<Real>& product) {
  if (CuRepeatable::IsOn()) return MultiplyRepeatably(product, ProductPart::kWhole);
  const auto gemm = gpu::InPrecision<Real>(Library().sgemm, Library().dgemm);
  const BorrowedHandle handle;
  InShortLaunches(product, static_cast<double>(product.c.Size()), [&](const Product<Real>& p) {
    Check(gemm(handle.Get(), Operation(p.b_trans), Operation(p.a_trans), p.c.cols, p.c.rows,
               p.InnerDim(), &p.alpha, p.b.data, p.b.stride, p.a.data, p.a.stride, &p.beta,
               p.c.data, p.c.stride));
  });
}

template <class Real>
void Gpu::Syrk(const Product<Real>& product) {
  if (CuRepeatable::IsOn()) return MultiplyRepeatably(product, ProductPart::kLowerTriangle);
  const auto syrk = gpu::InPrecision<Real>(Library().ssyrk, Library().dsyrk);
  const BorrowedHandle handle;
  InShortLaunches(product, static_cast<double>(product.c.Size()) / 2, [&](const Product<Real>& p) {
    Check(syrk(handle.Get(), CUBLAS_FILL_MODE_UPPER, Operation(p.b_trans), p.c.rows, p.InnerDim(),
               &p.alpha, p.a.data, p.a.stride, &p.beta, p.c.data, p.c.stride));
  });
}

template <class Real>
void Gpu::GemmBatch(const std::vector<Product<Real>>& products) {
  const auto& [alpha, a, a_trans, b, b_trans, beta, c] = products[0];
  const int32 count = static_cast<int32>(products.size()), inner = products[0].InnerDim();
  const int32 at_once = PartsAtOnce<Real>(count, static_cast<double>(c.Size()) * inner);
  if (at_once == 1 || !FitsOneBatch(products)) {
    for (const Product<Real>& product : products) Gemm(product);
    return;
  }
  if (CuRepeatable::IsOn()) return MultiplyRepeatably(products, at_once);
  // Blocks of one matrix are evenly spaced, and need no table of pointers.
  const int64 a_gap = SpacingOf(products, &Product<Real>::a),
              b_gap = SpacingOf(products, &Product<Real>::b);
  const int64 c_gap = SpacingOf(products, &Product<Real>::c);
  if (at_once == count && std::min({a_gap, b_gap, c_gap}) >= 0) {
    const auto gemm = gpu::InPrecision<Real>(Library().sgemm_strided, Library().dgemm_strided);
    return Check(gemm(BorrowedHandle().Get(), Operation(b_trans), Operation(a_trans), c.cols,
                      c.rows, inner, &alpha, b.data, b.stride, b_gap, a.data, a.stride, a_gap,
                      &beta, c.data, c.stride, c_gap, count));
  }
  std::vector<void*> pointers;
  for (const auto operand : {&Product<Real>::a, &Product<Real>::b, &Product<Real>::c}) {
    for (const Product<Real>& product : products) pointers.push_back((product.*operand).data);
  }
  const Storage<Real*> table("AddMatMatBatched", *c.device, 3, count);
  gpu::StorePointers(table.buffer.template As<void*>(), pointers.data(), table.span.Size());
  const auto gemm = gpu::InPrecision<Real>(Library().sgemm_batched, Library().dgemm_batched);
  const BorrowedHandle handle;
  for (int64 first = 0; first < count; first += at_once) {
    Check(gemm(handle.Get(), Operation(b_trans), Operation(a_trans), c.cols, c.rows, inner, &alpha,
               table.span.Row(1) + first, b.stride, table.span.Row(0) + first, a.stride, &beta,
               table.span.Row(2) + first, c.stride,
               static_cast<int>(std::min<int64>(at_once, count - first))));
  }
}

template <class Real>
void SolveUpper(Gpu /*backend*/, const Span<Real>& r, MatrixTransposeType trans,
                const Span<Real>& sides) {
  const BorrowedHandle handle;
  if (sides.rows == 1) {
    const auto trsv = gpu::InPrecision<Real>(Library().strsv, Library().dtrsv);
    return Check(trsv(handle.Get(), CUBLAS_FILL_MODE_UPPER, Operation(trans), CUBLAS_DIAG_NON_UNIT,
                      r.rows, r.data, r.stride, sides.data, 1));
  }
  const auto trsm = gpu::InPrecision<Real>(Library().strsm, Library().dtrsm);
  const Real one = 1;
  Check(trsm(handle.Get(), CUBLAS_SIDE_LEFT, CUBLAS_FILL_MODE_UPPER, Operation(trans),
             CUBLAS_DIAG_NON_UNIT, r.rows, sides.rows, &one, r.data, r.stride, sides.data,
             sides.stride));
}

CUMATRIX_COMPILE_SUBSTITUTION(Gpu, float)
CUMATRIX_COMPILE_SUBSTITUTION(Gpu, double)
CUMATRIX_COMPILE_PRODUCTS(Gpu, float)
CUMATRIX_COMPILE_PRODUCTS(Gpu, double)

}  // namespace kaldi::internal
