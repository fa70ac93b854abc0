// Factorisations on the GPU. cuSOLVER stores by column, so it sees each matrix as its transpose.
#include <cusolverDn.h>

#include <algorithm>
#include <vector>

#include "base/kaldi-error.h"
#include "cudamatrix/gpu/cuda-library.h"
#include "cudamatrix/gpu/gpu-device.h"
#include "cudamatrix/gpu/patterns.h"
#include "matrix/algebra/solver.h"
#include "matrix/views.h"

namespace kaldi::internal {
namespace {

constexpr const char* kCall = "a factorisation";

struct Cusolver {
  const gpu::CudaLibrary library{"cusolver", CUSOLVER_VER_MAJOR, kCall};
  CUMATRIX_LIBRARY_FUNCTION(create, cusolverDnCreate);
  CUMATRIX_LIBRARY_FUNCTION(set_stream, cusolverDnSetStream);
  CUMATRIX_LIBRARY_FUNCTION(potrf_work, cusolverDnDpotrf_bufferSize);
  CUMATRIX_LIBRARY_FUNCTION(potrf, cusolverDnDpotrf);
  CUMATRIX_LIBRARY_FUNCTION(getrf_work, cusolverDnDgetrf_bufferSize);
  CUMATRIX_LIBRARY_FUNCTION(getrf, cusolverDnDgetrf);
  CUMATRIX_LIBRARY_FUNCTION(getrs, cusolverDnDgetrs);
  CUMATRIX_LIBRARY_FUNCTION(sgetrf_work, cusolverDnSgetrf_bufferSize);
  CUMATRIX_LIBRARY_FUNCTION(sgetrf, cusolverDnSgetrf);
  CUMATRIX_LIBRARY_FUNCTION(geqrf_work, cusolverDnDgeqrf_bufferSize);
  CUMATRIX_LIBRARY_FUNCTION(geqrf, cusolverDnDgeqrf);
  CUMATRIX_LIBRARY_FUNCTION(ormqr_work, cusolverDnDormqr_bufferSize);
  CUMATRIX_LIBRARY_FUNCTION(ormqr, cusolverDnDormqr);
};

const Cusolver& Library() {
  static const Cusolver cusolver;
  return cusolver;
}

void Check(cusolverStatus_t status) {
  if (status == CUSOLVER_STATUS_ALLOC_FAILED) {
    CUMATRIX_THROW_AS(OutOfMemoryError) << "cuSOLVER is out of memory";
  }
  if (status != CUSOLVER_STATUS_SUCCESS)
    CUMATRIX_THROW_AS(GpuError) << "cuSOLVER failed with status " << status;
}

// The calling thread's handle on the active GPU, set to its stream.
cusolverDnHandle_t OwnHandle() {
  cusolverDnHandle_t& handle = gpu::OwnHandles().cusolver;
  if (handle == nullptr) gpu::RunOnSideStream([&] { Check(Library().create(&handle)); });
  Check(Library().set_stream(handle, gpu::CurrentStream()));
  return handle;
}

cusolverDnHandle_t HandleFor(const Layout& a) {
  if (a.rows * a.cols > INT32_MAX) {
    CUMATRIX_THROW
        << kCall
        << " on a GPU takes fewer than 2^31 elements, or at most 46340 rows of a square, and not "
        << a;
  }
  CheckNotCapturing(*a.device, kCall);
  return OwnHandle();
}

template <class T>
Storage<T> Scratch(const Layout& beside, int count) {
  return {kCall, *beside.device, 1, std::max(count, 1)};
}

std::vector<int> Fetch(const Span<int>& on_gpu) {
  std::vector<int> values(on_gpu.cols);
  CopyBytes(HostSpan(values.data(), on_gpu.cols), on_gpu);
  return values;
}

/// Returns the row that each was exchanged with, counting from 1, and then that of a zero pivot or
/// 0.
template <class Real>
Storage<int> Getrf(cusolverDnHandle_t handle, const Span<Real>& a) {
  int work_size = 0;
  Check(gpu::InPrecision<Real>(Library().sgetrf_work, Library().getrf_work)(
      handle, a.cols, a.rows, a.data, a.stride, &work_size));
  const auto work = Scratch<Real>(a, work_size);
  auto pivots = Scratch<int>(a, a.cols + 1);
  Check(gpu::InPrecision<Real>(Library().sgetrf, Library().getrf)(
      handle, a.cols, a.rows, a.data, a.stride, work.span.data, pivots.span.data,
      pivots.span.data + a.cols));
  return pivots;
}

}  // namespace

cusolverDnHandle_t gpu::CusolverHandle(const Device& gpu) {
  const ActiveGpu on_gpu(gpu);
  return OwnHandle();
}

bool FactorCholesky(Gpu /*backend*/, const Span<double>& a) {
  constexpr cublasFillMode_t kOurLower = CUBLAS_FILL_MODE_UPPER;
  const gpu::RelaxedCapture relaxed;
  cusolverDnHandle_t handle = HandleFor(a);
  int work_size = 0;
  Check(Library().potrf_work(handle, kOurLower, a.rows, a.data, a.stride, &work_size));
  const auto work = Scratch<double>(a, work_size);
  const auto info = Scratch<int>(a, 1);
  Check(Library().potrf(handle, kOurLower, a.rows, a.data, a.stride, work.span.data, work_size,
                        info.span.data));
  return Fetch(info.span)[0] == 0;
}

int FactorLu(Gpu /*backend*/, const Span<double>& a, const Span<double>& identity) {
  const gpu::RelaxedCapture relaxed;
  cusolverDnHandle_t handle = HandleFor(a);
  const Storage<int> pivots = Getrf(handle, a);
  const std::vector<int> exchanges = Fetch(pivots.span);
  if (exchanges.back() != 0) return 0;
  if (!identity.Empty()) {
    Check(Library().getrs(handle, CUBLAS_OP_N, a.rows, a.rows, a.data, a.stride, pivots.span.data,
                          identity.data, identity.stride, pivots.span.data + a.rows));
  }
  int sign = 1;
  for (int row = 0; row < a.rows; ++row) sign = exchanges[row] == row + 1 ? sign : -sign;
  return sign;
}

// The transpose is upper triangular, so it is its own LU factorisation: L is not changed.
void InvertLower(Gpu backend, const Span<double>& l, const Span<double>& identity) {
  FactorLu(backend, l, identity);
}

template <class Real>
void EliminateColumns(Gpu /*backend*/, const Span<Real>& columns, int32 /*count*/) {
  const gpu::RelaxedCapture relaxed;
  Getrf(HandleFor(columns), columns);
}

void ReflectColumns(Gpu /*backend*/, const Span<double>& columns, int32 count) {
  const gpu::RelaxedCapture relaxed;
  cusolverDnHandle_t handle = HandleFor(columns);
  const int32 length = columns.cols, stride = columns.stride, others = columns.rows - count;
  const auto tau = Scratch<double>(columns, count);
  const auto info = Scratch<int>(columns, 1);
  int size = 0;
  Check(Library().geqrf_work(handle, length, count, columns.data, stride, &size));
  Check(Library().geqrf(handle, length, count, columns.data, stride, tau.span.data,
                        Scratch<double>(columns, size).span.data, size, info.span.data));
  if (others == 0) return;
  Check(Library().ormqr_work(handle, CUBLAS_SIDE_LEFT, CUBLAS_OP_T, length, others, count,
                             columns.data, stride, tau.span.data, columns.Row(count), stride,
                             &size));
  Check(Library().ormqr(handle, CUBLAS_SIDE_LEFT, CUBLAS_OP_T, length, others, count, columns.data,
                        stride, tau.span.data, columns.Row(count), stride,
                        Scratch<double>(columns, size).span.data, size, info.span.data));
}

bool FactorGram(Gpu backend, const Span<double>& a) { return FactorCholesky(backend, a); }

template void EliminateColumns(Gpu, const Span<float>&, int32);
template void EliminateColumns(Gpu, const Span<double>&, int32);

}  // namespace kaldi::internal
