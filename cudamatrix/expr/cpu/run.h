#pragma once

#include "cudamatrix/expr/plan.h"
#include "matrix/random/generator.h"

namespace kaldi::internal::fusion::cpu {

/// `generator` may be null if nothing draws.
void Run(const Plan& plan, const Graph& graph, Generator* generator);

}  // namespace kaldi::internal::fusion::cpu
