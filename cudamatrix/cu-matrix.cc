#include "cudamatrix/cu-matrix.h"

#include "cudamatrix/gpu/patterns.h"
#include "matrix/owners-inl.h"

namespace kaldi::internal {

CUMATRIX_COMPILE_FAMILY(CuFamily, float)
CUMATRIX_COMPILE_FAMILY(CuFamily, double)

}  // namespace kaldi::internal
