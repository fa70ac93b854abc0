// Carries out a plan on the active GPU. `generator` may be null if nothing draws.
#pragma once

#include "cudamatrix/expr/plan.h"
#include "matrix/random/generator.h"

namespace kaldi::internal::fusion {

/// The longest row that the GPU keeps in registers.
int32 MostHeldCols(const Device& device, bool is_double);

/// With generated kernels. It does nothing, and returns false, if they cannot be had.
bool TryKernels(const Plan& plan, const Graph& graph, Generator* generator);

/// With a launch for each step. No passes may be joined.
void RunStepwise(const Plan& plan, const Graph& graph, Generator* generator);

}  // namespace kaldi::internal::fusion
