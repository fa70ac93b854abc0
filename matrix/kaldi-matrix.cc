#include "matrix/kaldi-matrix.h"

#include "matrix/owners-inl.h"

namespace kaldi::internal {

CUMATRIX_COMPILE_FAMILY(HostFamily, float)
CUMATRIX_COMPILE_FAMILY(HostFamily, double)

}  // namespace kaldi::internal
