// The steps of Dirichlet and multivariate normal draws, of logits, and of weighted choices.
#include "kernels/ops/row-draws.h"
#include "kernels/ops/reductions.h"
#include "matrix/catalog/catalog.h"

namespace kaldi::internal {

#define CUMATRIX_CATALOG(Real)                                                      \
  CUMATRIX_SAMPLE(LogOfGammaSampler<Real>, Out<double>, InOrScalar<Real>)           \
  CUMATRIX_MAP(op::ShareOfExponential<Real>, Out<Real>, In<double>, PerRow<double>, \
               PerRow<double>)                                                      \
  CUMATRIX_ROW_TOTALS(op::Max<Real>, op::StoreTotal<Real>, In<Real>)                \
  CUMATRIX_MAP(op::WeightOfLogit<Real>, Out<Real>, In<Real>, PerRow<Real>)          \
  CUMATRIX_SAMPLE(FinishSampler, Out<double>, InOrScalar<Real>)                     \
  CUMATRIX_MAP(op::TakeFinishers, Out<Real>, SingleCoordinates)                     \
  CUMATRIX_FOR_EACH(op::CorrelateNormals<Real>)

CUMATRIX_CATALOG(float)
CUMATRIX_CATALOG(double)
CUMATRIX_MAP(op::TakeFinishers, Out<int32>, SingleCoordinates)
CUMATRIX_FOR_EACH(op::JoinExponentials)

}  // namespace kaldi::internal
