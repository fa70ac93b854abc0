#pragma once

#include "cudamatrix/expr/plan.h"
#include "matrix/random/generator.h"

namespace kaldi::internal::fusion::cpu {

/// Joined passes keep a row, and what they hold of it, in the second-level cache.
constexpr int32 kMostJoinedCols = 1 << 17;

/// `generator` may be null if nothing draws.
void Run(const Plan& plan, const Graph& graph, Generator* generator);

}  // namespace kaldi::internal::fusion::cpu
