// Lays out a stage's threads and arguments for the shapes and memory of one call.
#pragma once

#include "cudamatrix/expr/arrays.h"
#include "cudamatrix/expr/gpu/stages.h"
#include "kernels/random/source.h"

namespace kaldi::internal::fusion {

/// Whether the kernel's arguments fit in a launch.
bool HasRoomForArguments(const Stage& stage);
/// Whether the active GPU can run the blocks that share a row at once.
bool FitsCard(const Stage& stage, bool is_double);

/// Queues the kernel, and the folds that finish its totals.
void LaunchStage(const Stage& stage, const Graph& graph, const Arrays& arrays,
                 const RandomSource* sources);

}  // namespace kaldi::internal::fusion
