#include "cudamatrix/cu-sparse-class.h"
#include "cudamatrix/on-device.h"
#include "matrix/sparse/with-sparse-inl.h"

namespace kaldi {

template class internal::MatrixWithSparse<internal::CuFamily, float>;
template class internal::MatrixWithSparse<internal::CuFamily, double>;

void GeneralMatrix::CopyToMat(CuMatrixBase<BaseFloat>* y, MatrixTransposeType trans) const {
  internal::CopyGeneral<internal::CuFamily>("CopyToMat", *this, trans, SpanOf(*y));
}

void GeneralMatrix::AddToMat(BaseFloat alpha, CuMatrixBase<BaseFloat>* y,
                             MatrixTransposeType trans) const {
  internal::AddGeneral<internal::CuFamily>(alpha, *this, trans, SpanOf(*y));
}

}  // namespace kaldi
