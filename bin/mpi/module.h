// What the tools' module for MPI exports.
#pragma once

#include "cudamatrix/comm/transport.h"

extern "C" {
/// Starts MPI. The caller owns the result.
kaldi::internal::comm::Transport* CumatrixJoinRanks();
/// It waits for the other ranks.
void CumatrixLeaveRanks();
const char* CumatrixMpiVersion();
}
