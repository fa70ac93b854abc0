#include "bin/support/distributions.h"

#include "kernels/ops/draws.h"
#include "kernels/random/continuous.h"
#include "kernels/random/counts.h"

namespace kaldi::tool {
namespace {

template <class Law>
std::vector<Rule> RulesOf() {
  return {std::begin(Law::kRules), std::end(Law::kRules)};
}

/// fill(generator, target, parameters) is a lambda with no captures.
template <class AnyFill>
std::tuple<Fill<float>, Fill<double>> InBoth(AnyFill /*fill*/) {
  const auto call = []<class Real>(CuMatrix<Real>* target,
                                   const std::vector<PlacedParameter<Real>>& parameters) {
    AnyFill{}(CuRand<Real>(), target, parameters);
  };
  return {call, call};
}

/// One row of weights serves for all the target's rows.
template <class Real>
CuSubMatrix<Real> WeightsFor(const CuMatrix<Real>& target, const CuMatrix<Real>& weights) {
  return {weights.Data(), target.NumRows(), weights.NumCols(),
          weights.NumRows() == 1 ? 0 : weights.Stride()};
}

template <class Real>
void FillPicks(CuRand<Real>& rand, CuMatrix<Real>* target, const CuMatrix<Real>& weights) {
  if (weights.NumCols() > static_cast<double>(kLargestCount<Real>))
    CUMATRIX_THROW << "a float cannot number " << weights.NumCols() << " columns; use --double";
  CuArray<int32> picks;
  rand.RandCategorical(&picks, WeightsFor(*target, weights));
  std::vector<int32> columns;
  picks.CopyToVec(&columns);
  const std::vector<Real> values(columns.begin(), columns.end());
  target->CopyFromMat(SubMatrix<Real>(values.data(), target->NumRows(), 1, 1));
}

template <class Real>
void FillCounts(CuRand<Real>& rand, CuMatrix<Real>* target, const CuMatrix<Real>& weights,
                const PlacedParameter<Real>& n) {
  const CuMatrix<Real>& each = n.Elements();
  CuVector<Real> trials(each.NumRows() * each.NumCols(), kUndefined);
  trials.CopyRowsFromMat(each);
  rand.RandMultinomial(target, trials.Dim() > 0 ? RandParameter<Real>(trials) : n.Number(),
                       WeightsFor(*target, weights));
}

}  // namespace

bool Distribution::Takes(std::string_view option) const {
  return std::any_of(rules.begin(), rules.end(),
                     [&](const Rule& rule) { return rule.name == option; });
}

const std::vector<Distribution>& Distributions() {
  using enum Distribution::Kind;
  using enum Distribution::Range;
  constexpr Rule kWeights{"weights", Domain::kNotNegative};
  static const std::vector<Distribution> all = {
      {"uniform",
       kOfNumbers,
       {{"low", Domain::kFinite}, {"high", Domain::kFinite}},
       {"0", "1"},
       InBoth(
           [](auto rand, auto* y, auto& p) { rand.RandUniform(y, p[0].Number(), p[1].Number()); }),
       kInsideBounds},
      {"normal",
       kOfNumbers,
       {{"mean", Domain::kFinite}, {"stddev", Domain::kNotNegative}},
       {"0", "1"},
       InBoth([](auto rand, auto* y, auto& p) {
         y->Set(p[0].Number());
         rand.AddGaussNoise(y, p[1].Number());
       })},
      {"bernoulli",
       kPerElement,
       {{"p", Domain::kProbability}},
       {"0.5"},
       InBoth([](auto rand, auto* y, auto& p) {
         p[0].Elements().NumRows() > 0 ? y->CopyFromMat(p[0].Elements()) : y->Set(p[0].Number());
         rand.BinarizeProbs(*y, y);
       })},
      {"binomial",
       kPerElement,
       RulesOf<BinomialLaw<double>>(),
       {"", "0.5"},
       InBoth([](auto rand, auto* y, auto& p) { rand.RandBinomial(y, p[0], p[1]); }),
       kWholeNumbers},
      {"poisson",
       kPerElement,
       RulesOf<PoissonLaw<double>>(),
       {"1"},
       InBoth([](auto rand, auto* y, auto& p) { rand.RandPoisson(y, p[0]); }),
       kWholeNumbers},
      {"integer",
       kPerElement,
       RulesOf<IntegerLaw>(),
       {"0", ""},
       InBoth([](auto rand, auto* y, auto& p) { rand.RandInteger(y, p[0], p[1]); }),
       kWholeNumbers},
      {"exponential",
       kPerElement,
       RulesOf<op::DrawExponential<float>>(),
       {"1"},
       InBoth([](auto rand, auto* y, auto& p) { rand.RandExponential(y, p[0]); })},
      {"gamma",
       kPerElement,
       RulesOf<GammaLaw<float>>(),
       {"", "1"},
       InBoth([](auto rand, auto* y, auto& p) { rand.RandGamma(y, p[0], p[1]); })},
      {"beta",
       kPerElement,
       RulesOf<BetaLaw<float>>(),
       {"", ""},
       InBoth([](auto rand, auto* y, auto& p) { rand.RandBeta(y, p[0], p[1]); })},
      {"log-normal",
       kPerElement,
       RulesOf<op::DrawLogNormal<float>>(),
       {"0", "1"},
       InBoth([](auto rand, auto* y, auto& p) { rand.RandLogNormal(y, p[0], p[1]); })},
      {"truncated-normal",
       kPerElement,
       RulesOf<TruncatedNormalLaw>(),
       {"0", "1", "-inf", "inf"},
       InBoth([](auto rand, auto* y, auto& p) {
         rand.RandTruncatedNormal(y, p[0], p[1], p[2], p[3]);
       }),
       kUpToBounds},
      {"dropout",
       kPerElement,
       RulesOf<op::DrawDropoutMask<float>>(),
       {"0.5"},
       InBoth([](auto rand, auto* y, auto& p) { rand.RandDropoutMask(y, p[0]); })},
      {"permutation",
       kOfNumbers,
       {},
       {},
       InBoth([](auto rand, auto* y, auto& /*none*/) { rand.RandPermutation(y); }),
       kWholeNumbers},
      {"categorical",
       kOfWeights,
       {kWeights},
       {""},
       InBoth([](auto rand, auto* y, auto& p) { FillPicks(rand, y, p[0].Elements()); }),
       kWholeNumbers},
      {"multinomial",
       kOfWeights,
       {kWeights, BinomialLaw<double>::kRules[0]},
       {"", ""},
       InBoth([](auto rand, auto* y, auto& p) { FillCounts(rand, y, p[0].Elements(), p[1]); }),
       kWholeNumbers}};
  return all;
}

}  // namespace kaldi::tool
