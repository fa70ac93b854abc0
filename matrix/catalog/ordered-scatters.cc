// The scatters of repeatable calls.
#include "kernels/ops/elementwise.h"
#include "kernels/ops/ordered-scatter.h"
#include "kernels/ops/rules.h"
#include "matrix/catalog/catalog.h"

namespace kaldi::internal {

#define CUMATRIX_ORDERED_ADDS(Real, Rule)                              \
  CUMATRIX_MAP(op::Copy, Out<double>, Fetched<rule::StartOfRow<Rule>>) \
  CUMATRIX_FOR_EACH(op::ScatterInOrder<Real, Rule, op::AddRounded<Real>>)

#define CUMATRIX_CATALOG(Real)                                                  \
  CUMATRIX_ORDERED_ADDS(Real, rule::IndexedRow<Real>)                           \
  CUMATRIX_ORDERED_ADDS(Real, rule::PointedRow<Real>)                           \
  CUMATRIX_ORDERED_ADDS(Real, rule::Listed<Real>)                               \
  CUMATRIX_FOR_EACH(op::ScatterInOrder<Real, rule::PointedRow<Real>, op::Copy>) \
  CUMATRIX_MAP(op::Add<Real>, UpdatedAt<rule::OnePerLine<Real>>)

CUMATRIX_CATALOG(float)
CUMATRIX_CATALOG(double)

}  // namespace kaldi::internal
