// Counting the near copies of each row on a GPU.
#pragma once

#include "cudamatrix/gpu/patterns.h"
#include "cudamatrix/rbm/ops/neighbours.h"

namespace kaldi::internal::rbm {

/// It waits for the result, so that progress is true and the work can be stopped.
void CountNeighbours(Gpu backend, const NeighbourSearch& search);

}  // namespace kaldi::internal::rbm
