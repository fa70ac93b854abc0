#include <variant>

#include "cudamatrix/expr/expr-lib.h"
#include "cudamatrix/expr/node.h"
#include "cudamatrix/expr/text/syntax.h"
#include "python/native/generator.h"
#include "python/native/module.h"
#include "python/native/tensor.h"

namespace kaldi::python {
namespace {

using expr::Formula;
using internal::fusion::Builtin, internal::fusion::Item, internal::fusion::Syntax;

/// For each of the formula's free names: nothing, a number or a tensor.
using Operands = std::vector<std::variant<std::monostate, double, const Tensor*>>;

Operands OperandsOf(const nb::list& given) {
  Operands operands;
  operands.reserve(given.size());
  for (const nb::handle operand : given) {
    if (operand.is_none()) {
      operands.emplace_back();
    } else if (nb::isinstance<Tensor>(operand)) {
      operands.emplace_back(nb::cast<const Tensor*>(operand));
    } else {
      operands.emplace_back(nb::cast<double>(operand));
    }
  }
  return operands;
}

std::vector<expr::Expr> ResultsFor(const Formula& formula, const Operands& operands) {
  expr::Bindings bindings;
  for (size_t i = 0; i < operands.size(); ++i) {
    const std::string& name = formula.FreeNames().at(i);
    if (const auto* number = std::get_if<double>(&operands[i])) bindings.emplace(name, *number);
    if (const auto* tensor = std::get_if<const Tensor*>(&operands[i]))
      bindings.emplace(name, (*tensor)->AsOperand());
  }
  return formula.Results(bindings);
}

/// The shape of each result, and whether it is true or false.
auto Describe(const Formula& formula, const Place& place, const nb::list& given) {
  const Operands operands = OperandsOf(given);
  return Run(place, [&] {
    std::vector<std::pair<std::vector<int64>, bool>> results;
    for (const expr::Expr& result : ResultsFor(formula, operands)) {
      const expr::Shape& shape = result.ItsShape();
      const std::array lengths{shape.rows, shape.cols};
      results.emplace_back(std::vector(lengths.end() - shape.rank, lengths.end()),
                           NodeOf(result)->is_truth);
    }
    return results;
  });
}

/// A float holds a short integer, but not the product of two.
bool HasOnlyIntegers(const Operands& operands, const std::vector<const Tensor*>& targets) {
  bool has_array = false;
  for (const auto& operand : operands) {
    const auto* const tensor = std::get_if<const Tensor*>(&operand);
    if (tensor != nullptr && (*tensor)->HoldsReals()) return false;
    has_array |= tensor != nullptr;
  }
  return has_array && std::ranges::none_of(targets, &Tensor::HoldsReals);
}

void EvaluateInto(const Formula& formula, const nb::list& given,
                  const std::vector<const Tensor*>& targets, SharedRand* shared,
                  bool rounds_at_random) {
  const Operands operands = OperandsOf(given);
  const auto evaluate = [&](expr::Options options) {
    if (rounds_at_random) options.rounding = expr::Rounding::kStochastic;
    if (HasOnlyIntegers(operands, targets)) options.arithmetic = expr::Arithmetic::kDouble;
    std::vector<expr::Assignment> assignments;
    for (const expr::Expr& result : ResultsFor(formula, operands))
      assignments.push_back({targets.at(assignments.size())->AsTarget(), result});
    expr::Evaluate(assignments, options);
  };
  Run(targets.at(0)->ItsPlace(), [&] {
    if (shared == nullptr) return evaluate({});
    shared->With([&](CuRand<double>& rand) { evaluate(&rand); });
  });
}

/// False, with nothing done, unless all the arrays are in one place and can be taken as they are.
bool TryEvaluate(const Formula& formula, const nb::list& given, const Tensor& target,
                 SharedRand* shared, bool rounds_at_random) {
  if (formula.NumResults() != 1 || target.Rank() > 2 || !target.IsTarget()) return false;
  for (const nb::handle operand : given) {
    const Tensor* tensor = nullptr;
    if (nb::isinstance<Tensor>(operand) && nb::try_cast(operand, tensor) &&
        (tensor->Rank() > 2 || !tensor->IsOperand() || tensor->ItsPlace() != target.ItsPlace())) {
      return false;
    }
  }
  EvaluateInto(formula, given, {&target}, shared, rounds_at_random);
  return true;
}

/// Each total that names an axis takes this one instead, and keeps it.
Formula Along(const Formula& formula, int32 axis) {
  Syntax syntax = SyntaxOf(formula);
  constexpr int32 kAxis = 0, kTrue = 1, kInserted = 2;
  const auto move = [](int32& item) { item += item < 0 ? 0 : kInserted; };
  syntax.items.insert(syntax.items.begin(), {{.number = static_cast<double>(axis)}, {.number = 1}});
  std::ranges::for_each(syntax.results, move);
  for (Item& item : syntax.items) {
    if (item.builtin == nullptr) continue;
    std::ranges::for_each(item.arguments, move);
    if (item.builtin->kind != Builtin::kTotal || item.arguments[1] < 0) continue;
    const Builtin* const of_axis = syntax.items[item.arguments[1]].builtin;
    if (of_axis != nullptr && of_axis->name == ".None") continue;
    item.arguments[1] = kAxis;
    item.arguments[2] = kTrue;
  }
  return Formula(std::move(syntax));
}

nb::list ItemsOf(const Formula& formula) {
  constexpr std::array kKinds{"plain", "total", "draw", "of two axes"};
  nb::list items;
  for (const Item& item : SyntaxOf(formula).items) {
    nb::dict arguments;
    const Builtin* const builtin = item.builtin;
    for (size_t p = 0; builtin != nullptr && p < builtin->parameters.size(); ++p) {
      if (item.arguments[p] >= 0)
        arguments[std::string(builtin->parameters[p]).c_str()] = item.arguments[p];
    }
    if (builtin != nullptr) {
      items.append(nb::make_tuple(kKinds[builtin->kind], std::string(builtin->name), arguments, 0));
    } else if (item.name >= 0) {
      items.append(nb::make_tuple("name", formula.FreeNames()[item.name], arguments, 0));
    } else {
      items.append(nb::make_tuple("number", "", arguments, item.number));
    }
  }
  return items;
}

}  // namespace

void BindFormula(nb::module_& module) {
  nb::class_<Formula>(module, "Formula")
      .def(nb::init<const std::string&>())
      .def_prop_ro("names", &Formula::FreeNames)
      .def_prop_ro("items", ItemsOf)
      .def_prop_ro("results", [](const Formula& self) { return SyntaxOf(self).results; })
      .def("along", Along)
      .def("describe", Describe)
      .def("try_evaluate", TryEvaluate, nb::arg(), nb::arg(), nb::arg().none(), nb::arg())
      .def("evaluate", EvaluateInto, nb::arg(), nb::arg(), nb::arg().none(), nb::arg());
}

}  // namespace kaldi::python
