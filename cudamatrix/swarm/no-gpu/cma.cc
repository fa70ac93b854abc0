#include "cudamatrix/swarm/gpu/cma.h"

#include "cudamatrix/no-gpu/backend.h"

namespace kaldi::internal::swarm {

void AdvanceCmaOnGpu(const CmaWork& /*work*/) { Refuse(); }

}  // namespace kaldi::internal::swarm
