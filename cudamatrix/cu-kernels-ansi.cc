#include "cudamatrix/cu-kernels-ansi.h"

#include <vector>

#include "cudamatrix/on-device.h"
#include "matrix/views.h"

namespace kaldi::internal {
namespace {

template <class Real>
void CopyMatrices(int count, const int* rows, const int* cols, const Real* const* inputs,
                  const int* input_strides, Real* const* outputs, const int* output_strides) {
  constexpr const char* kCall = "cuda_batched_copy_mats";
  CheckLength(kCall, count);
  const Device& device = CuTraits::DeviceForNewObjects();
  std::vector<ByteCopy> copies;
  for (int i = 0; i < count; ++i) {
    if (rows[i] == 0 || cols[i] == 0) continue;
    const Span<Real> from = CallersMatrix(inputs[i], rows[i], cols[i], input_strides[i], device);
    const Span<Real> to = CallersMatrix(outputs[i], rows[i], cols[i], output_strides[i], device);
    CheckSeparate(kCall, WithOwnRows(to), from);
    copies.push_back(BytesToCopy(to, from));
  }
  const auto one_by_one = [&] {
    for (const ByteCopy& copy : copies) device.Copy(copy);
  };
  OnDevice({&device, {}, kCall}, one_by_one, [&] { gpu::CopyEach(copies); });
}

}  // namespace
}  // namespace kaldi::internal

void cudaF_batched_copy_mats(int count, const int* rows, const int* cols,
                             const float* const* inputs, const int* input_strides,
                             float* const* outputs, const int* output_strides) {
  kaldi::internal::CopyMatrices(count, rows, cols, inputs, input_strides, outputs, output_strides);
}

void cudaD_batched_copy_mats(int count, const int* rows, const int* cols,
                             const double* const* inputs, const int* input_strides,
                             double* const* outputs, const int* output_strides) {
  kaldi::internal::CopyMatrices(count, rows, cols, inputs, input_strides, outputs, output_strides);
}
