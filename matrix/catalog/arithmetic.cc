#include "matrix/catalog/catalog.h"
#include "matrix/ops/elementwise.h"

namespace kaldi::internal {

#define CUMATRIX_CATALOG(Real)                                        \
  CUMATRIX_MAP(op::Copy, Out<Real>, In<float>)                        \
  CUMATRIX_MAP(op::Copy, Out<Real>, In<double>)                       \
  CUMATRIX_MAP(op::Copy, Out<Real>, Transposed<float>)                \
  CUMATRIX_MAP(op::Copy, Out<Real>, Transposed<double>)               \
  CUMATRIX_MAP(op::Copy, Out<Real>, GatheredRows<Real>)               \
  CUMATRIX_MAP(op::Set<Real>, Out<Real>)                              \
  CUMATRIX_MAP(op::Add<Real>, InOut<Real>)                            \
  CUMATRIX_MAP(op::Scale<Real>, InOut<Real>)                          \
  CUMATRIX_MAP(op::AddScaled<Real>, Blended<Real>, In<Real>)          \
  CUMATRIX_MAP(op::AddScaled<Real>, Blended<Real>, PerRow<Real>)      \
  CUMATRIX_MAP(op::AddScaled<Real>, InOut<Real>, Transposed<Real>)    \
  CUMATRIX_MAP(op::AddScaled<Real>, ScatteredRows<Real>, In<Real>)    \
  CUMATRIX_MAP(op::Multiply<Real>, InOut<Real>, In<Real>)             \
  CUMATRIX_MAP(op::Sigmoid<Real>, Out<Real>, In<Real>)                \
  CUMATRIX_MAP(op::ZeroAboveDiagonal<Real>, InOut<Real>, Coordinates) \
  CUMATRIX_MAP(op::StretchUnitInterval<Real>, InOut<Real>)

CUMATRIX_CATALOG(float)
CUMATRIX_CATALOG(double)

}  // namespace kaldi::internal
