// Programs that run once per row.
#include "kernels/ops/row-wise.h"
#include "matrix/catalog/catalog.h"

namespace kaldi::internal {

#define CUMATRIX_CATALOG(Real)                                                  \
  CUMATRIX_ROW_PROGRAM(op::SoftMax<Real>, Out<Real>, In<Real>)                  \
  CUMATRIX_ROW_PROGRAM(op::LogSoftMax<Real>, Out<Real>, In<Real>)               \
  CUMATRIX_ROW_PROGRAM(op::DiffSoftMax<Real>, Out<Real>, In<Real>, In<Real>)    \
  CUMATRIX_ROW_PROGRAM(op::DiffLogSoftMax<Real>, Out<Real>, In<Real>, In<Real>) \
  CUMATRIX_ROW_PROGRAM(op::Normalize<Real>, Out<Real>, In<Real>)                \
  CUMATRIX_ROW_PROGRAM(op::DiffNormalize<Real>, Blended<Real>, In<Real>, In<Real>)

CUMATRIX_CATALOG(float)
CUMATRIX_CATALOG(double)
CUMATRIX_ROW_PROGRAM(op::SoftMax<float, true>, Out<float>, In<float>)
CUMATRIX_ROW_PROGRAM(op::LogSoftMax<float, true>, Out<float>, In<float>)

}  // namespace kaldi::internal
