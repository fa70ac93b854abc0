// CuRand, the generator of random matrices and vectors.
#pragma once

#include <initializer_list>
#include <iosfwd>
#include <memory>
#include <vector>

#include "cudamatrix/cu-array.h"
#include "cudamatrix/cu-dense-matrix.h"
#include "kernels/random/distribution-list.h"
#include "matrix/random/engine-names.h"
#include "matrix/random/rand-parameter.h"

namespace kaldi {
namespace internal {
class Generator;
}

/// The seed of child `index` of a generator. Children are independent of it, and of each other.
uint64 ChildSeed(uint64 seed, uint64 index);

/// Random fills. A value depends only on the RandOptions, the calls made before and the element's
/// index: never on the device, the stride or the number of threads.
///
/// A target is any matrix, vector or view of Real, Cu or host. One thread may use a CuRand at a
/// time.
template <class Real>
class CuRand {
  template <class Traits, class Self>
  using Dense = internal::DenseMembers<Traits, Real, Self>;
  using Span = internal::Span<Real>;
  using Parameter = RandParameter<Real>;
  using DistributionId = internal::DistributionId;

 public:
  /// Uses the generator of whichever thread calls it, as SetRandn() and its kin do.
  CuRand();
  /// Has a generator of its own, which costs nothing until it draws.
  explicit CuRand(uint64 seed, RandEngine engine = RandEngine::kTausworthe);
  explicit CuRand(const RandOptions& options);
  /// It and its copies draw from a generator that is not theirs.
  explicit CuRand(internal::Generator& borrowed);

  /// A copy of a generator goes on to draw the same values.
  CuRand(const CuRand& other);
  CuRand(CuRand&& other) noexcept;
  CuRand& operator=(CuRand other) noexcept;
  ~CuRand();

  /// Starts again from `seed`, with the same engine.
  void Seed(uint64 seed);
  void Seed(uint64 seed, RandEngine engine) { Seed(RandOptions{seed, engine}); }
  void Seed(const RandOptions& options);
  /// Takes the seed from rand(), so srand(n) and then this repeats a run.
  void SeedGpu();
  RandOptions Options() const;

  /// Philox only. Later targets are the part of a larger fill that starts at element `index`, so
  /// shards that make the same calls add up to one fill. Seeding sets it back to 0.
  void SetFirstElement(int64 index);

  /// Uniform, strictly between 0 and 1.
  template <class Traits, class Self>
  void RandUniform(Dense<Traits, Self>* target) {
    Uniform(SpanOf(*target));
  }
  /// Uniform, strictly between `low` and `high`.
  template <class Traits, class Self>
  void RandUniform(Dense<Traits, Self>* target, Real low, Real high) {
    Uniform(SpanOf(*target), low, high);
  }
  /// Standard normal.
  template <class Traits, class Self>
  void RandGaussian(Dense<Traits, Self>* target) {
    Gaussian(SpanOf(*target));
  }
  /// target += stddev * a standard normal
  template <class Traits, class Self>
  void AddGaussNoise(Dense<Traits, Self>* target, Real stddev = 1) {
    AddNoise(SpanOf(*target), stddev);
  }
  /// states = 1 with probability probs, else 0. p >= 1 always gives 1; p <= 0 and NaN never do.
  template <class Traits, class Self>
  void BinarizeProbs(const Dense<Traits, Self>& probs, Dense<Traits, Self>* states) {
    Binarize(SpanOf(probs), SpanOf(*states));
  }

  /// In one pass, what AddVecToRows(1, bias), Sigmoid and BinarizeProbs would give. The
  /// probabilities go to `probs` if that is given. Either output may be `input` itself.
  void SigmoidBinarize(const CuMatrixBase<Real>& input, const CuVectorBase<Real>& bias,
                       CuMatrixBase<Real>* states, CuMatrixBase<Real>* probs = nullptr) {
    SampleLayer(SpanOf(input), SpanOf(bias), SpanOf(*states), probs ? &SpanOf(*probs) : nullptr);
  }
  void SigmoidBinarize(const MatrixBase<Real>& input, const VectorBase<Real>& bias,
                       MatrixBase<Real>* states, MatrixBase<Real>* probs = nullptr) {
    SampleLayer(SpanOf(input), SpanOf(bias), SpanOf(*states), probs ? &SpanOf(*probs) : nullptr);
  }

