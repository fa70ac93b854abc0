#pragma once

#include "cudamatrix/swarm/ops/cma-state.h"

namespace kaldi::internal::swarm {

/// Queues one kernel, with a block for each run.
void AdvanceCmaOnGpu(const CmaWork& work);

}  // namespace kaldi::internal::swarm
