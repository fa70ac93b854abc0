#include "cudamatrix/swarm/formula-squares.h"

#include <algorithm>
#include <numeric>

namespace kaldi::internal::swarm {
namespace {

class SquaresFinder {
 public:
  using Weights = std::vector<double>;

  explicit SquaresFinder(const FormulaProgram& program) : program_(program) {}

  /// Whether the sum of the step's elements, with these weights, is squares and a constant.
  bool Take(int32 s, Weights weights) {
    using enum Function;
    const FormulaStep& step = program_[s];
    if (step.IsConstant()) return true;
    if (--visits_left_ < 0) return false;
    const int32 x = step.arguments[0], y = step.arguments[1], z = step.arguments[2];
    const auto negated = [&] { return Scaled(weights, {-1}, std::multiplies()); };
    if (step.kind == FormulaStep::kTotal) return step.reducer == Reducer::kSum && Take(x, weights);
    if (step.kind == FormulaStep::kSpread) {
      const double repeats = weights.size() == 1 ? step.length : 1;
      return Take(x, {repeats * std::accumulate(weights.begin(), weights.end(), 0.0)});
    }
    if (step.Is(kNegative)) return Take(x, negated());
    if (step.Is(kAdd)) return Take(x, weights) && Take(y, weights);
    if (step.Is(kSubtract)) return Take(x, weights) && Take(y, negated());
    if (step.Is(kWhere) && program_[x].IsConstant()) {
      const auto where = [&](bool holds) {
        return Scaled(weights, ValuesOf(x),
                      [=](double w, double c) { return (c != 0) == holds ? w : 0; });
      };
      return Take(y, where(true)) && Take(z, where(false));
    }
    std::vector<int32> factors;
    Factorise(s, &weights, &factors);
    if (factors.size() == 1) return factors[0] != s && Take(factors[0], weights);
    if (factors.size() != 2 || factors[0] != factors[1]) return false;
    if (!std::ranges::all_of(weights, [](double w) { return w >= 0 && w < HUGE_VAL; }))
      return false;
    const FormulaStep& residual = program_[factors[0]];
    parts.push_back({residual.Is(kAbs) ? residual.arguments[0] : factors[0], std::move(weights)});
    return true;
  }

  std::vector<SumOfSquares::Squares> parts;

 private:
  Weights ValuesOf(int32 constant) const {
    const FormulaStep& step = program_[constant];
    return step.kind == FormulaStep::kNumber ? Weights{step.Number()} : program_.ColumnOf(constant);
  }

  /// A weight of 0 stays, since that row of the data may have gaps.
  template <class Scale>
  static Weights Scaled(const Weights& weights, const Weights& by, const Scale& scale) {
    Weights scaled(std::max(weights.size(), by.size()));
    for (size_t i = 0; i < scaled.size(); ++i) {
      const double weight = weights[weights.size() == 1 ? 0 : i];
      scaled[i] = weight == 0 ? 0 : scale(weight, by[by.size() == 1 ? 0 : i]);
    }
    return scaled;
  }

  /// The constant factors go into the weights.
  void Factorise(int32 s, Weights* weights, std::vector<int32>* factors) {
    const FormulaStep& step = program_[s];
    const auto [x, y, z] = step.arguments;
    if (step.IsConstant()) {
      *weights = Scaled(*weights, ValuesOf(s), std::multiplies());
    } else if (step.Is(Function::kMultiply) && x == y) {
      factors->insert(factors->end(), {x, x});
    } else if (step.Is(Function::kMultiply) && factors->size() <= 2) {
      Factorise(x, weights, factors);
      Factorise(y, weights, factors);
    } else if (step.Is(Function::kDivide) && program_[y].IsConstant()) {
      *weights = Scaled(*weights, ValuesOf(y), std::divides());
      Factorise(x, weights, factors);
    } else {
      factors->push_back(s);
    }
  }

  const FormulaProgram& program_;
  /// A step that has a name may be reached in exponentially many ways.
  int32 visits_left_ = 100000;
};

/// The one argument that varies, if the step rises with it.
int32 RisingArgumentOf(const FormulaProgram& program, int32 s) {
  using enum Function;
  const FormulaStep& step = program[s];
  if (step.kind != FormulaStep::kFunction) return kNoStep;
  const auto is = [&](auto... functions) { return (step.Is(functions) || ...); };
  auto [x, y, z] = step.arguments;
  if (is(kSqrt, kLog, kLog2, kLog10, kLog1p)) return x;
  if (is(kAdd, kMultiply) && program[x].IsConstant()) std::swap(x, y);
  if (!is(kAdd, kSubtract, kMultiply, kDivide, kPower) || !program[y].IsConstant()) return kNoStep;
  return is(kAdd, kSubtract) || program[y].Number() > 0 ? x : kNoStep;
}

}  // namespace

std::optional<SumOfSquares> FindSumOfSquares(const FormulaProgram& program, int32 objective) {
  for (int32 step = objective; step != kNoStep; step = RisingArgumentOf(program, step)) {
    SquaresFinder finder(program);
    if (finder.Take(step, {1})) return SumOfSquares{step, std::move(finder.parts)};
  }
  return std::nullopt;
}

}  // namespace kaldi::internal::swarm