  // Each parameter below is a number, or a matrix or vector of the target's shape, which may be the
  // target itself. A number that is not valid throws. Such an element gives NaN in its place.

  /// The successes in n trials of chance p, for whole n up to 2^24 in float and 2^53 in double.
  template <class Traits, class Self>
  void RandBinomial(Dense<Traits, Self>* target, const Parameter& n, const Parameter& p) {
    Fill(DistributionId::kBinomial, SpanOf(*target), {n, p});
  }
  /// For a mean up to 1.6e7 in float and 9e15 in double.
  template <class Traits, class Self>
  void RandPoisson(Dense<Traits, Self>* target, const Parameter& mean) {
    Fill(DistributionId::kPoisson, SpanOf(*target), {mean});
  }
  /// Whole numbers from `low` to `high`, both included, and within the limits on a binomial's n.
  template <class Traits, class Self>
  void RandInteger(Dense<Traits, Self>* target, const Parameter& low, const Parameter& high) {
    Fill(DistributionId::kInteger, SpanOf(*target), {low, high});
  }
  void RandInteger(CuArrayBase<int32>* target, long double low, long double high);
  /// For any bounds. Within those limits it gives the same values.
  void RandInteger(CuArrayBase<int64>* target, int64 low, int64 high);

  template <class Traits, class Self>
  void RandExponential(Dense<Traits, Self>* target, const Parameter& mean = 1) {
    Fill(DistributionId::kExponential, SpanOf(*target), {mean});
  }
  /// Its mean is shape * scale.
  template <class Traits, class Self>
  void RandGamma(Dense<Traits, Self>* target, const Parameter& shape, const Parameter& scale = 1) {
    Fill(DistributionId::kGamma, SpanOf(*target), {shape, scale});
  }
  template <class Traits, class Self>
  void RandBeta(Dense<Traits, Self>* target, const Parameter& alpha, const Parameter& beta) {
    Fill(DistributionId::kBeta, SpanOf(*target), {alpha, beta});
  }
  /// exp(mu + sigma * a standard normal)
  template <class Traits, class Self>
  void RandLogNormal(Dense<Traits, Self>* target, const Parameter& mu = 0,
                     const Parameter& sigma = 1) {
    Fill(DistributionId::kLogNormal, SpanOf(*target), {mu, sigma});
  }
  /// A normal, given that it lies from `low` to `high`. Either may be infinite.
  template <class Traits, class Self>
  void RandTruncatedNormal(Dense<Traits, Self>* target, const Parameter& mean,
                           const Parameter& stddev, const Parameter& low, const Parameter& high) {
    Fill(DistributionId::kTruncatedNormal, SpanOf(*target), {mean, stddev, low, high});
  }
  /// 0 with chance p, else 1 / (1 - p).
  template <class Traits, class Self>
  void RandDropoutMask(Dense<Traits, Self>* target, const Parameter& p) {
    Fill(DistributionId::kDropoutMask, SpanOf(*target), {p});
  }
  /// Its density falls as exp(-|y - loc| / scale).
  template <class Traits, class Self>
  void RandLaplace(Dense<Traits, Self>* target, const Parameter& loc = 0,
                   const Parameter& scale = 1) {
    Fill(DistributionId::kLaplace, SpanOf(*target), {loc, scale});
  }
  /// loc + scale * ln(u / (1 - u))
  template <class Traits, class Self>
  void RandLogistic(Dense<Traits, Self>* target, const Parameter& loc = 0,
                    const Parameter& scale = 1) {
    Fill(DistributionId::kLogistic, SpanOf(*target), {loc, scale});
  }
  /// loc - scale * ln(an exponential)
  template <class Traits, class Self>
  void RandGumbel(Dense<Traits, Self>* target, const Parameter& loc = 0,
                  const Parameter& scale = 1) {
    Fill(DistributionId::kGumbel, SpanOf(*target), {loc, scale});
  }
  /// Its quartiles are loc - scale and loc + scale.
  template <class Traits, class Self>
  void RandCauchy(Dense<Traits, Self>* target, const Parameter& loc = 0,
                  const Parameter& scale = 1) {
    Fill(DistributionId::kCauchy, SpanOf(*target), {loc, scale});
  }
  /// An exponential to the power 1 / a, or 0 if a is 0.
  template <class Traits, class Self>
  void RandWeibull(Dense<Traits, Self>* target, const Parameter& a) {
    Fill(DistributionId::kWeibull, SpanOf(*target), {a});
  }
  /// It starts at 0, and is above y with the chance (1 + y)^-a.
  template <class Traits, class Self>
  void RandPareto(Dense<Traits, Self>* target, const Parameter& a) {
    Fill(DistributionId::kPareto, SpanOf(*target), {a});
  }
  /// From 0 to 1, and below y with the chance y^a.
  template <class Traits, class Self>
  void RandPowerLaw(Dense<Traits, Self>* target, const Parameter& a) {
    Fill(DistributionId::kPowerLaw, SpanOf(*target), {a});
  }
  /// The length of two normals whose standard deviation is `scale`.
  template <class Traits, class Self>
  void RandRayleigh(Dense<Traits, Self>* target, const Parameter& scale = 1) {
    Fill(DistributionId::kRayleigh, SpanOf(*target), {scale});
  }
  /// From `left` to `right`, with its peak at `mode`.
  template <class Traits, class Self>
  void RandTriangular(Dense<Traits, Self>* target, const Parameter& left, const Parameter& mode,
                      const Parameter& right) {
    Fill(DistributionId::kTriangular, SpanOf(*target), {left, mode, right});
  }
  /// A gamma of the shape df / 2 and the scale 2.
  template <class Traits, class Self>
  void RandChiSquare(Dense<Traits, Self>* target, const Parameter& df) {
    Fill(DistributionId::kChiSquare, SpanOf(*target), {df});
  }
  /// Its mean is df + nonc.
  template <class Traits, class Self>
  void RandNoncentralChiSquare(Dense<Traits, Self>* target, const Parameter& df,
                               const Parameter& nonc) {
    Fill(DistributionId::kNoncentralChiSquare, SpanOf(*target), {df, nonc});
  }
  template <class Traits, class Self>
  void RandStudentT(Dense<Traits, Self>* target, const Parameter& df) {
    Fill(DistributionId::kStudentT, SpanOf(*target), {df});
  }
  /// The ratio of two chi-squares, each over its degrees.
  template <class Traits, class Self>
  void RandF(Dense<Traits, Self>* target, const Parameter& dfnum, const Parameter& dfden) {
    Fill(DistributionId::kF, SpanOf(*target), {dfnum, dfden});
  }
  template <class Traits, class Self>
  void RandNoncentralF(Dense<Traits, Self>* target, const Parameter& dfnum, const Parameter& dfden,
                       const Parameter& nonc) {
    Fill(DistributionId::kNoncentralF, SpanOf(*target), {dfnum, dfden, nonc});
  }
  /// The inverse Gaussian, whose variance is mean^3 / scale.
  template <class Traits, class Self>
  void RandWald(Dense<Traits, Self>* target, const Parameter& mean, const Parameter& scale) {
    Fill(DistributionId::kWald, SpanOf(*target), {mean, scale});
  }
  /// An angle from -pi to pi, whose density follows exp(kappa cos(y - mu)).
  template <class Traits, class Self>
  void RandVonMises(Dense<Traits, Self>* target, const Parameter& mu, const Parameter& kappa) {
    Fill(DistributionId::kVonMises, SpanOf(*target), {mu, kappa});
  }

