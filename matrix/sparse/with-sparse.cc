#include "matrix/sparse/with-sparse-inl.h"

namespace kaldi {

template class internal::MatrixWithSparse<internal::HostTraits, float>;
template class internal::MatrixWithSparse<internal::HostTraits, double>;

void GeneralMatrix::CopyToMat(MatrixBase<BaseFloat>* y, MatrixTransposeType trans) const {
  internal::CopyGeneral<internal::HostTraits>("CopyToMat", *this, trans, SpanOf(*y));
}

void GeneralMatrix::AddToMat(BaseFloat alpha, MatrixBase<BaseFloat>* y,
                             MatrixTransposeType trans) const {
  internal::AddGeneral<internal::HostTraits>(alpha, *this, trans, SpanOf(*y));
}

}  // namespace kaldi
