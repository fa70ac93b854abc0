// Says why a linear assignment is infeasible, by Hall's theorem.
#pragma once

#include "cudamatrix/assignment/linear-assignment.h"
#include "cudamatrix/assignment/pair-lists.h"

namespace kaldi::internal::assign {

/// Gives `answer` a bottleneck from which no row can be left out. False if there is none.
bool FindBottleneck(const CostRows& costs, Assignment* answer);

}  // namespace kaldi::internal::assign
