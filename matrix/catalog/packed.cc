#include "kernels/ops/packed.h"
#include "kernels/ops/conditioning.h"
#include "kernels/ops/elementwise.h"
#include "kernels/ops/terms.h"
#include "matrix/catalog/catalog.h"

namespace kaldi::internal {

#define CUMATRIX_MIXED_CATALOG(Real, Other)                               \
  CUMATRIX_MAP(op::Copy, Out<Real>, Unpacked<Other>)                      \
  CUMATRIX_MAP(op::AddScaled<Real>, InOut<Real>, Unpacked<Other>)         \
  CUMATRIX_MAP(op::AddScaled<Real>, PackedDiagonalInOut<Real>, In<Other>) \
  CUMATRIX_FOR_EACH(op::TakeTriangle<Other>, PackedRows<Real>)            \
  CUMATRIX_FOR_EACH(op::AddOuterSquare<Real, Other>, PackedRows<Real>)    \
  CUMATRIX_TOTAL(op::Dot, PackedDiagonalIn<Real>, PackedDiagonalIn<Other>)

#define CUMATRIX_CATALOG(Real)                                                 \
  CUMATRIX_MIXED_CATALOG(Real, float)                                          \
  CUMATRIX_MIXED_CATALOG(Real, double)                                         \
  CUMATRIX_MAP(op::Set<Real>, PackedDiagonalInOut<Real>)                       \
  CUMATRIX_MAP(op::Add<Real>, PackedDiagonalInOut<Real>)                       \
  CUMATRIX_MAP(op::Scale<Real>, PackedDiagonalInOut<Real>)                     \
  CUMATRIX_MAP(op::Copy, Out<Real>, PackedDiagonalIn<Real>)                    \
  CUMATRIX_MAP(op::Divide<Real>, InOut<Real>, PackedDiagonalIn<Real>)          \
  CUMATRIX_MAP(op::AddScaled<Real>, PackedRows<Real>, In<Real>)                \
  CUMATRIX_FOR_EACH(op::AddOuterPair<Real>, PackedRows<Real>)                  \
  CUMATRIX_FOR_EACH(op::AddScaledOnBothSides<Real>, PackedRows<Real>)          \
  CUMATRIX_FOR_EACH(op::EliminateUnknown<Real>)                                \
  CUMATRIX_TOTAL(op::Sum, PackedDiagonalIn<Real>)                              \
  CUMATRIX_TOTAL(op::Dot, Unpacked<Real>, In<Real>)                            \
  CUMATRIX_TOTAL(op::SumOf<op::SquaredGap>, Unpacked<Real>, Unpacked<Real>)    \
  CUMATRIX_TOTAL(op::SumOf<op::SquaredGap>, Unpacked<Real>, SingleCoordinates) \
  CUMATRIX_ROW_TOTALS(op::PackedRowDot<Real>, op::BlendTotal<Real>, SingleCoordinates)

CUMATRIX_CATALOG(float)
CUMATRIX_CATALOG(double)
CUMATRIX_TOTAL(op::DeterminantSensitivity, SingleCoordinates)

}  // namespace kaldi::internal
