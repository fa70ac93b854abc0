// Writes a formula's program as the Code that cuda/formula.cuh describes.
#pragma once

#include <optional>
#include <string>

#include "cudamatrix/swarm/formula-program.h"

namespace kaldi::internal::swarm {

struct FormulaSource {
  struct Constant {
    bool operator==(const Constant&) const = default;

    int32 step;
    /// Whether it is the step's QuickReciprocal.
    bool is_reciprocal;
  };

  /// It needs a Real. It has no name and no number of the formula's, apart from places in the
  /// point.
  std::string code;
  // What it expects in the FormulaOperands.
  std::vector<Constant> numbers, columns;
  std::vector<int32> lengths;
};

/// Of the program's one result. There is nothing if the formula is too long for a kernel.
std::optional<FormulaSource> WriteFormulaSource(const FormulaProgram& program);

}  // namespace kaldi::internal::swarm
