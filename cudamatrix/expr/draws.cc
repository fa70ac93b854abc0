#include "cudamatrix/expr/draws.h"

#include "cudamatrix/distribution-table.h"
#include "cudamatrix/expr/draw-nodes.h"
#include "matrix/random/rule-checks.h"

namespace kaldi {
namespace internal::fusion {

Expr Drawn(DistributionId distribution, std::span<const Expr> parameters,
           const expr::DrawSize& size) {
  const auto node = NewNode({.op = Op::kDraw, .distribution = distribution}, {});
  for (const Expr& parameter : parameters) AddArgument(parameter, node.get());
  CheckNumbers<double>(*node);
  node->is_open = !size;
  node->is_truth = distribution == DistributionId::kBernoulli;
  if (!size) return Expr(node);
  CheckShape(*size);
  if (!BroadcastsTo(node->shape, *size)) {
    CUMATRIX_THROW << EntryOf(distribution).name << ": parameters of the shape " << node->shape
                   << " do not broadcast to the size " << *size;
  }
  node->shape = *size;
  return Expr(node);
}

template <class Real>
void CheckNumbers(const Node& draw) {
  if (draw.distribution == DistributionId::kChoice ||
      draw.distribution == DistributionId::kWeightedChoice)
    return;
  const DistributionEntry& entry = EntryOf(draw.distribution);
  ParameterValues numbers{};
  size_t known = 0;
  for (size_t i = 0; i < std::min<size_t>(draw.arity, entry.rules.size()); ++i) {
    const Node& given = *draw.arguments[i];
    const Rule& rule = entry.rules[i];
    if (given.op != Op::kNumber) continue;
    if (!Suits<Real>(rule.domain, given.number)) {
      CUMATRIX_THROW << entry.name << ": " << rule.name << ' '
                     << Objection<Real>(rule.domain, given.number, "double");
    }
    numbers[known++] = static_cast<Real>(given.number);
    if (i == 0 || draw.arguments[i - 1]->op != Op::kNumber) continue;
    const double previous = draw.arguments[i - 1]->number;
    if ((rule.is_at_least_previous || draw.distribution == DistributionId::kUniform) &&
        given.number < previous) {
      CUMATRIX_THROW << entry.name << ": "
                     << OutOfOrder(entry.rules[i - 1], previous, rule, given.number);
    }
    if (draw.distribution == DistributionId::kUniform &&
        std::isnan(StretchedUniform<Real>(0.5, static_cast<Real>(previous),
                                          static_cast<Real>(given.number)))) {
      CUMATRIX_THROW << "uniform: low and high need a number between them, and a finite difference";
    }
  }
  if (known == entry.rules.size() && !entry.AllowsTogether(numbers))
    CUMATRIX_THROW << entry.name << ": " << entry.ObjectionTo(numbers);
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
using internal::DistributionId;

Expr Uniform(const DrawSize& size) { return Drawn(DistributionId::kUniform, {}, size); }
Expr Uniform(const Expr& low, const Expr& high, const DrawSize& size) {
  return Drawn(DistributionId::kUniform, std::array{low, high}, size);
}
Expr Normal(const DrawSize& size) { return Drawn(DistributionId::kNormal, {}, size); }
Expr Normal(const Expr& mean, const Expr& stddev, const DrawSize& size) {
  return Drawn(DistributionId::kNormal, std::array{mean, stddev}, size);
}
Expr Bernoulli(const Expr& p, const DrawSize& size) {
  return Drawn(DistributionId::kBernoulli, std::array{p}, size);
}
Expr DropoutMask(const Expr& p, const DrawSize& size) {
  return Drawn(DistributionId::kDropoutMask, std::array{p}, size);
}
Expr Binomial(const Expr& n, const Expr& p, const DrawSize& size) {
  const double* chance = AsNumber(p);
  if (chance == nullptr || *chance <= 0.5)
    return Drawn(DistributionId::kBinomial, std::array{n, p}, size);
  const Expr failure = 1 - *chance;
  return Drawn(DistributionId::kSurvivors, std::array{n, p, failure}, size);
}
Expr Poisson(const Expr& mean, const DrawSize& size) {
  return Drawn(DistributionId::kPoisson, std::array{mean}, size);
}
Expr Integer(const Expr& low, const Expr& high, const DrawSize& size) {
  return Drawn(DistributionId::kInteger, std::array{low, high}, size);
}
Expr Exponential(const Expr& mean, const DrawSize& size) {
  return Drawn(DistributionId::kExponential, std::array{mean}, size);
}
Expr Gamma(const Expr& shape, const Expr& scale, const DrawSize& size) {
  return Drawn(DistributionId::kGamma, std::array{shape, scale}, size);
}
Expr Beta(const Expr& alpha, const Expr& beta, const DrawSize& size) {
  return Drawn(DistributionId::kBeta, std::array{alpha, beta}, size);
}
Expr LogNormal(const Expr& mu, const Expr& sigma, const DrawSize& size) {
  return Drawn(DistributionId::kLogNormal, std::array{mu, sigma}, size);
}
Expr TruncatedNormal(const Expr& mean, const Expr& stddev, const Expr& low, const Expr& high,
                     const DrawSize& size) {
  return Drawn(DistributionId::kTruncatedNormal, std::array{mean, stddev, low, high}, size);
}
Expr Laplace(const Expr& loc, const Expr& scale, const DrawSize& size) {
  return Drawn(DistributionId::kLaplace, std::array{loc, scale}, size);
}
Expr Logistic(const Expr& loc, const Expr& scale, const DrawSize& size) {
  return Drawn(DistributionId::kLogistic, std::array{loc, scale}, size);
}
Expr Gumbel(const Expr& loc, const Expr& scale, const DrawSize& size) {
  return Drawn(DistributionId::kGumbel, std::array{loc, scale}, size);
}
Expr Cauchy(const Expr& loc, const Expr& scale, const DrawSize& size) {
  return Drawn(DistributionId::kCauchy, std::array{loc, scale}, size);
}
Expr Weibull(const Expr& a, const DrawSize& size) {
  return Drawn(DistributionId::kWeibull, std::array{a}, size);
}
Expr Pareto(const Expr& a, const DrawSize& size) {
  return Drawn(DistributionId::kPareto, std::array{a}, size);
}
Expr PowerLaw(const Expr& a, const DrawSize& size) {
  return Drawn(DistributionId::kPowerLaw, std::array{a}, size);
}
Expr Rayleigh(const Expr& scale, const DrawSize& size) {
  return Drawn(DistributionId::kRayleigh, std::array{scale}, size);
}
Expr Triangular(const Expr& left, const Expr& mode, const Expr& right, const DrawSize& size) {
  return Drawn(DistributionId::kTriangular, std::array{left, mode, right}, size);
}
Expr ChiSquare(const Expr& df, const DrawSize& size) {
  return Drawn(DistributionId::kChiSquare, std::array{df}, size);
}
Expr NoncentralChiSquare(const Expr& df, const Expr& nonc, const DrawSize& size) {
  return Drawn(DistributionId::kNoncentralChiSquare, std::array{df, nonc}, size);
}
Expr StudentT(const Expr& df, const DrawSize& size) {
  return Drawn(DistributionId::kStudentT, std::array{df}, size);
}
Expr F(const Expr& dfnum, const Expr& dfden, const DrawSize& size) {
  return Drawn(DistributionId::kF, std::array{dfnum, dfden}, size);
}
Expr NoncentralF(const Expr& dfnum, const Expr& dfden, const Expr& nonc, const DrawSize& size) {
  return Drawn(DistributionId::kNoncentralF, std::array{dfnum, dfden, nonc}, size);
}
Expr Wald(const Expr& mean, const Expr& scale, const DrawSize& size) {
  return Drawn(DistributionId::kWald, std::array{mean, scale}, size);
}
Expr VonMises(const Expr& mu, const Expr& kappa, const DrawSize& size) {
  return Drawn(DistributionId::kVonMises, std::array{mu, kappa}, size);
}
Expr Geometric(const Expr& p, const DrawSize& size) {
  return Drawn(DistributionId::kGeometric, std::array{p}, size);
}
Expr NegativeBinomial(const Expr& n, const Expr& p, const DrawSize& size) {
  return Drawn(DistributionId::kNegativeBinomial, std::array{n, p}, size);
}
Expr Hypergeometric(const Expr& ngood, const Expr& nbad, const Expr& nsample,
                    const DrawSize& size) {
  return Drawn(DistributionId::kHypergeometric, std::array{ngood, nbad, nsample}, size);
}
Expr Zipf(const Expr& a, const DrawSize& size) {
  return Drawn(DistributionId::kZipf, std::array{a}, size);
}
Expr LogSeries(const Expr& p, const DrawSize& size) {
  return Drawn(DistributionId::kLogSeries, std::array{p}, size);
}

}  // namespace expr
}  // namespace kaldi
