#include "cudamatrix/cu-packed-classes.h"

#include "cudamatrix/cu-packed-classes.h"
#include "cudamatrix/on-device.h"
#include "matrix/packed/compile.h"

namespace kaldi {
namespace internal {

CUMATRIX_COMPILE_PACKED(CuTraits, float)
CUMATRIX_COMPILE_PACKED(CuTraits, double)

}  // namespace internal

template <class Real>
bool CuSpMatrix<Real>::IsUnit(Real tolerance) const {
  const internal::PackedSpan<Real> y = internal::packed::Symmetric(*this);
  const double gap = internal::TotalOver<internal::CuTraits>(
      y.Square(), internal::op::SumOf<internal::op::SquaredGap>{}, internal::Unpacked<Real>(y),
      internal::SingleCoordinates{});
  return gap <= double{tolerance} * y.rows;
}

template class CuSpMatrix<float>;
template class CuSpMatrix<double>;

}  // namespace kaldi
