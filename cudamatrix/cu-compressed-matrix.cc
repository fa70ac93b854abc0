#include "cudamatrix/cu-compressed-matrix.h"

#include "cudamatrix/on-device.h"
#include "kernels/ops/fixed-point.h"
#include "matrix/run.h"

namespace kaldi::internal {
namespace {

template <class I, class Real>
Real StepOf(double range) {
  return static_cast<Real>(range) / std::numeric_limits<I>::max();
}

}  // namespace

template <class I>
FixedPointMatrix<I>::FixedPointMatrix(double range) : range_(range) {
  if (range != 0 && !(range > 0 && std::isnormal(StepOf<I, float>(range)))) {
    CUMATRIX_THROW << "CuCompressedMatrix: the range must be 0, or a positive size whose steps fit "
                      "a float, and not "
                   << range;
  }
}

template <class I>
template <class Real>
void FixedPointMatrix<I>::CopyFrom(const Span<Real>& x) {
  if (x.rows != Steps().rows || x.cols != Steps().cols || x.device != Steps().device)
    steps_ = x.Empty() ? Storage<I>() : Storage<I>("CuCompressedMatrix", *x.device, x.rows, x.cols);
  const op::ToFixedPoint<I, Real> compress{range_ == 0 ? 0 : 1 / StepOf<I, Real>(range_)};
  MapOver<CuTraits>({x, "CuCompressedMatrix::CopyFromMat"}, compress, Out<I>(Steps()), In<Real>(x));
}

template <class I>
template <class Real>
void FixedPointMatrix<I>::CopyTo(const Span<Real>& y) const {
  constexpr const char* kCall = "CuCompressedMatrix::CopyToMat";
  CheckElementwise(kCall, y, Steps());
  const op::FromFixedPoint<I, Real> expand{range_ == 0 ? 1 : StepOf<I, Real>(range_)};
  MapOver<CuTraits>({y, kCall}, expand, Out<Real>(y), In<I>(Steps()));
}

#define CUMATRIX_WITH_OTHER(I, Real)                              \
  template void FixedPointMatrix<I>::CopyFrom(const Span<Real>&); \
  template void FixedPointMatrix<I>::CopyTo(const Span<Real>&) const;
#define CUMATRIX_COMPILE(I)           \
  template class FixedPointMatrix<I>; \
  CUMATRIX_WITH_OTHER(I, float) CUMATRIX_WITH_OTHER(I, double)
CUMATRIX_COMPILE(int8)
CUMATRIX_COMPILE(uint8)
CUMATRIX_COMPILE(int16)
CUMATRIX_COMPILE(uint16)

}  // namespace kaldi::internal
