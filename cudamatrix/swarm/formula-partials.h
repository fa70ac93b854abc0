// The derivative of each kind of step, as further steps.
#pragma once

#include "cudamatrix/swarm/formula-program.h"

namespace kaldi::internal::swarm {

/// Adds the steps for the derivative of a function or a total by one argument, at each element, and
/// returns the last. Where the slopes on the two sides of a kink differ, it is between them.
int32 AddPartial(int32 step, int argument, FormulaProgram* program);

}  // namespace kaldi::internal::swarm
