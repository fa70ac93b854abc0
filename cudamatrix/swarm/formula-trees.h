// A problem's text as expressions, with a check of all that can be wrong in it.
#pragma once

#include <set>

#include "cudamatrix/expr/node.h"
#include "cudamatrix/swarm/formula-model.h"

namespace kaldi::internal::swarm {

constexpr int64 kMostConstraints = 100000;

/// What an expression reads.
struct FormulaSources {
  bool Varies() const { return !variables.empty(); }

  /// The first of each view of the point.
  std::set<int32> variables;
  std::set<std::string> columns;
};

/// Its expressions have views of its own members, so it stays where it is made.
class FormulaTrees {
 public:
  explicit FormulaTrees(const FormulaText& text);
  FormulaTrees(const FormulaTrees&) = delete;
  FormulaTrees& operator=(const FormulaTrees&) = delete;

  int32 Dim() const { return static_cast<int32>(point_.size()); }
  /// Where the view starts in the point, unless it is a view of something else.
  std::optional<int32> VariableAt(const expr::View& view) const;
  FormulaSources SourcesOf(const std::vector<expr::Expr>& roots) const;

  std::optional<expr::Expr> objective;
  /// The elements of these must be at most 0, and those of these 0. Each has some.
  std::vector<expr::Expr> inequalities, equalities;
  /// What the formulas name of the data. A number has one element.
  std::map<std::string, std::vector<double>> data;

 private:
  class Reader;

  /// Only its addresses matter.
  std::vector<double> point_;
};

}  // namespace kaldi::internal::swarm
