#include <bit>
#include <variant>

#include "cudamatrix/expr/evaluation.h"
#include "cudamatrix/expr/expr-lib.h"
#include "cudamatrix/expr/node.h"
#include "cudamatrix/expr/text/syntax.h"
#include "python/native/generator.h"
#include "python/native/module.h"
#include "python/native/tensor.h"

namespace kaldi::python {
namespace {

using expr::Formula;
using internal::fusion::Builtin, internal::fusion::Evaluation, internal::fusion::Item,
    internal::fusion::Syntax;

/// For each of the formula's free names: nothing, a number or a tensor.
using Operands = std::vector<std::variant<std::monostate, double, Tensor>>;

Operands OperandsOf(const nb::list& given) {
  Operands operands;
  operands.reserve(given.size());
  for (const nb::handle operand : given) {
    if (operand.is_none()) {
      operands.emplace_back();
    } else if (nb::isinstance<Tensor>(operand)) {
      operands.emplace_back(nb::cast<const Tensor&>(operand));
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
    if (const auto* tensor = std::get_if<Tensor>(&operands[i]))
      bindings.emplace(name, tensor->AsOperand());
  }
  return formula.Results(bindings);
}

/// The shape of each result, and whether it is true or false.
auto Describe(const Formula& formula, const Place& place, const Operands& operands) {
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
bool HasOnlyIntegers(const Operands& operands, std::span<const Tensor> targets) {
  bool has_array = false;
  for (const auto& operand : operands) {
    const auto* const tensor = std::get_if<Tensor>(&operand);
    if (tensor != nullptr && tensor->HoldsReals()) return false;
    has_array |= tensor != nullptr;
  }
  return has_array && std::ranges::none_of(targets, &Tensor::HoldsReals);
}

/// It makes the evaluation unless there is one already, for the same operands and targets.
void EvaluateInto(const Formula& formula, const Operands& operands, std::span<const Tensor> targets,
                  SharedRand* shared, bool rounds_at_random,
                  std::unique_ptr<Evaluation>* evaluation) {
  const auto evaluate = [&](expr::Options options) {
    if (!*evaluation || !(*evaluation)->Suits(options)) {
      if (rounds_at_random) options.rounding = expr::Rounding::kStochastic;
      if (HasOnlyIntegers(operands, targets)) options.arithmetic = expr::Arithmetic::kDouble;
      std::vector<expr::Assignment> assignments;
      for (const expr::Expr& result : ResultsFor(formula, operands))
        assignments.push_back({targets[assignments.size()].AsTarget(), result});
      *evaluation = std::make_unique<Evaluation>(assignments, options);
    }
    (*evaluation)->Run(options);
  };
  KALDI_ASSERT(targets.size() == formula.NumResults());
  Run(targets[0].ItsPlace(), [&] {
    if (shared == nullptr) return evaluate({});
    shared->With([&](CuRand<double>& rand) { evaluate(&rand); });
  });
}

/// The calls that need no help from Python: those with one result, whose arrays are all of one
/// kind, in one place, and can be taken as they are.
class PlainCalls {
 public:
  explicit PlainCalls(const Formula& formula) : formula_(formula) {
    for (const std::string& name : formula.FreeNames())
      names_.push_back(nb::steal(PyUnicode_InternFromString(name.c_str())));
  }

  /// False, with nothing done, if the call is not such.
  bool TryInto(const nb::dict& given, nb::handle out, const Lender& lender, SharedRand* shared) {
    const std::optional<Tensor> target = lender.TryToWrite(out);
    if (!target || target->Rank() > 2 || !target->IsTarget()) return false;
    const std::optional<Operands> operands = OperandsLike(out, *target, given, lender);
    if (operands) Evaluate(*operands, *target, shared);
    return operands.has_value();
  }

  /// Returns the array that make(`like`, the shape, the dtype) gives for the result, or else None.
  /// All the arrays must hold reals of one type.
  nb::object TryNew(const nb::dict& given, nb::handle like, const Lender& lender,
                    SharedRand* shared, const nb::callable& make) {
    const std::optional<Tensor> first = lender.TryToRead(like);
    if (!first || !first->HoldsReals()) return nb::none();
    const std::optional<Operands> operands = OperandsLike(like, *first, given, lender);
    const auto is_of_other_type = [&](const auto& operand) {
      const auto* const tensor = std::get_if<Tensor>(&operand);
      return tensor != nullptr && tensor->ItsType() != first->ItsType();
    };
    if (!operands || std::ranges::any_of(*operands, is_of_other_type)) return nb::none();
    const auto [shape, is_truth] = Describe(formula_, first->ItsPlace(), *operands)[0];
    nb::object out = make(like, nb::tuple(nb::cast(shape)),
                          NameOf(is_truth ? expr::Type::kBool : first->ItsType()));
    const Tensor target = lender.TryToRead(out).value();
    Evaluate(*operands, target, shared);
    return out;
  }

 private:
  /// A loop often makes the same call, which then needs no new tree or plan.
  struct Remembered {
    std::vector<int64> identity;
    std::unique_ptr<Evaluation> evaluation;
  };

  void Evaluate(const Operands& operands, const Tensor& target, SharedRand* shared) {
    identity_.clear();
    const auto add = [&](const auto& words) {
      identity_.insert(identity_.end(), words.begin(), words.end());
    };
    add(target.Identity());
    for (const auto& operand : operands) {
      identity_.push_back(static_cast<int64>(operand.index()));
      if (const auto* number = std::get_if<double>(&operand))
        identity_.push_back(std::bit_cast<int64>(*number));
      if (const auto* tensor = std::get_if<Tensor>(&operand)) add(tensor->Identity());
    }
    Remembered own = std::exchange(last_, {});  // Other threads may call meanwhile.
    if (own.identity != identity_) own.evaluation.reset();
    own.identity.swap(identity_);
    EvaluateInto(formula_, operands, {&target, 1}, shared, false, &own.evaluation);
    last_ = std::move(own);
  }

  /// `lent` is the array `like`.
  std::optional<Operands> OperandsLike(nb::handle like, const Tensor& lent, const nb::dict& given,
                                       const Lender& lender) const {
    if (formula_.NumResults() != 1) return std::nullopt;
    Operands operands;
    operands.reserve(names_.size());
    size_t used = 0;
    for (const nb::object& name : names_) {
      const nb::handle value = PyDict_GetItem(given.ptr(), name.ptr());
      used += value.is_valid() ? 1 : 0;
      if (!value.is_valid()) {
        operands.emplace_back();
      } else if (const std::optional<double> number = NumberOf(value)) {
        operands.emplace_back(*number);
      } else {
        if (!value.type().is(like.type())) return std::nullopt;
        std::optional<Tensor> tensor = value.is(like) ? lent : lender.TryToRead(value);
        if (!tensor || tensor->Rank() > 2 || !tensor->IsOperand() ||
            tensor->ItsPlace() != lent.ItsPlace())
          return std::nullopt;
        operands.emplace_back(std::move(*tensor));
      }
    }
    if (used != given.size()) return std::nullopt;
    return operands;
  }

  Formula formula_;
  std::vector<nb::object> names_;
  // The GIL guards these.
  Remembered last_;
  std::vector<int64> identity_;
};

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
      .def("describe",
           [](const Formula& self, const Place& place, const nb::list& operands) {
             return Describe(self, place, OperandsOf(operands));
           })
      .def(
          "evaluate",
          [](const Formula& self, const nb::list& operands, const std::vector<Tensor>& targets,
             SharedRand* shared, bool rounds_at_random) {
            std::unique_ptr<Evaluation> evaluation;
            EvaluateInto(self, OperandsOf(operands), targets, shared, rounds_at_random,
                         &evaluation);
          },
          nb::arg(), nb::arg(), nb::arg().none(), nb::arg());
  nb::class_<PlainCalls>(module, "PlainCalls")
      .def(nb::init<const Formula&>())
      .def("try_into", &PlainCalls::TryInto, nb::arg(), nb::arg(), nb::arg(), nb::arg().none())
      .def("try_new", &PlainCalls::TryNew, nb::arg(), nb::arg(), nb::arg(), nb::arg().none(),
           nb::arg());
}

}  // namespace kaldi::python
