// Gathers, scatters and groups.
#include "kernels/ops/rules.h"
#include "matrix/catalog/catalog.h"

namespace kaldi::internal {

#define CUMATRIX_GROUP_NORMS(Real, Exponent)                                       \
  CUMATRIX_MAP(op::Copy, Out<Real>, Fetched<rule::GroupPnorm<Real, Exponent>>)     \
  CUMATRIX_MAP(op::DiffPnorm<Real, Exponent>, Out<Real>, In<Real>, PerGroup<Real>) \
  CUMATRIX_MAP(op::DiffPnorm<Real, Exponent>, Out<Real>, In<Real>, PerGroup<Real>, PerGroup<Real>)

#define CUMATRIX_CATALOG(Real)                                                          \
  CUMATRIX_MAP(op::Copy, Out<Real>, GatheredRows<Real>)                                 \
  CUMATRIX_MAP(op::Copy, Out<Real>, Fetched<rule::PointedRow<const Real>>)              \
  CUMATRIX_MAP(op::Copy, Out<Real>, Fetched<rule::IndexedColumn<Real>>)                 \
  CUMATRIX_MAP(op::Copy, Out<Real>, Fetched<rule::OnePerLine<Real>>)                    \
  CUMATRIX_MAP(op::Copy, Out<Real>, Fetched<rule::Listed<Real>>)                        \
  CUMATRIX_MAP(op::Copy, Out<Real>, Fetched<rule::ClampedRow<Real>>)                    \
  CUMATRIX_MAP(op::Copy, Out<Real>, Fetched<rule::Spliced<Real>>)                       \
  CUMATRIX_MAP(op::Copy, Out<Real>, Fetched<rule::SumOfRange<Real>>)                    \
  CUMATRIX_MAP(op::Copy, Out<Real>, Fetched<rule::GroupMax<Real>>)                      \
  CUMATRIX_MAP(op::Copy, StoredAt<rule::PointedRow<Real>>, In<Real>)                    \
  CUMATRIX_MAP(op::AddScaled<Real>, InOut<Real>, GatheredRows<Real>)                    \
  CUMATRIX_MAP(op::AddScaled<Real>, InOut<Real>, Fetched<rule::PointedRow<const Real>>) \
  CUMATRIX_MAP(op::AddScaled<Real>, InOut<Real>, Fetched<rule::IndexedColumn<Real>>)    \
  CUMATRIX_MAP(op::AddScaled<Real>, InOut<Real>, Fetched<rule::SumOfRange<Real>>)       \
  CUMATRIX_MAP(op::AddScaled<Real>, InOut<Real>, Fetched<rule::Tiled<Real>>)            \
  CUMATRIX_MAP(op::AddScaled<Real>, InOut<Real>, Fetched<rule::SumOfBlocks<Real>>)      \
  CUMATRIX_MAP(op::AddScaled<Real>, AddedAt<rule::IndexedRow<Real>>, In<Real>)          \
  CUMATRIX_MAP(op::AddScaled<Real>, AddedAt<rule::PointedRow<Real>>, In<Real>)          \
  CUMATRIX_MAP(op::AddScaled<Real>, AddedAt<rule::Listed<Real>>, In<Real>)              \
  CUMATRIX_MAP(op::Set<Real>, AddedAt<rule::OnePerLine<Real>>)                          \
  CUMATRIX_MAP(op::Multiply<Real>, InOut<Real>, GatheredRows<Real>)                     \
  CUMATRIX_MAP(op::Multiply<Real>, InOut<Real>, PerGroup<Real>)                         \
  CUMATRIX_MAP(op::MarkEqual<Real>, Out<Real>, In<Real>, PerGroup<Real>)                \
  CUMATRIX_GROUP_NORMS(Real, Real)                                                      \
  CUMATRIX_GROUP_NORMS(Real, op::Two<Real>)

CUMATRIX_CATALOG(float)
CUMATRIX_CATALOG(double)

}  // namespace kaldi::internal
