// The further laws in which each element has a RandStream.
#include "kernels/random/laws.h"
#include "matrix/catalog/catalog.h"

namespace kaldi::internal {

CUMATRIX_FURTHER_SAMPLED_LAWS(CUMATRIX_SAMPLE_LISTED, float)
CUMATRIX_FURTHER_SAMPLED_LAWS(CUMATRIX_SAMPLE_LISTED, double)
CUMATRIX_FURTHER_SAMPLED_LAWS(CUMATRIX_SAMPLE_COUNTS, double)

}  // namespace kaldi::internal
