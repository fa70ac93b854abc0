#include "matrix/packed-matrix.h"

#include "matrix/packed/compile.h"
#include "matrix/sp-matrix.h"
#include "matrix/tp-matrix.h"

namespace kaldi {
namespace internal {

CUMATRIX_COMPILE_PACKED(HostTraits, float)
CUMATRIX_COMPILE_PACKED(HostTraits, double)

}  // namespace internal

template <class Real>
void PackedMatrix<Real>::Swap(Matrix<Real>* other) {
  Matrix<Real> given(this->NumRows(), this->NumRows(), kUndefined);
  internal::packed::Unpack<internal::HostTraits>("Swap", SpanOf(given),
                                                 internal::packed::Triangular(*this));
  *this = TpMatrix<Real>(*other);
  other->Swap(&given);
}

template class PackedMatrix<float>;
template class PackedMatrix<double>;

}  // namespace kaldi
