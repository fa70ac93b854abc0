#include "cudamatrix/expr/draws.h"

#include "cudamatrix/distribution-table.h"
#include "cudamatrix/expr/draw-checks.h"
#include "matrix/random/rule-checks.h"

namespace kaldi {
namespace internal::fusion {
namespace {

const DistributionEntry& EntryOf(Law law) {
  static const std::array entries = [](auto... names) { return std::array{&EntryNamed(names)...}; }(
                                        "uniform", "normal", "exponential", "log-normal",
                                        "bernoulli", "dropout", "binomial", "binomial", "poisson",
                                        "integer", "gamma", "beta", "truncated-normal",
                                        "categorical", "multinomial", "permutation");
  return *entries[static_cast<size_t>(law)];
}

Expr Drawn(Law law, std::initializer_list<const Expr*> parameters, const expr::DrawSize& size) {
  const auto node = NewNode({.op = Op::kDraw, .law = law}, parameters);
  CheckNumbers<double>(*node);
  node->is_open = !size;
  node->is_truth = law == Law::kBernoulli;
  if (!size) return Expr(node);
  CheckShape(*size);
  if (!BroadcastsTo(node->shape, *size)) {
    CUMATRIX_THROW << EntryOf(law).name << ": parameters of the shape " << node->shape
                   << " do not broadcast to the size " << *size;
  }
  node->shape = *size;
  return Expr(node);
}

void CheckFitsFill(Law law, const Shape& shape) {
  CheckShape(shape);
  if (std::max(shape.rows, shape.cols) > INT32_MAX)
    CUMATRIX_THROW << EntryOf(law).name << ": " << shape << " has an axis longer than 2^31 - 1";
}

void CheckWeights(Law law, const Shape& weights) {
  if (weights.rank == 0 || weights.Size() == 0) {
    CUMATRIX_THROW << EntryOf(law).name << ": the weights must be a vector or a matrix with "
                   << "elements, and have the shape " << weights;
  }
  CheckFitsFill(law, weights);
}

}  // namespace

template <class Real>
void CheckNumbers(const Node& draw) {
  const DistributionEntry& entry = EntryOf(draw.law);
  for (size_t i = 0; i < std::min<size_t>(draw.arity, entry.rules.size()); ++i) {
    const Node& given = *draw.arguments[i];
    const Rule& rule = entry.rules[i];
    if (given.op != Op::kNumber) continue;
    if (!Suits<Real>(rule.domain, given.number)) {
      CUMATRIX_THROW << entry.name << ": " << rule.name << ' '
                     << Objection<Real>(rule.domain, given.number, "double");
    }
    if (i == 0 || draw.arguments[i - 1]->op != Op::kNumber) continue;
    const double previous = draw.arguments[i - 1]->number;
    if ((rule.is_at_least_previous || draw.law == Law::kUniform) && given.number < previous) {
      CUMATRIX_THROW << entry.name << ": "
                     << OutOfOrder(entry.rules[i - 1], previous, rule, given.number);
    }
    if (draw.law == Law::kUniform &&
        std::isnan(StretchedUniform<Real>(0.5, static_cast<Real>(previous),
                                          static_cast<Real>(given.number)))) {
      CUMATRIX_THROW << "uniform: low and high need a number between them, and a finite difference";
    }
  }
}
template void CheckNumbers<float>(const Node&);
template void CheckNumbers<double>(const Node&);

Expr InTurn(const Expr& x, int32 turn) {
  const auto node = std::make_shared<Node>(*NodeOf(x));
  node->turn = turn;
  return Expr(node);
}

}  // namespace internal::fusion

namespace expr {

using namespace internal::fusion;

Expr Uniform(const DrawSize& size) { return Drawn(Law::kUniform, {}, size); }
Expr Uniform(const Expr& low, const Expr& high, const DrawSize& size) {
  return Drawn(Law::kUniform, {&low, &high}, size);
}
Expr Normal(const DrawSize& size) { return Drawn(Law::kNormal, {}, size); }
Expr Normal(const Expr& mean, const Expr& stddev, const DrawSize& size) {
  return Drawn(Law::kNormal, {&mean, &stddev}, size);
}
Expr Bernoulli(const Expr& p, const DrawSize& size) { return Drawn(Law::kBernoulli, {&p}, size); }
Expr DropoutMask(const Expr& p, const DrawSize& size) {
  return Drawn(Law::kDropoutMask, {&p}, size);
}
Expr Binomial(const Expr& n, const Expr& p, const DrawSize& size) {
  const double* chance = AsNumber(p);
  if (chance == nullptr || *chance <= 0.5) return Drawn(Law::kBinomial, {&n, &p}, size);
  const Expr failure = 1 - *chance;
  return Drawn(Law::kSurvivors, {&n, &p, &failure}, size);
}
Expr Poisson(const Expr& mean, const DrawSize& size) { return Drawn(Law::kPoisson, {&mean}, size); }
Expr Integer(const Expr& low, const Expr& high, const DrawSize& size) {
  return Drawn(Law::kInteger, {&low, &high}, size);
}
Expr Exponential(const Expr& mean, const DrawSize& size) {
  return Drawn(Law::kExponential, {&mean}, size);
}
Expr Gamma(const Expr& shape, const Expr& scale, const DrawSize& size) {
  return Drawn(Law::kGamma, {&shape, &scale}, size);
}
Expr Beta(const Expr& alpha, const Expr& beta, const DrawSize& size) {
  return Drawn(Law::kBeta, {&alpha, &beta}, size);
}
Expr LogNormal(const Expr& mu, const Expr& sigma, const DrawSize& size) {
  return Drawn(Law::kLogNormal, {&mu, &sigma}, size);
}
Expr TruncatedNormal(const Expr& mean, const Expr& stddev, const Expr& low, const Expr& high,
                     const DrawSize& size) {
  return Drawn(Law::kTruncatedNormal, {&mean, &stddev, &low, &high}, size);
}

Expr Categorical(const Expr& weights, const DrawSize& size) {
  const Shape& given = weights.ItsShape();
  CheckWeights(Law::kCategorical, given);
  const Shape shape = size.value_or(given.rank == 2 ? Shape(given.rows) : Shape());
  CheckShape(shape);
  if (given.rank == 2 && shape != Shape(given.rows)) {
    CUMATRIX_THROW << "categorical: weights of the shape " << given << " give " << given.rows
                   << " draws, not " << shape;
  }
  const auto node = NewClosingNode({.op = Op::kDraw, .law = Law::kCategorical}, weights, shape);
  node->is_open = !size && given.rank == 1;
  node->is_truth = false;
  return Expr(node);
}

Expr Multinomial(const Expr& n, const Expr& weights, std::optional<int64> rows) {
  CheckWeights(Law::kMultinomial, weights.ItsShape());
  const Expr per_row = n.ItsShape().rank == 1 ? AsColumn(n) : n;
  if (per_row.ItsShape().cols != 1) {
    CUMATRIX_THROW << "multinomial: n must be a number or have one for each row, and has the shape "
                   << n.ItsShape();
  }
  Shape shape = Broadcast(per_row.ItsShape(), weights.ItsShape());
  if (rows) shape = {*rows, shape.cols};
  CheckFitsFill(Law::kMultinomial, shape);
  return Drawn(Law::kMultinomial, {&weights, &per_row}, shape);
}

Expr Permutation(int64 length, std::optional<int64> rows) {
  const Shape shape = rows ? Shape(*rows, length) : Shape(length);
  CheckFitsFill(Law::kPermutation, shape);
  return Drawn(Law::kPermutation, {}, shape);
}

}  // namespace expr
}  // namespace kaldi