  // A count that a Real cannot hold is rounded to the nearest that it can, or to infinity.

  /// The trials up to and including the first success.
  template <class Traits, class Self>
  void RandGeometric(Dense<Traits, Self>* target, const Parameter& p) {
    Fill(DistributionId::kGeometric, SpanOf(*target), {p});
  }
  /// The failures before n successes. n need not be whole.
  template <class Traits, class Self>
  void RandNegativeBinomial(Dense<Traits, Self>* target, const Parameter& n, const Parameter& p) {
    Fill(DistributionId::kNegativeBinomial, SpanOf(*target), {n, p});
  }
  /// The good items among `nsample` that are taken without replacement.
  template <class Traits, class Self>
  void RandHypergeometric(Dense<Traits, Self>* target, const Parameter& ngood,
                          const Parameter& nbad, const Parameter& nsample) {
    Fill(DistributionId::kHypergeometric, SpanOf(*target), {ngood, nbad, nsample});
  }
  /// From 1 on, with chances in proportion to k^-a.
  template <class Traits, class Self>
  void RandZipf(Dense<Traits, Self>* target, const Parameter& a) {
    Fill(DistributionId::kZipf, SpanOf(*target), {a});
  }
  /// From 1 on, with chances in proportion to p^k / k.
  template <class Traits, class Self>
  void RandLogSeries(Dense<Traits, Self>* target, const Parameter& p) {
    Fill(DistributionId::kLogSeries, SpanOf(*target), {p});
  }

