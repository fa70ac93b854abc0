#include "matrix/catalog/catalog.h"
#include "matrix/ops/row-wise.h"

namespace kaldi::internal {

#define CUMATRIX_CATALOG(Real)                                  \
  CUMATRIX_TOTAL(op::Sum, In<Real>)                             \
  CUMATRIX_TOTAL(op::Dot, In<Real>, In<Real>)                   \
  CUMATRIX_AXIS_TOTALS(op::Sum, op::BlendTotal<Real>, In<Real>) \
  CUMATRIX_ROW_PROGRAM(op::SoftMax<Real>, Out<Real>, In<Real>)

CUMATRIX_CATALOG(float)
CUMATRIX_CATALOG(double)

}  // namespace kaldi::internal
