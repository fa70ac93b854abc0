// Statistics, running sums, and the checks of linear systems.
#include "kernels/ops/statistics.h"
#include "kernels/ops/conditioning.h"
#include "kernels/ops/terms.h"
#include "matrix/catalog/catalog.h"

namespace kaldi::internal {

#define CUMATRIX_CATALOG(Real)                                                     \
  CUMATRIX_AXIS_TOTALS(op::Sum, op::StoreMean<Real>, In<Real>)                     \
  CUMATRIX_TOTAL(op::Spread, In<Real>, PerRow<Real>)                               \
  CUMATRIX_ROW_TOTALS(op::Spread, op::StoreVariance<Real>, In<Real>, PerRow<Real>) \
  CUMATRIX_COLUMN_TOTALS(op::Spread, op::StoreVariance<Real>, In<Real>, In<Real>)  \
  CUMATRIX_MAP(op::Quantile<Real>, Out<Real>, SingleCoordinates)                   \
  CUMATRIX_COLUMN_TOTALS(op::LargestOf<op::Gap>, op::StoreUnit<Real>, In<Real>)    \
  CUMATRIX_TOTAL(op::LargestOf<op::OverPivot>, In<Real>, PerRow<Real>, Coordinates)

CUMATRIX_CATALOG(float)
CUMATRIX_CATALOG(double)
CUMATRIX_ROW_TOTALS(op::LargestOf<op::Gap>, op::StoreUnit<double>, In<double>)

}  // namespace kaldi::internal
