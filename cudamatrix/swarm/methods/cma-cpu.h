#pragma once

#include "cudamatrix/swarm/ops/cma-state.h"

namespace kaldi::internal::swarm {

void AdvanceCmaOnCpu(const CmaWork& work);

}  // namespace kaldi::internal::swarm
