// Takes the place of the exact sums' kernels in a build without the toolkit.
#include "cudamatrix/dot/gpu/sum.h"

#include "cudamatrix/no-gpu/backend.h"

namespace kaldi::internal::dot {

template <class... Operands>
SumWords AddUpOnGpu(Extent, Operands...) {
  Refuse();
}

CUMATRIX_COMPILE_EXACT_SUMS(float)
CUMATRIX_COMPILE_EXACT_SUMS(double)

}  // namespace kaldi::internal::dot
