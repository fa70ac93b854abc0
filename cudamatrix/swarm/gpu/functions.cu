// The kernels of the built-in objectives.
#include "cudamatrix/swarm/gpu/objective.cuh"
#include "cudamatrix/swarm/ops/functions.h"

namespace kaldi::internal::swarm {

CUMATRIX_COMPILE_SWARM_FUNCTIONS

}  // namespace kaldi::internal::swarm
