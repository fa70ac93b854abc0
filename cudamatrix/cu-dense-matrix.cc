#include "cudamatrix/cu-dense-matrix.h"

#include "cudamatrix/on-device.h"
#include "matrix/owners-inl.h"

namespace kaldi::internal {

CUMATRIX_COMPILE_MEMBERS(CuTraits, float)
CUMATRIX_COMPILE_MEMBERS(CuTraits, double)

template <class Real>
CuSubMatrix<Real> AsRow(const CuVectorBase<Real>& vector) {
  return CuSubMatrix<Real>(Folded(SpanOf(vector), 1, vector.Dim()));
}

}  // namespace kaldi::internal

namespace kaldi {

template <class Real>
void CuVectorBase<Real>::ApplySoftMax() {
  internal::AsRow(*this).ApplySoftMaxPerRow();
}

template <class Real>
void CuVectorBase<Real>::ApplyLogSoftMax() {
  internal::AsRow(*this).ApplyLogSoftMaxPerRow();
}

template class CuVectorBase<float>;
template class CuVectorBase<double>;

}  // namespace kaldi
