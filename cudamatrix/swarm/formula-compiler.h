// From expressions to the steps of a program.
#pragma once

#include "cudamatrix/swarm/formula-program.h"
#include "cudamatrix/swarm/formula-trees.h"

namespace kaldi::internal::swarm {

/// It has a result for each root. Whatever has no variable in it is worked out here, in double.
FormulaProgram CompileFormulas(const FormulaTrees& trees, const std::vector<expr::Expr>& roots);

}  // namespace kaldi::internal::swarm
