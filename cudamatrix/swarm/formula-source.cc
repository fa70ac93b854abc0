#include "cudamatrix/swarm/formula-source.h"

#include <algorithm>
#include <set>

#include "cudamatrix/expr/gpu/text.h"
#include "cudamatrix/swarm/ops/formula-operands.h"

namespace kaldi::internal::swarm {
namespace {

using fusion::Text;

/// Whether it takes more than a few instructions.
bool IsCostlyStep(const FormulaStep& step) {
  using enum Function;
  const Function f = step.function;
  return step.kind == FormulaStep::kFunction &&
         ((f >= kSqrt && f <= kSoftPlus) || (f >= kDivide && f <= kLogAddExp));
}

/// Step s is the pack v<s>, of one value or of a quad.
class FormulaWriter {
 public:
  FormulaWriter(const FormulaProgram& program, const std::vector<FormulaPass>& passes)
      : program_(program) {
    constexpr int64 kMostInlined = 24;
    int64 costly = 0;
    const FormulaPass* last = nullptr;
    for (const FormulaPass& pass : passes) {
      costly +=
          std::ranges::count_if(pass.steps, [&](int32 s) { return IsCostlyStep(program[s]); });
      if (pass.length > 1) last = &pass;
    }
    inlines_ = costly <= kMostInlined;
    // Any single variable would have had a pass before it.
    by_coordinate_ = last == &passes.front() && last->length == program.Dim();

    std::string start, finish, add, total = "Tally<Real, Reducer::kSum>", length = "0";
    for (const FormulaPass& pass : passes) {
      if (&pass == last) {
        total = TallyOf(pass);
        length = LengthOf(pass);
        add = Quads(pass, length, true);
        for (size_t t = 0; t < pass.totals.size(); ++t)
          finish += Kept(pass.totals[t], Text("{{total.at[", t, "]}}"));
      } else if (pass.length > 1) {
        start += EarlierPass(pass);
      } else {
        for (const int32 s : pass.steps)
          (last != nullptr && &pass < last ? start : finish) += Kept(s, Worked(s, false));
      }
    }
    source.code = Text(
        "struct Code {\nusing Operands = FormulaOperands<Real>;\nusing Total = ", total,
        ";\nstatic constexpr bool kByCoordinate = ", by_coordinate_, ";\n", members_,
        "static __forceinline__ int32 Length(const Operands& o) { return ", length, "; }\n",
        "template <bool kIsInWarp>\n",
        "__forceinline__ void Start(const Operands& o, const ThreadGroup& group, const Real* x) "
        "{\n",
        start, "}\n__forceinline__ void Fetch(const Operands& o, uint32 k) {\n", fetch_,
        "}\n__forceinline__ void Add(const Operands& o, ",
        by_coordinate_ ? "Pack<Real, kQuad>" : "const Real*", " x, uint32 k, Total* slots) {\n",
        add,
        "}\n__forceinline__ Real Finish(const Operands& o, const Real* x, const Total& total) {\n",
        finish, "return v", program.results[0], ".at[0];\n}\n};\n");
  }

  FormulaSource source;

 private:
  static int64 PlaceAmong(std::vector<FormulaSource::Constant>* all, FormulaSource::Constant one) {
    const int64 place = std::ranges::find(*all, one) - all->begin();
    if (place == std::ssize(*all)) all->push_back(one);
    return place;
  }

  std::string LengthOf(const FormulaPass& pass) {
    source.lengths.push_back(pass.length);
    return Text("o.lengths[", source.lengths.size() - 1, ']');
  }

  std::string ReducerOf(int32 total) const {
    return Text("Reducer{", static_cast<int>(program_[total].reducer), '}');
  }

  std::string TallyOf(const FormulaPass& pass) const {
    std::string type = "Tally<Real";
    for (const int32 total : pass.totals) type += ", " + ReducerOf(total);
    return type + '>';
  }

  /// A step of one value is a member, since it may be needed in any later part.
  std::string Kept(int32 s, const std::string& value) {
    members_ += Text("Pack<Real, 1> v", s, ";\n");
    return Text('v', s, " = ", value, ";\n");
  }

