#include "cudamatrix/distribution-table.h"

#include "base/number-text.h"
#include "kernels/ops/draws.h"
#include "kernels/random/continuous.h"
#include "kernels/random/counts.h"

namespace kaldi::internal {
namespace {

template <class Law>
std::vector<Rule> RulesOfLaw() {
  return {std::begin(Law::kRules), std::end(Law::kRules)};
}

/// fill(generator, target, parameters) is a lambda with no captures.
template <class AnyFill>
decltype(DistributionEntry::fill) InBoth(AnyFill /*fill*/) {
  const auto call = []<class Real>(CuRand<Real>& rand, CuSubMatrix<Real>* target,
                                   const std::vector<RandParameter<Real>>& parameters) {
    AnyFill{}(rand, target, parameters);
  };
  return {call, call};
}

template <class Real>
Real RoundedNumber(const RandParameter<Real>& parameter) {
  return static_cast<Real>(parameter.number);
}

template <class Real>
void FillBits(CuRand<Real>& rand, CuSubMatrix<Real>* target, const RandParameter<Real>& p) {
  if (p.elements) return rand.BinarizeProbs(CuSubMatrix<Real>(*p.elements), target);
  target->Set(RoundedNumber(p));
  rand.BinarizeProbs(*target, target);
}

/// One row of weights serves for all the draws.
template <class Real>
Span<Real> WeightsFor(const char* name, int32 draws, Span<Real> weights) {
  if (weights.Empty() || (weights.rows != 1 && weights.rows != draws)) {
    CUMATRIX_THROW << name << ": the weights are " << weights.rows << " x " << weights.cols
                   << ", and need one row, or one for each of " << draws << " draws";
  }
  if (weights.rows == 1) weights.stride = 0;
  weights.rows = draws;
  weights.is_vector = false;
  return weights;
}

template <class Real>
void FillPicks(CuRand<Real>& rand, Span<Real> target, const Span<Real>& given) {
  if (target.Empty()) return;
  if (target.is_vector) target = AsColumn(target);
  if (target.cols != 1)
    CUMATRIX_THROW << "categorical: the target must be a vector or one column, not " << target.cols;
  CheckCanNumber<Real>(given.cols, "double");
  const Span<Real> weights = WeightsFor("categorical", target.rows, given);
  std::vector<int32> columns;
  if (IsOnGpu(weights.device)) {
    CuArray<int32> picks;
    rand.RandCategorical(&picks, CuSubMatrix<Real>(weights));
    picks.CopyToVec(&columns);
  } else {
    rand.RandCategorical(&columns, SubMatrix<Real>(weights));
  }
  const std::vector<Real> values(columns.begin(), columns.end());
  CuSubMatrix<Real>(target).CopyFromMat(SubMatrix<Real>(values.data(), target.rows, 1, 1));
}

template <class Real>
void FillCounts(CuRand<Real>& rand, CuSubMatrix<Real>* target, const Span<Real>& weights,
                RandParameter<Real> n) {
  if (target->NumRows() == 0) return;
  if (n.elements && n.elements->cols == 1 && n.elements->stride == 1)
    n.elements = VectorSpan(n.elements->data, n.elements->rows, n.elements->device);
  rand.RandMultinomial(target, n,
                       CuSubMatrix<Real>(WeightsFor("multinomial", target->NumRows(), weights)));
}

}  // namespace

const std::vector<DistributionEntry>& DistributionTable() {
  using enum Distribution::Kind;
  using enum Distribution::Range;
  constexpr Rule kWeights{"weights", Domain::kNotNegative};
  constexpr std::optional<double> kRequired;
  static const std::vector<DistributionEntry> all = {
      {"uniform",
       kOfNumbers,
       {{"low", Domain::kFinite}, {"high", Domain::kFinite}},
       {0, 1},
       InBoth([](auto& rand, auto* y, auto& p) {
         rand.RandUniform(y, RoundedNumber(p[0]), RoundedNumber(p[1]));
       }),
       kInsideBounds},
      {"normal",
       kOfNumbers,
       {{"mean", Domain::kFinite}, {"stddev", Domain::kNotNegative}},
       {0, 1},
       InBoth([](auto& rand, auto* y, auto& p) {
         y->Set(RoundedNumber(p[0]));
         rand.AddGaussNoise(y, RoundedNumber(p[1]));
       })},
      {"bernoulli",
       kPerElement,
       {{"p", Domain::kProbability}},
       {0.5},
       InBoth([](auto& rand, auto* y, auto& p) { FillBits(rand, y, p[0]); })},
      {"binomial",
       kPerElement,
       RulesOfLaw<BinomialLaw<double>>(),
       {kRequired, 0.5},
       InBoth([](auto& rand, auto* y, auto& p) { rand.RandBinomial(y, p[0], p[1]); }),
       kWholeNumbers},
      {"poisson",
       kPerElement,
       RulesOfLaw<PoissonLaw<double>>(),
       {1.0},
       InBoth([](auto& rand, auto* y, auto& p) { rand.RandPoisson(y, p[0]); }),
       kWholeNumbers},
      {"integer",
       kPerElement,
       RulesOfLaw<IntegerLaw>(),
       {0, kRequired},
       InBoth([](auto& rand, auto* y, auto& p) { rand.RandInteger(y, p[0], p[1]); }),
       kWholeNumbers},
      {"exponential",
       kPerElement,
       RulesOfLaw<op::DrawExponential<float>>(),
       {1.0},
       InBoth([](auto& rand, auto* y, auto& p) { rand.RandExponential(y, p[0]); })},
      {"gamma",
       kPerElement,
       RulesOfLaw<GammaLaw<float>>(),
       {kRequired, 1},
       InBoth([](auto& rand, auto* y, auto& p) { rand.RandGamma(y, p[0], p[1]); })},
      {"beta",
       kPerElement,
       RulesOfLaw<BetaLaw<float>>(),
       {kRequired, kRequired},
       InBoth([](auto& rand, auto* y, auto& p) { rand.RandBeta(y, p[0], p[1]); })},
      {"log-normal",
       kPerElement,
       RulesOfLaw<op::DrawLogNormal<float>>(),
       {0, 1},
       InBoth([](auto& rand, auto* y, auto& p) { rand.RandLogNormal(y, p[0], p[1]); })},
      {"truncated-normal",
       kPerElement,
       RulesOfLaw<TruncatedNormalLaw>(),
       {0, 1, -HUGE_VAL, HUGE_VAL},
       InBoth([](auto& rand, auto* y, auto& p) {
         rand.RandTruncatedNormal(y, p[0], p[1], p[2], p[3]);
       }),
       kUpToBounds},
      {"dropout",
       kPerElement,
       RulesOfLaw<op::DrawDropoutMask<float>>(),
       {0.5},
       InBoth([](auto& rand, auto* y, auto& p) { rand.RandDropoutMask(y, p[0]); })},
      {"permutation",
       kOfNumbers,
       {},
       {},
       InBoth([](auto& rand, auto* y, auto& /*none*/) { rand.RandPermutation(y); }),
       kWholeNumbers},
      {"categorical",
       kOfWeights,
       {kWeights},
       {kRequired},
       InBoth([](auto& rand, auto* y, auto& p) { FillPicks(rand, SpanOf(*y), *p[0].elements); }),
       kWholeNumbers},
      {"multinomial",
       kOfWeights,
       {kWeights, BinomialLaw<double>::kRules[0]},
       {kRequired, kRequired},
       InBoth([](auto& rand, auto* y, auto& p) { FillCounts(rand, y, *p[0].elements, p[1]); }),
       kWholeNumbers}};
  return all;
}

const DistributionEntry& EntryNamed(std::string_view name) {
  for (const DistributionEntry& entry : DistributionTable()) {
    if (entry.name == name) return entry;
  }
  std::string known;
  for (const DistributionEntry& entry : DistributionTable())
    known += (known.empty() ? "" : ", ") + std::string(entry.name);
  CUMATRIX_THROW << "the distribution must be one of " << known << ", not " << Quoted(name);
}

}  // namespace kaldi::internal
