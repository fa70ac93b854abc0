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
constexpr int32 kMaxRows = 46340;  // cuSOLVER counts elements in an int.

struct Cusolver {
  const gpu::CudaLibrary library{"cusolver", CUSOLVER_VER_MAJOR, kCall};
  CUMATRIX_LIBRARY_FUNCTION(create, cusolverDnCreate);
  CUMATRIX_LIBRARY_FUNCTION(set_stream, cusolverDnSetStream);
  CUMATRIX_LIBRARY_FUNCTION(potrf_work, cusolverDnDpotrf_bufferSize);
  CUMATRIX_LIBRARY_FUNCTION(potrf, cusolverDnDpotrf);
  CUMATRIX_LIBRARY_FUNCTION(getrf_work, cusolverDnDgetrf_bufferSize);
  CUMATRIX_LIBRARY_FUNCTION(getrf, cusolverDnDgetrf);
  CUMATRIX_LIBRARY_FUNCTION(getrs, cusolverDnDgetrs);
};

const Cusolver& Library() {
  static const Cusolver cusolver;
  return cusolver;
}

void Check(cusolverStatus_t status) {
  if (status == CUSOLVER_STATUS_ALLOC_FAILED) {
    CUMATRIX_THROW_AS(OutOfMemoryError) << "cuSOLVER is out of memory";
  }
  if (status != CUSOLVER_STATUS_SUCCESS) CUMATRIX_THROW << "cuSOLVER failed with status " << status;
}

// The calling thread's handle, on its stream.
cusolverDnHandle_t HandleFor(const Span<double>& a) {
  if (a.rows > kMaxRows) {
    CUMATRIX_THROW << kCall << " on a GPU takes at most " << kMaxRows << " rows, not " << a.rows;
  }
  CheckNotCapturing(*a.device, kCall);
  cusolverDnHandle_t& handle = gpu::OwnHandles().cusolver;
  if (handle == nullptr) gpu::RunOnSideStream([&] { Check(Library().create(&handle)); });
  Check(Library().set_stream(handle, gpu::CurrentStream()));
  return handle;
}

template <class T>
Storage<T> Scratch(const Span<double>& beside, int count) {
  return {kCall, *beside.device, 1, std::max(count, 1)};
}

std::vector<int> Fetch(const Span<int>& on_gpu) {
  std::vector<int> values(on_gpu.cols);
  CopyBytes(HostSpan(values.data(), on_gpu.cols), on_gpu);
  return values;
}

}  // namespace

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
  int work_size = 0;
  Check(Library().getrf_work(handle, a.rows, a.rows, a.data, a.stride, &work_size));
  const auto work = Scratch<double>(a, work_size);
  const auto pivots = Scratch<int>(a, a.rows);
  const auto info = Scratch<int>(a, 1);
  Check(Library().getrf(handle, a.rows, a.rows, a.data, a.stride, work.span.data, pivots.span.data,
                        info.span.data));
  if (Fetch(info.span)[0] != 0) return 0;  // A pivot is zero.
  if (!identity.Empty()) {
    Check(Library().getrs(handle, CUBLAS_OP_N, a.rows, a.rows, a.data, a.stride, pivots.span.data,
                          identity.data, identity.stride, info.span.data));
  }
  int sign = 1, row = 0;
  for (const int swapped_with : Fetch(pivots.span)) {
    if (swapped_with != ++row) sign = -sign;  // Rows count from 1.
  }
  return sign;
}

// The transpose is upper triangular, so it is its own LU factorisation: L is not changed.
void InvertLower(Gpu backend, const Span<double>& l, const Span<double>& identity) {
  FactorLu(backend, l, identity);
}

}  // namespace kaldi::internal
