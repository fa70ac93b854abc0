// Reductions along rows or columns.
#include "kernels/ops/reductions.h"
#include "matrix/catalog/catalog.h"

namespace kaldi::internal {

#define CUMATRIX_CATALOG(Real)                                                        \
  CUMATRIX_AXIS_TOTALS(op::Sum, op::BlendTotal<Real>, In<Real>)                       \
  CUMATRIX_AXIS_TOTALS(op::SumOfSquares, op::BlendTotal<Real>, In<Real>)              \
  CUMATRIX_AXIS_TOTALS(op::Dot, op::BlendTotal<Real>, In<Real>, In<Real>)             \
  CUMATRIX_COLUMN_TOTALS(op::Dot, op::BlendTotal<Real>, In<Real>, PerRow<Real>)       \
  CUMATRIX_COLUMN_TOTALS(op::Dot, op::BlendTotal<Real>, In<Real>, Transposed<Real>)   \
  CUMATRIX_COLUMN_TOTALS(op::Dot, op::StoreTotal<double>, In<Real>, Transposed<Real>) \
  CUMATRIX_ROW_TOTALS(op::ArgMax<Real>, op::StoreColumn, In<Real>, Coordinates)

CUMATRIX_CATALOG(float)
CUMATRIX_CATALOG(double)

}  // namespace kaldi::internal