  // A row of weights need not sum to 1. It is valid if all are finite, none is negative, and one is
  // above 0. A vector is one row.

  /// picks[r] = a column of row r, in proportion to its weight, or -1 if the row is not valid. It
  /// resizes `picks`.
  template <class Self>
  void RandCategorical(CuArray<int32>* picks, const Dense<internal::CuTraits, Self>& weights) {
    picks->Resize(RowsOf(SpanOf(weights)), kUndefined);
    Categorical(SpanOf(*picks), SpanOf(weights));
  }
  template <class Self>
  void RandCategorical(std::vector<int32>* picks,
                       const Dense<internal::HostTraits, Self>& weights) {
    picks->resize(RowsOf(SpanOf(weights)));
    Categorical(internal::HostSpan(picks->data(), RowsOf(SpanOf(weights))), SpanOf(weights));
  }
  /// The same, with the weights exp(logits). Minus infinity is a weight of 0.
  template <class Self>
  void RandCategoricalFromLogits(CuArray<int32>* picks,
                                 const Dense<internal::CuTraits, Self>& logits) {
    picks->Resize(RowsOf(SpanOf(logits)), kUndefined);
    CategoricalFromLogits(SpanOf(*picks), SpanOf(logits));
  }
  template <class Self>
  void RandCategoricalFromLogits(std::vector<int32>* picks,
                                 const Dense<internal::HostTraits, Self>& logits) {
    picks->resize(RowsOf(SpanOf(logits)));
    CategoricalFromLogits(internal::HostSpan(picks->data(), RowsOf(SpanOf(logits))),
                          SpanOf(logits));
  }
  /// Each row deals n trials among its columns, or is all NaN if it is not valid. n is a number, or
  /// a vector with one for each row. `counts` may be `weights`.
  template <class Traits, class Self>
  void RandMultinomial(Dense<Traits, Self>* counts, const Parameter& n,
                       const Dense<Traits, Self>& weights) {
    Multinomial(SpanOf(*counts), n, SpanOf(weights));
  }

  // `alpha` and `mean` are a number, one row for all of the target's, or a row for each.

