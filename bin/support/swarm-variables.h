// The names that pso-minimize's formulas use: its variables, and the columns of its data.
#pragma once

#include "bin/support/tool.h"
#include "cudamatrix/expr/formula.h"
#include "matrix/kaldi-matrix.h"
#include "util/array-options.h"

namespace kaldi::tool {

struct NamedVariables {
  /// Such as "a=0:1,b=-5:5,c=2", or only the names.
  explicit NamedVariables(const std::string& text);

  /// The dimensions that a list such as "a,b" names. With no names they are x[0], x[1] and so on,
  /// and x is all of them.
  std::vector<int32> Among(const std::string& list, int32 dim) const;

  std::vector<std::string> names;
  std::string lower, upper;  ///< Lists as --lower and --upper take them, or empty.
};

class DataColumns {
 public:
  /// Reads those that the formulas name.
  DataColumns(const std::string& rxfilename, ArrayReadOptions options, const std::string& formula,
              const std::string& constraints);

  /// They last as long as this.
  const expr::Bindings& Named() const { return named_; }

 private:
  Matrix<double> rows_;  ///< One for each column.
  expr::Bindings named_;
};

}  // namespace kaldi::tool
