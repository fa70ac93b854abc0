// Reductions to one number.
#include "kernels/ops/reductions.h"
#include "kernels/ops/terms.h"
#include "matrix/catalog/catalog.h"

namespace kaldi::internal {

#define CUMATRIX_NORM(...)                               \
  CUMATRIX_TOTAL(op::SumOf<op::SquaredGap>, __VA_ARGS__) \
  CUMATRIX_TOTAL(op::SumOf<op::PowerOfGap>, __VA_ARGS__) \
  CUMATRIX_TOTAL(op::LargestOf<op::Gap>, __VA_ARGS__)

#define CUMATRIX_CATALOG(Real)                                                   \
  CUMATRIX_TOTAL(op::Sum, In<Real>)                                              \
  CUMATRIX_TOTAL(op::Dot, In<Real>, In<float>)                                   \
  CUMATRIX_TOTAL(op::Dot, In<Real>, In<double>)                                  \
  CUMATRIX_TOTAL(op::Max<Real>, In<Real>)                                        \
  CUMATRIX_TOTAL(op::Min<Real>, In<Real>)                                        \
  CUMATRIX_TOTAL(op::SumOf<op::IsOutside>, In<Real>)                             \
  CUMATRIX_TOTAL(op::SumOf<op::IsLess>, In<Real>, In<Real>)                      \
  CUMATRIX_TOTAL(op::SumOf<op::LogTerm>, In<Real>)                               \
  CUMATRIX_TOTAL(op::SumOf<op::PrunedExp<Real>>, In<Real>)                       \
  CUMATRIX_TOTAL(op::MaxAndSumOfExps<Real>, In<Real>)                            \
  CUMATRIX_TOTAL(op::SumOf<op::TripleProduct>, PerRow<Real>, In<Real>, In<Real>) \
  CUMATRIX_TOTAL(op::LargestOf<op::Nearness>, In<Real>, Coordinates)             \
  CUMATRIX_NORM(In<Real>)                                                        \
  CUMATRIX_NORM(In<Real>, In<Real>)                                              \
  CUMATRIX_NORM(In<Real>, Coordinates)

CUMATRIX_CATALOG(float)
CUMATRIX_CATALOG(double)

CUMATRIX_TOTAL(op::Max<int32>, In<int32>)
CUMATRIX_TOTAL(op::Min<int32>, In<int32>)

}  // namespace kaldi::internal
