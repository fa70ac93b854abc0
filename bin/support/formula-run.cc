#include "bin/support/formula-run.h"

#include <map>

#include "bin/support/formula-arrays.h"
#include "bin/support/narrow-draws.h"
#include "cudamatrix/expr/functions.h"
#include "cudamatrix/expr/narrowing.h"
#include "cudamatrix/expr/types.h"
#include "util/tables/keys.h"
#include "util/words.h"

namespace kaldi::tool {
namespace {

class Evaluator {
 public:
  Evaluator(const expr::Formula& formula, const FormulaRun& run, const FileOptions& files)
      : formula_(formula), run_(run), files_(files) {
    for (const std::string& output : run.outputs) writers_.emplace_back(output, files.write);
  }

  void Write(const std::string& key, const std::vector<NamedArray>& arrays) {
    bool in_double = files_.use_double;
    for (const ArrayWriter& writer : writers_) {
      for (const NamedArray& given : arrays) in_double |= files_.NeedsDouble(*given.array, writer);
    }
    in_double ? WriteAs<double>(key, arrays) : WriteAs<float>(key, arrays);
  }

  void Close() {
    for (ArrayWriter& writer : writers_) writer.Close();
    if (new_nans_ == 0) return;
    KALDI_WARN << "The formula gave NaN for " << Counted(new_nans_, "element")
               << ", from operands that have none";
  }

 private:
  template <class Real>
  void WriteAs(const std::string& key, const std::vector<NamedArray>& arrays) {
    FormulaArrays operands(formula_, arrays, !portable::kIsFloat<Real>);
    expr::Bindings bindings = run_.numbers;
    operands.AddTo(&bindings);
    std::deque<CuMatrix<Real>> results;
    std::vector<std::vector<int64>> shapes;
    std::vector<expr::Assignment> assignments;
    for (const expr::Expr& value : formula_.Results(bindings)) {
      const expr::Shape& shape = value.ItsShape();
      if (std::max(shape.rows, shape.cols) > INT32_MAX)
        CUMATRIX_THROW << "a result of the shape " << shape << " has an axis longer than 2^31 - 1";
      const expr::Expr rounded = ForOutput<Real>(value, writers_[results.size()]);
      CuMatrix<Real>& result = results.emplace_back();
      if (shape.Size() > 0)
        result.Resize(static_cast<int32>(shape.rows), static_cast<int32>(shape.cols), kUndefined);
      assignments.push_back({expr::View(result).Reshaped(shape), rounded});
      shapes.push_back(operands.ShapeInFile(shape));
    }
    KeepUnlikeInputs(arrays, shapes);
    expr::Options options;
    options.arithmetic =
        portable::kIsFloat<Real> ? expr::Arithmetic::kFloat : expr::Arithmetic::kDouble;
    expr::Evaluate(assignments, options);
    for (size_t r = 0; r < results.size(); ++r) {
      Matrix<Real> result;
      results[r].Swap(&result);
      const double nans = expr::EvaluateNumber(expr::Sum(expr::IsNan(result)));
      if (nans > 0 && !operands.HasNan()) new_nans_ += static_cast<int64>(nans);
      Span<Real> span = SpanOf(result);
      if (shapes[r].size() < 2) span = VectorSpan(span.data, span.cols, span.device);
      writers_[r].Write(key, span, &shapes[r]);
    }
  }

  /// The writer rounds reals to nearest, and refuses what is out of its type's range.
  template <class Real>
  expr::Expr ForOutput(const expr::Expr& value, const ArrayWriter& writer) const {
    const std::optional<ElementType> stored = NpyTypeOf(files_, writer);
    if (!stored) return value;
    const expr::Type type = TypeFor(*stored);
    if (type == expr::TypeOf<Real>()) return value;
    const expr::Expr ready = fusion::ReadyToNarrow(value, value.ItsShape(), type, run_.rounding);
    return fusion::IsInteger(type) ? expr::Rint(ready) : ready;
  }

  /// A result is a new version of an input only if it has that shape.
  void KeepUnlikeInputs(const std::vector<NamedArray>& arrays,
                        const std::vector<std::vector<int64>>& shapes) {
    if (!std::exchange(is_first_, false)) return;
    for (size_t i = 0; i < arrays.size(); ++i) {
      if (std::ranges::count(shapes, ShapeAsOperand(*arrays[i].array)) == 0)
        KeepFromOutputs(run_.inputs[i].source);
    }
  }

  const expr::Formula& formula_;
  const FormulaRun& run_;
  const FileOptions& files_;
  std::deque<ArrayWriter> writers_;
  int64 new_nans_ = 0;
  bool is_first_ = true;
};

}  // namespace

int64 RunFormula(const expr::Formula& formula, const FormulaRun& run, const FileOptions& files) {
  const std::vector<NamedInput>& inputs = run.inputs;
  if (std::ranges::count(inputs, "-", &NamedInput::source) > 1)
    CUMATRIX_THROW << "only one of the inputs can be standard input";
  const auto leading = std::ranges::find_if(
      inputs, [](const NamedInput& input) { return IsTableSpecifier(input.source); });
  const bool has_table = leading != inputs.end();
  for (const std::string& output : run.outputs)
    CheckSameKind(has_table ? leading->source : "-", output);
  Evaluator evaluator(formula, run, files);
  std::map<std::string, ArrayLookup> lookups;
  for (auto input = inputs.begin(); input != inputs.end(); ++input) {
    if (input != leading) lookups.try_emplace(input->name, input->source, files.ReadingOperands());
  }
  const auto evaluate = [&](const std::string& key, StoredArray* of_leading) {
    std::vector<NamedArray> arrays;
    for (const auto& [name, source] : inputs) {
      const auto lookup = lookups.find(name);
      arrays.push_back({name, lookup == lookups.end() ? of_leading : lookup->second.Find(key)});
      if (arrays.back().array == nullptr)
        CUMATRIX_THROW << EntryPrefix(key) << "it is absent from " << Quoted(source);
    }
    const auto write = [&] { evaluator.Write(key, arrays); };
    has_table ? WithContext([&] { return "entry " + QuotedKey(key); }, write) : write();
  };
  int64 count = 1;
  if (has_table) {
    count = VisitArrays(leading->source, files.ReadingOperands(), evaluate);
  } else {
    evaluate("", nullptr);
  }
  for (auto& [name, lookup] : lookups) lookup.Finish();
  evaluator.Close();
  return count;
}

}  // namespace kaldi::tool
