// The members of CuRand that draw whole rows.
#include "cudamatrix/cu-rand-class.h"
#include "cudamatrix/element-draws.h"
#include "cudamatrix/stream-fills.h"
#include "matrix/random/choices.h"
#include "matrix/random/dirichlet.h"
#include "matrix/random/multinomial.h"
#include "matrix/random/multivariate-normal.h"
#include "matrix/random/shuffle.h"

namespace kaldi {
namespace internal {
namespace {

template <class T>
void Permute(Generator& generator, const char* call, const Span<T>& target, int32 items) {
  WithOwnRows(target);
  WithStreams(generator, {target, call}, [&](auto backend, const RandomSource& source) {
    PermuteRows(backend, source, target, items);
  });
}

/// A number, one row for all of the target's, or a row for each.
template <class Real>
InOrScalar<Real> CheckedRows(const char* call, const Rule& rule, const Span<Real>& target,
                             const RandParameter<Real>& given) {
  WithOwnRows(target);
  if (!given.elements) return CheckedNumber<Real>(call, rule, given.number);
  const Span<Real>& rows = *given.elements;
  if (rows.rows != 1 || target.rows == 1) {
    CheckElementwise(call, target, rows);
  } else if (!target.Empty()) {
    CheckOnePer(Axis::kCols, call, target, rows);
  }
  return InOrScalar<Real>(rows);
}

template <class T>
void CheckChoiceFits(const Span<T>& target, int64 items, bool replace) {
  if constexpr (std::is_floating_point_v<T>)
    CheckedNumber<T>("RandChoice", {"the number of items", Domain::kCount}, items);
  WithOwnRows(target);
  CheckCanChoose("RandChoice", target.Empty() ? 0 : target.cols, items, replace);
}

template <class T, class Real>
void ChooseByWeight(Generator& generator, const Span<T>& target, const Span<Real>& weights,
                    bool replace) {
  const Job job(target, "RandChoice");
  if (weights.rows > 1) ThrowMisfit(job.call, target, weights, "the weights must be one row");
  CheckChoiceFits(target, weights.Size(), replace);
  CheckSeparate(job.call, target, weights);
  if (replace && target.Size() > INT32_MAX)
    CUMATRIX_THROW << job.call << ": there may be at most 2^31 - 1 draws with replacement";
  WithStreams(generator, job, [&](auto backend, const RandomSource& source) {
    replace ? PickInto(backend, source, weights, target)
            : PickWithoutReplacement(backend, source, weights, target);
  });
}

}  // namespace
}  // namespace internal

using namespace internal;

template <class Real>
void CuRand<Real>::Categorical(const internal::Span<int32>& picks, const Span& weights) {
  const Job job(weights, "RandCategorical");
  CheckSameDevice(job.call, picks, weights);
  WithStreams(Source(), job, [&](auto backend, const RandomSource& source) {
    PickColumns(backend, source, weights, weights.rows, picks.data);
  });
}

template <class Real>
void CuRand<Real>::CategoricalFromLogits(const internal::Span<int32>& picks, const Span& logits) {
  const Job job(logits, "RandCategoricalFromLogits");
  CheckSameDevice(job.call, picks, logits);
  WithStreams(Source(), job, [&](auto backend, const RandomSource& source) {
    PickByLogits(backend, source, logits, picks.data);
  });
}

template <class Real>
void CuRand<Real>::Multinomial(const Span& counts, const Parameter& n, const Span& weights) {
  const Job job(counts, "RandMultinomial");
  CheckElementwise(job.call, counts, weights);
  if (n.elements) {
    if (n.elements->rows > 1) ThrowMisfit(job.call, counts, *n.elements, "n must be a vector");
    if (!counts.Empty()) CheckOnePer(Axis::kRows, job.call, counts, *n.elements);
  }
  const InOrScalar<Real> trials =
      n.elements ? InOrScalar<Real>(*n.elements)
                 : CheckedNumber<Real>(job.call, BinomialSampler<Real>::kRules[0], n.number);
  WithOwnRows(counts);
  WithStreams(Source(), job, [&](auto backend, const RandomSource& source) {
    DealMultinomials(backend, source, trials, weights, counts);
  });
}

template <class Real>
void CuRand<Real>::Dirichlet(const Span& target, const Parameter& alpha) {
  const Job job(target, "RandDirichlet");
  const InOrScalar<Real> shapes =
      CheckedRows(job.call, {"alpha", Domain::kPositive}, target, alpha);
  WithStreams(Source(), job, [&](auto backend, const RandomSource& source) {
    DrawDirichlets(backend, source, shapes, target);
  });
}

template <class Real>
void CuRand<Real>::MultivariateNormal(const Span& target, const Parameter& mean,
                                      const Span& covariance) {
  const Job job(target, "RandMultivariateNormal");
  const InOrScalar<Real> centre = CheckedRows(job.call, {"mean", Domain::kFinite}, target, mean);
  CheckSquare(job.call, covariance);
  std::optional<MultivariateNormals<Real>> normals;
  if (!job.Empty()) {
    if (covariance.cols != target.cols)
      ThrowMisfit(job.call, target, covariance, "the covariance needs a row for each column");
    OnDevice(CuTraits{}, job, [&](auto) { normals.emplace(job.call, covariance, *job.device); });
  }
  WithWords(Source(), job, [&](auto backend, const RandomSource& source) {
    normals->Draw(backend, source, centre, target);
  });
}

template <class Real>
void CuRand<Real>::Permutation(const Span& target) {
  CheckedNumber<Real>("RandPermutation", {"the length", Domain::kCount}, target.cols);
  Permute(Source(), "RandPermutation", target, target.cols);
}

template <class Real>
void CuRand<Real>::RandPermutation(CuArrayBase<int32>* target) {
  Permute(Source(), "RandPermutation", SpanOf(*target), target->Dim());
}

template <class Real>
void CuRand<Real>::Choice(const Span& target, int64 items, bool replace) {
  CheckChoiceFits(target, items, replace);
  replace ? Fill(DistributionId::kInteger, target, {0, std::max<int64>(items, 1) - 1})
          : Permute(Source(), "RandChoice", target, static_cast<int32>(items));
}

template <class Real>
void CuRand<Real>::RandChoice(CuArrayBase<int32>* target, int32 items, bool replace) {
  CheckChoiceFits(SpanOf(*target), items, replace);
  replace ? RandInteger(target, 0, std::max(items, 1) - 1)
          : Permute(Source(), "RandChoice", SpanOf(*target), items);
}

template <class Real>
void CuRand<Real>::Choice(const Span& target, const Span& weights, bool replace) {
  ChooseByWeight(Source(), target, weights, replace);
}

template <class Real>
void CuRand<Real>::Choice(const internal::Span<int32>& target, const Span& weights, bool replace) {
  ChooseByWeight(Source(), target, weights, replace);
}

template <class Real>
void CuRand<Real>::Shuffle(const Span& target, const Span& rows) {
  const Job job(target, "RandShuffleRows");
  CheckElementwise(job.call, WithOwnRows(target), rows);
  WithStreams(Source(), job, [&](auto backend, const RandomSource& source) {
    ShuffleRows(backend, source, rows, target);
  });
}

#define CUMATRIX_INSTANTIATE(Real)                                                              \
  template void CuRand<Real>::Categorical(const internal::Span<int32>&, const Span&);           \
  template void CuRand<Real>::CategoricalFromLogits(const internal::Span<int32>&, const Span&); \
  template void CuRand<Real>::Multinomial(const Span&, const Parameter&, const Span&);          \
  template void CuRand<Real>::Dirichlet(const Span&, const Parameter&);                         \
  template void CuRand<Real>::MultivariateNormal(const Span&, const Parameter&, const Span&);   \
  template void CuRand<Real>::Permutation(const Span&);                                         \
  template void CuRand<Real>::RandPermutation(CuArrayBase<int32>*);                             \
  template void CuRand<Real>::Choice(const Span&, int64, bool);                                 \
  template void CuRand<Real>::RandChoice(CuArrayBase<int32>*, int32, bool);                     \
  template void CuRand<Real>::Choice(const Span&, const Span&, bool);                           \
  template void CuRand<Real>::Choice(const internal::Span<int32>&, const Span&, bool);          \
  template void CuRand<Real>::Shuffle(const Span&, const Span&);
CUMATRIX_INSTANTIATE(float)
CUMATRIX_INSTANTIATE(double)

}  // namespace kaldi