  /// Each row sums to 1, or is all NaN if its alphas are not valid as weights.
  template <class Traits, class Self>
  void RandDirichlet(Dense<Traits, Self>* target, const Parameter& alpha) {
    Dirichlet(SpanOf(*target), alpha);
  }
  /// The covariance may be singular, and on any device. It throws unless that is symmetric and
  /// positive semi-definite. It waits for the device.
  template <class Traits, class Self, class OtherTraits, class Other>
  void RandMultivariateNormal(Dense<Traits, Self>* target, const Parameter& mean,
                              const Dense<OtherTraits, Other>& covariance) {
    MultivariateNormal(SpanOf(*target), mean, SpanOf(covariance));
  }

  /// Indexes from 0 to items - 1. Without `replace`, none is twice in a row of the target.
  template <class Traits, class Self>
  void RandChoice(Dense<Traits, Self>* target, int64 items, bool replace = true) {
    Choice(SpanOf(*target), items, replace);
  }
  void RandChoice(CuArrayBase<int32>* target, int32 items, bool replace = true);
  /// The same by one row of weights, in the order drawn. All are -1 if the weights are not valid,
  /// or if too few are above 0.
  template <class Traits, class Self, class Other>
  void RandChoice(Dense<Traits, Self>* target, const Dense<Traits, Other>& weights,
                  bool replace = true) {
    Choice(SpanOf(*target), SpanOf(weights), replace);
  }
  template <class Self>
  void RandChoice(CuArrayBase<int32>* target, const Dense<internal::CuTraits, Self>& weights,
                  bool replace = true) {
    Choice(SpanOf(*target), SpanOf(weights), replace);
  }

  /// The rows of `source`, or a vector's elements, in the order that RandPermutation would give.
  /// `source` may be the target.
  template <class Traits, class Self>
  void RandShuffleRows(Dense<Traits, Self>* target, const Dense<Traits, Self>& source) {
    Shuffle(SpanOf(*target), SpanOf(source));
  }
  /// Each row becomes 0 to its length - 1, in a random order. In float it has 2^24 columns at most.
  template <class Traits, class Self>
  void RandPermutation(Dense<Traits, Self>* target) {
    Permutation(SpanOf(*target));
  }
  void RandPermutation(CuArrayBase<int32>* target);

  /// The engine's own words. Tausworthe's low bits are weak.
  void RandWords(CuArrayBase<uint32>* target);

  /// Saves and restores the generator, across processes, devices and precisions.
  void Write(std::ostream& os, bool binary) const;
  void Read(std::istream& is, bool binary);

  /// The memory that the generator holds.
  size_t StateBytes() const;

  friend internal::Generator& GeneratorOf(CuRand* rand) { return rand->Source(); }

 private:
  internal::Generator& Source(bool about_to_seed = false) const;
  void Uniform(const Span& target);
  void Uniform(const Span& target, Real low, Real high);
  void Gaussian(const Span& target);
  void AddNoise(const Span& target, Real stddev);
  void Binarize(const Span& probs, const Span& states);
  void SampleLayer(const Span& input, const Span& bias, const Span& states, const Span* probs);

  void Fill(DistributionId distribution, const Span& target,
            std::initializer_list<Parameter> parameters);
  void Categorical(const internal::Span<int32>& picks, const Span& weights);
  void Multinomial(const Span& counts, const Parameter& n, const Span& weights);
  void CategoricalFromLogits(const internal::Span<int32>& picks, const Span& logits);
  void Dirichlet(const Span& target, const Parameter& alpha);
  void MultivariateNormal(const Span& target, const Parameter& mean, const Span& covariance);
  void Choice(const Span& target, int64 items, bool replace);
  void Choice(const Span& target, const Span& weights, bool replace);
  void Choice(const internal::Span<int32>& target, const Span& weights, bool replace);
  void Shuffle(const Span& target, const Span& rows);
  void Permutation(const Span& target);
  static int32 RowsOf(const Span& span) { return span.Empty() ? 0 : span.rows; }

  internal::Generator* borrowed_ = nullptr;
  bool has_own_ = false;
  mutable std::unique_ptr<internal::Generator> own_;  // Made again if used after a move.
};

}  // namespace kaldi