  std::string Constant(FormulaSource::Constant constant, int width, bool is_fetched) {
    if (program_[constant.step].kind == FormulaStep::kNumber)
      return Text("Repeated<", width, ">(o.Number(", PlaceAmong(&source.numbers, constant), "))");
    const int64 column = PlaceAmong(&source.columns, constant);
    std::string load = Text("ColumnQuad(o.columns[", column, "], k)");
    if (!is_fetched) return load;
    if (fetched_.insert(column).second) {
      members_ += Text("Pack<Real, kQuad> c", column, ";\n");
      fetch_ += Text('c', column, " = ", load, ";\n");
    }
    return Text('c', column);
  }

  std::string Worked(int32 s, bool is_last_pass) {
    const FormulaStep& step = program_[s];
    const int width = step.length == 1 ? 1 : 4;
    if (step.kind == FormulaStep::kColumn) return Constant({s, false}, width, is_last_pass);
    if (step.kind == FormulaStep::kSpread)
      return Text("Repeated<4>(v", step.arguments[0], ".at[0])");
    if (step.kind == FormulaStep::kVariable) {
      if (width == 1) return Text("{{x[", step.place, "]}}");
      return by_coordinate_
                 ? "x"
                 : Text("VariableQuad(x, o.dim, ", step.place, ", ", step.spacing, ", k)");
    }
    std::string arguments;
    for (int i = 0; i < ArityOf(step.function); ++i) {
      const int32 a = step.arguments[i];
      arguments += (i == 0 ? "" : ", ") + (program_[a].kind == FormulaStep::kNumber
                                               ? Constant({a, false}, width, false)
                                               : Text('v', a));
    }
    // A divisor's reciprocal is found once, where it is the same for all points or all elements.
    if (step.Is(Function::kDivide) && inlines_) {
      const int32 divisor = step.arguments[1];
      if (program_[divisor].IsConstant())
        return Text("DividedWith(", arguments, ", ", Constant({divisor, true}, width, is_last_pass),
                    ')');
      if (program_[divisor].kind == FormulaStep::kSpread)
        return Text("DividedWith(", arguments, ", Repeated<4>(QuickReciprocal(v", divisor,
                    ".at[0])))");
    }
    return Text(inlines_ || !IsCostlyStep(step) ? "Inlined" : "Called", "<Function{",
                static_cast<int>(step.function), "}>(", arguments, ')');
  }

  /// Adds the terms from k on to `slots`.
  std::string Quads(const FormulaPass& pass, const std::string& length, bool is_last) {
    std::string text;
    for (const int32 s : pass.steps)
      text += Text("const auto v", s, " = ", Worked(s, is_last), ";\n");
    text += "AddQuad(slots, k, " + length;
    for (const int32 total : pass.totals) text += Text(", v", program_[total].arguments[0]);
    return text + ");\n";
  }

  std::string EarlierPass(const FormulaPass& pass) {
    const std::string length = LengthOf(pass);
    std::string text = Text("{\nconst auto none = ", TallyOf(pass), "::OfNone();\n", TallyOf(pass),
                            " slots[] = {none, none, none, none};\nForEachQuad(group, ", length,
                            ", [&](uint32 k) {\n", Quads(pass, length, false),
                            "});\nconst auto own = SumOfQuad(slots);\n");
    for (size_t t = 0; t < pass.totals.size(); ++t) {
      text += Kept(pass.totals[t], Text("TotalInEveryLane<kIsInWarp, ", ReducerOf(pass.totals[t]),
                                        ">(own.at[", t, "], group)"));
    }
    return text + "}\n";
  }

  const FormulaProgram& program_;
  bool inlines_, by_coordinate_;
  std::string members_, fetch_;
  std::set<int64> fetched_;
};

}  // namespace

std::optional<FormulaSource> WriteFormulaSource(const FormulaProgram& program) {
  using Operands = FormulaOperands<float>;
  constexpr size_t kMostSteps = 1500;  // More would take minutes to compile.
  const std::vector<FormulaPass> passes = program.Schedule();
  size_t steps = 0;
  for (const FormulaPass& pass : passes) steps += pass.steps.size();
  if (steps > kMostSteps) return std::nullopt;
  FormulaSource source = FormulaWriter(program, passes).source;
  if (source.columns.size() > Operands::kMostColumns ||
      source.lengths.size() > Operands::kMostPasses)
    return std::nullopt;
  return source;
}

}  // namespace kaldi::internal::swarm
