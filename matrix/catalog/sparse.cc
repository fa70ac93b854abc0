#include "kernels/ops/sparse.h"

#include "matrix/catalog/catalog.h"

namespace kaldi::internal {

#define CUMATRIX_CATALOG(Real)                                \
  CUMATRIX_FOR_EACH(op::AddSparse<Real, float>)               \
  CUMATRIX_FOR_EACH(op::AddSparse<Real, double>)              \
  CUMATRIX_FOR_EACH(op::GatherSparseRows<Real>)               \
  CUMATRIX_TOTAL(op::DotWithSparse<Real>, SingleCoordinates)  \
  CUMATRIX_FOR_EACH(op::SparseProduct<Real, op::Side::kLeft>) \
  CUMATRIX_FOR_EACH(op::SparseProduct<Real, op::Side::kRight>)

CUMATRIX_CATALOG(float)
CUMATRIX_CATALOG(double)

}  // namespace kaldi::internal
