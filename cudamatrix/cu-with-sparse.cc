#include "cudamatrix/cu-sparse-class.h"
#include "cudamatrix/on-device.h"
#include "matrix/sparse/with-sparse-inl.h"

namespace kaldi {

template class internal::MatrixWithSparse<internal::CuTraits, float>;
template class internal::MatrixWithSparse<internal::CuTraits, double>;

void GeneralMatrix::CopyToMat(CuMatrixBase<BaseFloat>* y, MatrixTransposeType trans) const {
  internal::CopyGeneral<internal::CuTraits>("CopyToMat", *this, trans, SpanOf(*y));
}

void GeneralMatrix::AddToMat(BaseFloat alpha, CuMatrixBase<BaseFloat>* y,
                             MatrixTransposeType trans) const {
  internal::AddGeneral<internal::CuTraits>(alpha, *this, trans, SpanOf(*y));
}

}  // namespace kaldi
