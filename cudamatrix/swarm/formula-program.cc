#include "cudamatrix/swarm/formula-program.h"

#include <algorithm>
#include <set>

#include "cudamatrix/expr/cpu/functions.h"

namespace kaldi::internal::swarm {

int32 FormulaProgram::Add(const FormulaStep& step) {
  const auto [found, is_new] = known_.emplace(step, NumSteps());
  if (is_new) steps_.push_back(step);
  return found->second;
}

int32 FormulaProgram::Number(double number) {
  return Add({.bits = portable::BitCast<uint64>(number)});
}

int32 FormulaProgram::Constant(std::vector<double> values) {
  if (values.size() == 1) return Number(values[0]);
  const auto length = static_cast<int32>(values.size()),
             place = static_cast<int32>(columns_.size());
  columns_.push_back(std::make_shared<const std::vector<double>>(std::move(values)));
  return Add({.kind = FormulaStep::kColumn, .length = length, .place = place});
}

int32 FormulaProgram::Variable(int32 first, int32 length, int32 spacing) {
  return Add(
      {.kind = FormulaStep::kVariable, .length = length, .place = first, .spacing = spacing});
}

int32 FormulaProgram::Apply(Function function, std::array<int32, 3> arguments) {
  FormulaStep step{.kind = FormulaStep::kFunction, .function = function};
  const int arity = ArityOf(function);
  const auto is_number = [&](int i) { return steps_[arguments[i]].kind == FormulaStep::kNumber; };
  std::array<double, 3> numbers{};
  bool are_numbers = true;
  for (int i = 0; i < arity; ++i) {
    step.length = std::max(step.length, steps_[arguments[i]].length);
    numbers[i] = steps_[arguments[i]].Number();
    are_numbers &= is_number(i);
  }
  if (are_numbers) return Number(fusion::cpu::ApplyToNumbers(function, numbers));
  for (int i = 0; i < arity; ++i) {
    const bool fits = is_number(i) || steps_[arguments[i]].length == step.length;
    step.arguments[i] = fits ? arguments[i]
                             : Add({.kind = FormulaStep::kSpread,
                                    .length = step.length,
                                    .arguments = {arguments[i], kNoStep, kNoStep}});
  }
  return Add(step);
}

int32 FormulaProgram::Total(Reducer reducer, int32 vector) {
  const int32 length = steps_[vector].length;
  if (length == 1) return vector;
  if (reducer == Reducer::kMean)
    return Apply(Function::kDivide, {Total(Reducer::kSum, vector), Number(length)});
  weight_ = std::max(weight_, length);
  return Add(
      {.kind = FormulaStep::kTotal, .reducer = reducer, .arguments = {vector, kNoStep, kNoStep}});
}

FormulaPass FormulaProgram::PassFor(int32 length, std::vector<int32> vectors) const {
  std::set<int32> needed;
  while (!vectors.empty()) {
    const int32 step = vectors.back();
    vectors.pop_back();
    if (step == kNoStep || steps_[step].length == 1 || !needed.insert(step).second) continue;
    vectors.insert(vectors.end(), steps_[step].arguments.begin(), steps_[step].arguments.end());
  }
  return {length, {needed.begin(), needed.end()}, {}};
}

std::vector<FormulaPass> FormulaProgram::Schedule() const {
  // A step's stage is the most totals that lie inside each other in it.
  std::vector<int32> stages(steps_.size());
  std::map<std::pair<int32, int32>, std::vector<int32>> by_stage_and_length;
  for (int32 s = 0; s < NumSteps(); ++s) {
    const FormulaStep& step = steps_[s];
    for (const int32 argument : step.arguments) {
      if (argument != kNoStep) stages[s] = std::max(stages[s], stages[argument]);
    }
    if (step.kind == FormulaStep::kTotal) {
      by_stage_and_length[{stages[s]++, steps_[step.arguments[0]].length}].push_back(s);
    } else if (step.length == 1 && !step.IsConstant()) {
      by_stage_and_length[{stages[s], 1}].push_back(s);
    }
  }
  std::vector<FormulaPass> passes;
  for (const auto& [key, members] : by_stage_and_length) {
    const int32 length = key.second;
    if (length == 1) passes.push_back({1, members, {}});
    for (size_t first = 0; length > 1 && first < members.size();) {
      std::vector<int32> totals, vectors;
      for (; first < members.size() && totals.size() < FormulaPass::kMostTotals; ++first) {
        totals.push_back(members[first]);
        vectors.push_back(steps_[members[first]].arguments[0]);
      }
      passes.emplace_back(PassFor(length, vectors)).totals = totals;
    }
  }
  return passes;
}

}  // namespace kaldi::internal::swarm
