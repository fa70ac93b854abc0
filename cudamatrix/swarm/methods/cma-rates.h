#pragma once

#include "cudamatrix/swarm/methods/space.h"
#include "cudamatrix/swarm/ops/cma-state.h"

namespace kaldi::internal::swarm {

/// Also gives the weight of each rank.
CmaRates RatesFor(const CmaLayout& layout, Numbers* weights);

}  // namespace kaldi::internal::swarm
