// The table's entries for the draws of whole rows.
#include "cudamatrix/distribution-entries.h"
#include "kernels/random/counts.h"

namespace kaldi::internal {
namespace {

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
void FillPicks(CuRand<Real>& rand, Span<Real> target, const Span<Real>& given, bool are_logits) {
  if (target.Empty()) return;
  if (target.is_vector) target = AsColumn(target);
  if (target.cols != 1)
    CUMATRIX_THROW << "categorical: the target must be a vector or one column, not " << target.cols;
  CheckCanNumber<Real>(given.cols, "double");
  const Span<Real> weights = WeightsFor("categorical", target.rows, given);
  std::vector<int32> columns;
  const auto pick = [&](auto* picks, const auto& rows) {
    are_logits ? rand.RandCategoricalFromLogits(picks, rows) : rand.RandCategorical(picks, rows);
  };
  if (IsOnGpu(weights.device)) {
    CuArray<int32> picks;
    pick(&picks, CuSubMatrix<Real>(weights));
    picks.CopyToVec(&columns);
  } else {
    pick(&columns, SubMatrix<Real>(weights));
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

template <class Real>
void FillChoices(CuRand<Real>& rand, CuSubMatrix<Real>* target,
                 const std::vector<RandParameter<Real>>& given) {
  const auto items = static_cast<int64>(given[0].number);
  const bool replace = given[1].number != 0;
  const std::optional<Span<Real>>& weights = given[2].elements;
  if (!weights) {
    if (given[2].number == 0) CUMATRIX_THROW << "choice: every weight is 0";
    return rand.RandChoice(target, items, replace);
  }
  if (weights->rows != 1 || weights->cols != items) {
    CUMATRIX_THROW << "choice: p must be one row of " << items << " weights, and is "
                   << weights->rows << " x " << weights->cols;
  }
  rand.RandChoice(target, CuSubMatrix<Real>(*weights), replace);
}

/// A view as a matrix would have only one row to shuffle.
template <class Real>
void FillShuffled(CuRand<Real>& rand, const Span<Real>& target, const Span<Real>& source) {
  CheckSameShape("shuffle", target, source);
  CuSubMatrix<Real> rows(target.is_vector ? AsColumn(target) : target);
  rand.RandShuffleRows(&rows, CuSubMatrix<Real>(target.is_vector ? AsColumn(source) : source));
}

}  // namespace

std::vector<DistributionEntry> EntriesForRows() {
  using enum Distribution::Kind;
  using enum Distribution::Range;
  constexpr Rule kWeights{"weights", Domain::kNotNegative};
  return {{"permutation",
           {DistributionId::kPermutation},
           kOfNumbers,
           {},
           {},
           InBoth([](auto& rand, auto* y, auto& /*none*/) { rand.RandPermutation(y); }),
           kWholeNumbers},
          {"categorical",
           {DistributionId::kCategorical},
           kOfWeights,
           {kWeights},
           {kRequired},
           InBoth([](auto& rand, auto* y, auto& p) {
             FillPicks(rand, SpanOf(*y), *p[0].elements, false);
           }),
           kWholeNumbers},
          {"categorical-logits",
           {},
           kOfWeights,
           {{"logits", Domain::kLowerBound}},
           {kRequired},
           InBoth([](auto& rand, auto* y, auto& p) {
             FillPicks(rand, SpanOf(*y), *p[0].elements, true);
           }),
           kWholeNumbers},
          {"multinomial",
           {DistributionId::kMultinomial},
           kOfWeights,
           {kWeights, BinomialSampler<double>::kRules[0]},
           {kRequired, kRequired},
           InBoth([](auto& rand, auto* y, auto& p) { FillCounts(rand, y, *p[0].elements, p[1]); }),
           kWholeNumbers},
          {"dirichlet",
           {DistributionId::kDirichlet},
           kOfWeights,
           {{"alpha", Domain::kNotNegative}},
           {kRequired},
           InBoth([](auto& rand, auto* y, auto& p) { rand.RandDirichlet(y, p[0]); })},
          {"multivariate-normal",
           {DistributionId::kMultivariateNormal},
           kOfCovariance,
           {{"mean", Domain::kFinite}, {"cov", Domain::kFinite}},
           {kRequired, kRequired},
           InBoth([]<class Real>(CuRand<Real>& rand, auto* y, auto& p) {
             rand.RandMultivariateNormal(y, p[0], CuSubMatrix<Real>(*p[1].elements));
           })},
          {"choice",
           {DistributionId::kChoice, DistributionId::kWeightedChoice},
           kOfItems,
           {{"a", Domain::kCount}, {"replace", Domain::kFlag}, {"p", Domain::kNotNegative}},
           {kRequired, 1, 1},
           InBoth([](auto& rand, auto* y, auto& p) { FillChoices(rand, y, p); }),
           kWholeNumbers},
          {"shuffle",
           {DistributionId::kShuffledRows, DistributionId::kShuffledElements},
           kOfRows,
           {{"source", Domain::kAnything}},
           {kRequired},
           InBoth([](auto& rand, auto* y, auto& p) {
             FillShuffled(rand, SpanOf(*y), *p[0].elements);
           })}};
}

}  // namespace kaldi::internal
