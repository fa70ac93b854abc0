// The draws in which each element or row has a RandStream.
#include "kernels/ops/samples.h"
#include "kernels/ops/deal-tree.h"
#include "kernels/ops/elementwise.h"
#include "kernels/ops/picks.h"
#include "kernels/random/continuous.h"
#include "kernels/random/distribution-list.h"
#include "matrix/catalog/catalog.h"

namespace kaldi::internal {

#define CUMATRIX_CATALOG(Real)                                            \
  CUMATRIX_BASIC_SAMPLED_DISTRIBUTIONS(CUMATRIX_SAMPLE_LISTED, Real)      \
  CUMATRIX_FOR_EACH(op::FillIntegers<Real>)                               \
  CUMATRIX_ROW_SEARCH(op::PickInRow<Real>, In<Real>)                      \
  CUMATRIX_FOR_EACH(op::PickInShortRow<Real>)                             \
  CUMATRIX_FOR_EACH(op::PickDownTree<Real>)                               \
  CUMATRIX_MAP(op::Copy, Out<Real>, In<int32>)                            \
  CUMATRIX_FOR_EACH(op::DealRow<Real>)                                    \
  CUMATRIX_ROW_TOTALS(LargestWeight<Real>, op::PlantRoot<Real>, In<Real>) \
  CUMATRIX_FOR_EACH(op::SumLeaves<Real>)                                  \
  CUMATRIX_FOR_EACH(op::DealBranches<Real>)                               \
  CUMATRIX_FOR_EACH(op::DealLeaves<Real>)                                 \
  CUMATRIX_FOR_EACH(op::PermuteShortRow<Real>)                            \
  CUMATRIX_FOR_EACH(op::PermuteRow<Real>)

CUMATRIX_CATALOG(float)
CUMATRIX_CATALOG(double)
CUMATRIX_BASIC_SAMPLED_DISTRIBUTIONS(CUMATRIX_SAMPLE_COUNTS, double)
CUMATRIX_SAMPLE(SurvivorSampler<float>, Out<float>, InOrScalar<float>, InOrScalar<float>)
CUMATRIX_SAMPLE(IntegerSampler, Out<int32>, InOrScalar<double>, InOrScalar<double>)
CUMATRIX_FOR_EACH(op::FillIntegers<int32>)
CUMATRIX_FOR_EACH(op::FillIntegers<int64>)
CUMATRIX_FOR_EACH(op::PermuteShortRow<int32>)
CUMATRIX_FOR_EACH(op::PermuteRow<int32>)
CUMATRIX_FOR_EACH(op::SkipDraws)
CUMATRIX_FOR_EACH(op::SumBranches)
CUMATRIX_FOR_EACH(op::StepFirstState)

}  // namespace kaldi::internal
