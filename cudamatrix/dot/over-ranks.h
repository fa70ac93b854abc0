#pragma once

#include "cudamatrix/comm/communicator.h"
#include "cudamatrix/dot/exact-accumulator.h"

namespace kaldi {

/// Runs `local` as RunOnAllRanks does, and gives every rank the total.
ExactAccumulator AccumulateOverRanks(const Communicator& ranks,
                                     const std::function<ExactAccumulator()>& local);

}  // namespace kaldi
