// Recognises an objective that rises with a sum of squares.
#pragma once

#include <optional>

#include "cudamatrix/swarm/formula-program.h"

namespace kaldi::internal::swarm {

struct SumOfSquares {
  struct Squares {
    int32 residual;
    /// One for all of its elements, or one for each. None is negative.
    std::vector<double> weights;
  };

  /// It is the sum of all the parts, and a constant.
  int32 step;
  std::vector<Squares> parts;
};

std::optional<SumOfSquares> FindSumOfSquares(const FormulaProgram& program, int32 objective);

}  // namespace kaldi::internal::swarm
