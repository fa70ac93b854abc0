#include "cudamatrix/swarm/formula-fit.h"

#include <deque>
#include <numeric>

#include "cudamatrix/swarm/formula-compiler.h"
#include "cudamatrix/swarm/formula-cpu.h"

namespace kaldi::internal::swarm {

using expr::Expr;

namespace {

struct DataAndModel {
  Expr measured, fitted;
};

class ResidualFinder {
 public:
  explicit ResidualFinder(const FormulaTrees& trees) : trees_(trees) {}

  /// The outermost comparison, since a model may have differences of its own, such as x - b.
  std::optional<DataAndModel> In(const Expr& objective) const {
    const bool has_one_column = trees_.SourcesOf({objective}).columns.size() == 1;
    std::set<const fusion::Node*> seen;
    for (std::deque<Expr> pending{objective}; !pending.empty(); pending.pop_front()) {
      const fusion::Node& node = *NodeOf(pending.front());
      if (!seen.insert(&node).second) continue;
      std::optional<DataAndModel> found = AsResidual(pending.front());
      if (found && (has_one_column || found->fitted.ItsShape().cols > 1)) return found;
      for (int i = 0; i < node.arity; ++i) pending.emplace_back(node.arguments[i]);
    }
    return std::nullopt;
  }

 private:
  struct Summand {
    Expr value;
    bool is_added;
  };

  /// Bounds the work on a sum of named sums.
  static constexpr size_t kMostSummands = 500;

  void AddSummands(const Summand& whole, std::vector<Summand>* summands) const {
    using enum Function;
    const fusion::Node& node = *NodeOf(whole.value);
    const bool is_sum =
        node.op == fusion::Op::kFunction && (node.function == kAdd || node.function == kSubtract) &&
        summands->size() < kMostSummands && trees_.SourcesOf({whole.value}).Varies();
    if (!is_sum) return summands->push_back(whole);
    AddSummands({Expr(node.arguments[0]), whole.is_added}, summands);
    AddSummands({Expr(node.arguments[1]), whole.is_added == (node.function == kAdd)}, summands);
  }

  /// In y - a - b * x, the model is all the rest. Of several terms of data, the measured one is the
  /// first that the model does not also use.
  std::optional<DataAndModel> AsResidual(const Expr& residual) const {
    if (residual.ItsShape().cols == 1) return std::nullopt;
    std::vector<Summand> summands;
    AddSummands({residual, true}, &summands);
    std::optional<DataAndModel> first;
    for (const Summand& datum : summands) {
      if (summands.size() == 1 || datum.value.ItsShape() != residual.ItsShape()) continue;
      const FormulaSources sources = trees_.SourcesOf({datum.value});
      if (sources.Varies() || sources.columns.empty()) continue;
      std::optional<Expr> model;
      for (const Summand& other : summands) {
        if (&other == &datum) continue;
        const Expr term = other.is_added == datum.is_added ? -other.value : other.value;
        model = model ? *model + term : term;
      }
      DataAndModel found{datum.value, *model};
      if (!std::ranges::includes(trees_.SourcesOf({*model}).columns, sources.columns)) return found;
      if (!first) first = found;
    }
    return first;
  }

  const FormulaTrees& trees_;
};

}  // namespace

FitSeries FitSeriesAt(const FormulaTrees& trees, const Span<double>& point) {
  const std::optional<DataAndModel> found = ResidualFinder(trees).In(*trees.objective);
  if (!found) {
    CUMATRIX_THROW << "the formula has no difference between a column of data and a model, as "
                      "sum((y - a * t)^2) has";
  }
  const FormulaProgram program = CompileFormulas(trees, {found->measured, found->fitted});
  const int32 rows = program[program.results[0]].length;
  std::vector<double> both(int64{rows} + program[program.results[1]].length);
  CpuFormula<double>(program).Evaluate(point, {both.data()});

  FitSeries series{"measured", "row", std::vector<double>(rows), {}, {}};
  std::iota(series.across.begin(), series.across.end(), 1.0);
  series.measured.assign(both.begin(), both.begin() + rows);
  series.fitted.assign(both.begin() + rows, both.end());
  series.fitted.resize(rows, both.back());
  if (NodeOf(found->measured)->op == fusion::Op::kArray)
    series.measured_name = *trees.SourcesOf({found->measured}).columns.begin();
  const std::set<std::string> inputs = trees.SourcesOf({found->fitted}).columns;
  if (inputs.size() == 1 && std::ssize(trees.data.at(*inputs.begin())) == rows) {
    series.across_name = *inputs.begin();
    series.across = trees.data.at(series.across_name);
  }
  return series;
}

}  // namespace kaldi::internal::swarm
