// Evaluates a formula on files, or on each entry of tables.
#pragma once

#include <string>
#include <vector>

#include "bin/support/files.h"
#include "cudamatrix/expr/evaluate.h"
#include "cudamatrix/expr/formula.h"

namespace kaldi::tool {

struct NamedInput {
  std::string name, source;
};

struct FormulaRun {
  expr::Bindings numbers;
  std::vector<NamedInput> inputs;
  /// One for each result.
  std::vector<std::string> outputs;
  expr::Rounding rounding = expr::Rounding::kNearest;
};

/// The first table gives the keys, and a file goes with every entry. Returns their number.
int64 RunFormula(const expr::Formula& formula, const FormulaRun& run, const FileOptions& files);

}  // namespace kaldi::tool
