// Copies and elementwise arithmetic.
#include "kernels/ops/elementwise.h"
#include "matrix/catalog/catalog.h"

namespace kaldi::internal {

#define CUMATRIX_CATALOG(Real)                                                      \
  CUMATRIX_MAP(op::Copy, Out<Real>, In<float>)                                      \
  CUMATRIX_MAP(op::Copy, Out<Real>, In<double>)                                     \
  CUMATRIX_MAP(op::Copy, Out<Real>, Transposed<float>)                              \
  CUMATRIX_MAP(op::Copy, Out<Real>, Transposed<double>)                             \
  CUMATRIX_MAP(op::Copy, Out<Real>, PerRow<Real>)                                   \
  CUMATRIX_MAP(op::Set<Real>, Out<Real>)                                            \
  CUMATRIX_MAP(op::SetUnit<Real>, Out<Real>, Coordinates)                           \
  CUMATRIX_MAP(op::ZeroAboveDiagonal<Real>, InOut<Real>, Coordinates)               \
  CUMATRIX_MAP(op::Add<Real>, InOut<Real>)                                          \
  CUMATRIX_MAP(op::Scale<Real>, InOut<Real>)                                        \
  CUMATRIX_MAP(op::Invert<Real>, InOut<Real>)                                       \
  CUMATRIX_MAP(op::Replace<Real>, InOut<Real>)                                      \
  CUMATRIX_MAP(op::AddScaled<Real>, Blended<Real>, In<float>)                       \
  CUMATRIX_MAP(op::AddScaled<Real>, Blended<Real>, In<double>)                      \
  CUMATRIX_MAP(op::AddScaled<Real>, Blended<Real>, PerRow<float>)                   \
  CUMATRIX_MAP(op::AddScaled<Real>, Blended<Real>, PerRow<double>)                  \
  CUMATRIX_MAP(op::AddScaled<Real>, Blended<Real>, Transposed<Real>)                \
  CUMATRIX_MAP(op::AddProduct<Real>, Blended<Real>, In<float>, In<float>)           \
  CUMATRIX_MAP(op::AddProduct<Real>, Blended<Real>, In<double>, In<double>)         \
  CUMATRIX_MAP(op::AddProduct<Real>, Blended<Real>, In<float>, PerRow<float>)       \
  CUMATRIX_MAP(op::AddProduct<Real>, Blended<Real>, In<double>, PerRow<double>)     \
  CUMATRIX_MAP(op::AddProduct<Real>, Blended<Real>, Transposed<Real>, In<Real>)     \
  CUMATRIX_MAP(op::AddProduct<Real>, Blended<Real>, Transposed<Real>, PerRow<Real>) \
  CUMATRIX_MAP(op::AddQuotient<Real>, Blended<Real>, In<Real>, In<Real>)            \
  CUMATRIX_MAP(op::Multiply<Real>, InOut<Real>, In<float>)                          \
  CUMATRIX_MAP(op::Multiply<Real>, InOut<Real>, In<double>)                         \
  CUMATRIX_MAP(op::Multiply<Real>, InOut<Real>, PerRow<Real>)                       \
  CUMATRIX_MAP(op::Divide<Real>, InOut<Real>, In<float>)                            \
  CUMATRIX_MAP(op::Divide<Real>, InOut<Real>, In<double>)                           \
  CUMATRIX_MAP(op::Divide<Real>, InOut<Real>, PerRow<Real>)                         \
  CUMATRIX_MAP(op::ScaleByRatio<Real>, Out<Real>, In<Real>, In<Real>, In<Real>)     \
  CUMATRIX_MAP(op::SubtractBoth<Real>, Out<Real>, In<Real>)                         \
  CUMATRIX_MAP(op::AtLeast<Real>, InOut<Real>, In<Real>)                            \
  CUMATRIX_MAP(op::AtMost<Real>, InOut<Real>, In<Real>)                             \
  CUMATRIX_MAP(op::Clamp<Real>, Out<Real>, In<Real>)                                \
  CUMATRIX_MAP(op::MarkEqual<Real>, Out<Real>, In<Real>, In<Real>)                  \
  CUMATRIX_FOR_EACH(op::MixMirrored<Real>)

CUMATRIX_CATALOG(float)
CUMATRIX_CATALOG(double)

CUMATRIX_MAP(op::Set<int32>, Out<int32>)
CUMATRIX_MAP(op::Add<int32>, InOut<int32>)
CUMATRIX_MAP(op::Count<int32>, Out<int32>, Coordinates)

}  // namespace kaldi::internal
