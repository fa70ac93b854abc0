#pragma once

#include "cudamatrix/expr/node.h"

namespace kaldi::internal::fusion {

/// Throws unless each parameter that is a number suits a fill of Real.
template <class Real>
void CheckNumbers(const Node& draw);

}  // namespace kaldi::internal::fusion
