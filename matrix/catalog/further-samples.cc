// The further distributions in which each element has a RandStream.
#include "kernels/random/samplers.h"
#include "matrix/catalog/catalog.h"

namespace kaldi::internal {

CUMATRIX_FURTHER_SAMPLED_DISTRIBUTIONS(CUMATRIX_SAMPLE_LISTED, float)
CUMATRIX_FURTHER_SAMPLED_DISTRIBUTIONS(CUMATRIX_SAMPLE_LISTED, double)
CUMATRIX_FURTHER_SAMPLED_DISTRIBUTIONS(CUMATRIX_SAMPLE_COUNTS, double)

}  // namespace kaldi::internal
