// Where costs differ hugely in size, sums in double round the small ones away, and the matching
// that they give may not be the best. This mends such a matching, on the host.
#pragma once

#include "cudamatrix/assignment/linear-assignment.h"
#include "cudamatrix/assignment/pair-lists.h"

namespace kaldi::internal::assign {

/// `answer` is a solution in double of `costs`, which are to be minimised and have no more rows
/// than columns. It becomes the exact optimum, unless it is one already. Its duals stay, since
/// they hold for that too, up to their rounding.
void MakeExact(const CostRows& costs, double largest_term, Assignment* answer);

}  // namespace kaldi::internal::assign
