#include "matrix/sparse/with-sparse-inl.h"

namespace kaldi {

template class internal::MatrixWithSparse<internal::HostFamily, float>;
template class internal::MatrixWithSparse<internal::HostFamily, double>;

void GeneralMatrix::CopyToMat(MatrixBase<BaseFloat>* y, MatrixTransposeType trans) const {
  internal::CopyGeneral<internal::HostFamily>("CopyToMat", *this, trans, SpanOf(*y));
}

void GeneralMatrix::AddToMat(BaseFloat alpha, MatrixBase<BaseFloat>* y,
                             MatrixTransposeType trans) const {
  internal::AddGeneral<internal::HostFamily>(alpha, *this, trans, SpanOf(*y));
}

}  // namespace kaldi
