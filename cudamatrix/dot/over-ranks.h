#pragma once

#include "cudamatrix/comm/communicator.h"
#include "cudamatrix/dot/exact-accumulator.h"

namespace kaldi {

/// Runs `local` on each rank, as RunOnAllRanks does, and gives every rank the sum of the results.
/// Include `cudamatrix/dot/over-ranks.h`.
ExactAccumulator AccumulateOverRanks(const Communicator& ranks,
                                     const std::function<ExactAccumulator()>& local);

}  // namespace kaldi
