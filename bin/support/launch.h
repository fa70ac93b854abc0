// Finds the other processes that mpirun or srun has started.
#pragma once

#include "cudamatrix/comm/communicator.h"

namespace kaldi::tool {

/// This process alone, if there are no others. Otherwise MPI runs until the process ends, and only
/// rank 0 writes to standard output and to std::cerr.
const Communicator& RanksOfThisRun();

}  // namespace kaldi::tool
