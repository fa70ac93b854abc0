// The conversions of CuCompressedMatrix.
#include "kernels/ops/fixed-point.h"
#include "matrix/catalog/catalog.h"

namespace kaldi::internal {

#define CUMATRIX_CONVERSIONS(Integer, Real)                             \
  CUMATRIX_MAP(op::ToFixedPoint<Integer, Real>, Out<Integer>, In<Real>) \
  CUMATRIX_MAP(op::FromFixedPoint<Integer, Real>, Out<Real>, In<Integer>)
#define CUMATRIX_CATALOG(Real)      \
  CUMATRIX_CONVERSIONS(int8, Real)  \
  CUMATRIX_CONVERSIONS(uint8, Real) \
  CUMATRIX_CONVERSIONS(int16, Real) CUMATRIX_CONVERSIONS(uint16, Real)

CUMATRIX_CATALOG(float)
CUMATRIX_CATALOG(double)

}  // namespace kaldi::internal
