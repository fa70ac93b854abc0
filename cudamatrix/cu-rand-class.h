/// Include `cudamatrix/cu-rand.h`, which `cudamatrix/cu-matrix-lib.h` brings in. [Random
/// numbers](docs/random.md) explains the engines and the guarantees, and
/// [Distributions](docs/distributions.md) the sampling methods and their accuracy.
///
/// ```cpp
/// CuMatrix<float> weights(100, 40), cells(100, 40), survival(100, 40);
/// CuRand<float> rand(/*seed=*/42);  // Or CuRand<float>(42, RandEngine::kPhilox).
/// rand.RandGaussian(&weights);
/// rand.RandUniform(&survival);
/// rand.RandPoisson(&cells, 500);               // One mean for all.
/// rand.RandBinomial(&cells, cells, survival);  // An n and a p for each element, in place.
/// ```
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

/// Derives the seed of child number `index` from `seed`. Generators that are seeded this way are
/// independent of each other, and of their parent.
uint64 ChildSeed(uint64 seed, uint64 index);

/// Fills matrices and vectors with random values. A value depends only on the RandOptions, the
/// calls made before, and the element's index. It never depends on the device, the stride or the
/// number of threads.
///
/// A target is any matrix, vector or view of `Real`, Cu or host. Only one thread may use a CuRand
/// at a time. These are not cryptographic generators.
template <class Real>
class CuRand {
  template <class Traits, class Self>
  using Dense = internal::DenseMembers<Traits, Real, Self>;
  using Span = internal::Span<Real>;
  using Parameter = RandParameter<Real>;
  using DistributionId = internal::DistributionId;

 public:
  /// Draws from the generator of whichever thread calls it, as SetRandn does. So
  /// `CuRand<float>().Seed(seed)` seeds the thread's generator.
  CuRand();
  /// Has a generator of its own, which takes no memory until it first draws.
  explicit CuRand(uint64 seed, RandEngine engine = RandEngine::kTausworthe);
  explicit CuRand(const RandOptions& options);
  // It and its copies draw from a generator that is not theirs.
  explicit CuRand(internal::Generator& borrowed);

  /// A copy of a generator goes on to draw the same values as the original.
  CuRand(const CuRand& other);
  CuRand(CuRand&& other) noexcept;
  CuRand& operator=(CuRand other) noexcept;

  ~CuRand();

  /// Starts again from any 64-bit seed. The first form keeps the engine.
  void Seed(uint64 seed);
  void Seed(uint64 seed, RandEngine engine) { Seed(RandOptions{seed, engine}); }
  void Seed(const RandOptions& options);
  /// Takes the seed from `rand()`. As in Kaldi, `srand(n)` and then this call repeats a run.
  void SeedGpu();
  /// The seed, the engine and the limit on states.
  RandOptions Options() const;

  /// Makes later targets a shard of a larger fill: the part that starts at element `index`. Shards
  /// that have the same seed and make the same calls add up to the fill of one process. It needs
  /// Philox, and seeding sets the index back to 0.
  void SetFirstElement(int64 index);

  /// # Uniform, normal and Bernoulli values

  /// Uniform values, strictly between 0 and 1. They have 23 random bits in float, and 52 in double.
  template <class Traits, class Self>
  void RandUniform(Dense<Traits, Self>* target) {
    Uniform(SpanOf(*target));
  }
  /// Uniform values, strictly between `low` and `high`.
  template <class Traits, class Self>
  void RandUniform(Dense<Traits, Self>* target, Real low, Real high) {
    Uniform(SpanOf(*target), low, high);
  }
  /// Standard normal values. They reach 6.76 standard deviations in float, and 8.57 in double.
  template <class Traits, class Self>
  void RandGaussian(Dense<Traits, Self>* target) {
    Gaussian(SpanOf(*target));
  }
  /// Adds `stddev` times a standard normal value to each element. NaN and infinities stay as they
  /// are.
  template <class Traits, class Self>
  void AddGaussNoise(Dense<Traits, Self>* target, Real stddev = 1) {
    AddNoise(SpanOf(*target), stddev);
  }
  /// Sets each state to 1 with the probability p that `probs` has in its place, to within 2^-33,
  /// and otherwise to 0. A p of 1 or more always gives 1. NaN and a p of 0 or less never do.
  template <class Traits, class Self>
  void BinarizeProbs(const Dense<Traits, Self>& probs, Dense<Traits, Self>* states) {
    Binarize(SpanOf(probs), SpanOf(*states));
  }

  /// Computes `p = sigmoid(input + bias)`, with a bias for each column, and draws `states` from it,
  /// in one pass. The result is that of AddVecToRows, Sigmoid and BinarizeProbs. If `probs` is not
  /// null, it receives p. Either output may be `input` itself.
  void SigmoidBinarize(const CuMatrixBase<Real>& input, const CuVectorBase<Real>& bias,
                       CuMatrixBase<Real>* states, CuMatrixBase<Real>* probs = nullptr) {
    SampleLayer(SpanOf(input), SpanOf(bias), SpanOf(*states), probs ? &SpanOf(*probs) : nullptr);
  }
  void SigmoidBinarize(const MatrixBase<Real>& input, const VectorBase<Real>& bias,
                       MatrixBase<Real>* states, MatrixBase<Real>* probs = nullptr) {
    SampleLayer(SpanOf(input), SpanOf(bias), SpanOf(*states), probs ? &SpanOf(*probs) : nullptr);
  }

  /// # Distributions with a value for each element
  ///
  /// A parameter is a number, or a matrix or vector with the target's shape, type and device. It
  /// may be the target itself. A number is checked, and then rounded to the target's type. These
  /// calls take no memory beyond the generator's.
  ///
  /// A number that is not valid throws, and changes nothing. An element that is not valid gives NaN
  /// in its own place, and leaves the others as they would have been. NaN is never valid, and an
  /// infinity is valid only as a bound.
  ///
  /// Results are rounded to the target's type, so a long tail can reach infinity. From parameters
  /// that both can hold, float and double give the same counts, except for the geometric
  /// distribution.

  /// The number of successes in `n` trials that each have probability `p`, from 0 to 1. `n` is a
  /// whole number from 0 to 2^24 in float, and to 2^53 in double.
  ///
  /// If `p` is a number above 1/2, it is `1 - p` that is rounded, so 0.9999999 keeps its meaning.
  /// In a matrix of floats it cannot.
  template <class Traits, class Self>
  void RandBinomial(Dense<Traits, Self>* target, const Parameter& n, const Parameter& p) {
    Fill(DistributionId::kBinomial, SpanOf(*target), {n, p});
  }
  /// Poisson counts. The mean is from 0 to 1.6e7 in float, and to 9e15 in double.
  template <class Traits, class Self>
  void RandPoisson(Dense<Traits, Self>* target, const Parameter& mean) {
    Fill(DistributionId::kPoisson, SpanOf(*target), {mean});
  }
  /// Uniform whole numbers from `low` to `high`, both included, with no bias. The bounds are whole
  /// numbers with `low <= high`, and of magnitude at most 2^24 in float and 2^53 in double.
  template <class Traits, class Self>
  void RandInteger(Dense<Traits, Self>* target, const Parameter& low, const Parameter& high) {
    Fill(DistributionId::kInteger, SpanOf(*target), {low, high});
  }
  void RandInteger(CuArrayBase<int32>* target, long double low, long double high);
  /// The same for any 64-bit bounds. Within the limits above it gives the same values.
  void RandInteger(CuArrayBase<int64>* target, int64 low, int64 high);

  /// Exponential values, for `mean >= 0`. They reach 22.9 times the mean in float, and 36.7 times
  /// in double.
  template <class Traits, class Self>
  void RandExponential(Dense<Traits, Self>* target, const Parameter& mean = 1) {
    Fill(DistributionId::kExponential, SpanOf(*target), {mean});
  }
  /// Gamma values, whose mean is `shape * scale`. Both parameters are above 0. With a shape near 0,
  /// a value can round to exactly 0.
  template <class Traits, class Self>
  void RandGamma(Dense<Traits, Self>* target, const Parameter& shape, const Parameter& scale = 1) {
    Fill(DistributionId::kGamma, SpanOf(*target), {shape, scale});
  }
  /// Beta values, from 0 to 1. Both parameters are above 0. With a parameter near 0, a value can
  /// round to exactly 0 or 1.
  template <class Traits, class Self>
  void RandBeta(Dense<Traits, Self>* target, const Parameter& alpha, const Parameter& beta) {
    Fill(DistributionId::kBeta, SpanOf(*target), {alpha, beta});
  }
  /// Log-normal values, `exp(mu + sigma * normal)`, for `sigma >= 0`.
  template <class Traits, class Self>
  void RandLogNormal(Dense<Traits, Self>* target, const Parameter& mu = 0,
                     const Parameter& sigma = 1) {
    Fill(DistributionId::kLogNormal, SpanOf(*target), {mu, sigma});
  }
  /// Normal values, conditioned to lie from `low` to `high`, however far out in a tail that is. It
  /// needs `stddev > 0` and `low <= high`. The bounds are in the units of the result, and may be
  /// infinite.
  template <class Traits, class Self>
  void RandTruncatedNormal(Dense<Traits, Self>* target, const Parameter& mean,
                           const Parameter& stddev, const Parameter& low, const Parameter& high) {
    Fill(DistributionId::kTruncatedNormal, SpanOf(*target), {mean, stddev, low, high});
  }
  /// 0 with probability `p`, and otherwise `1 / (1 - p)`, for `p` from 0 to 1.
  template <class Traits, class Self>
  void RandDropoutMask(Dense<Traits, Self>* target, const Parameter& p) {
    Fill(DistributionId::kDropoutMask, SpanOf(*target), {p});
  }
  /// Laplace values, whose density falls as `exp(-|y - loc| / scale)`, for `scale >= 0`.
  template <class Traits, class Self>
  void RandLaplace(Dense<Traits, Self>* target, const Parameter& loc = 0,
                   const Parameter& scale = 1) {
    Fill(DistributionId::kLaplace, SpanOf(*target), {loc, scale});
  }
  /// Logistic values, `loc + scale * log(u / (1 - u))` for a uniform u, with `scale >= 0`.
  template <class Traits, class Self>
  void RandLogistic(Dense<Traits, Self>* target, const Parameter& loc = 0,
                    const Parameter& scale = 1) {
    Fill(DistributionId::kLogistic, SpanOf(*target), {loc, scale});
  }
  /// Gumbel values, as for maxima: `loc - scale * log(exponential)`, with `scale >= 0`.
  template <class Traits, class Self>
  void RandGumbel(Dense<Traits, Self>* target, const Parameter& loc = 0,
                  const Parameter& scale = 1) {
    Fill(DistributionId::kGumbel, SpanOf(*target), {loc, scale});
  }
  /// Cauchy values, whose quartiles are `loc - scale` and `loc + scale`, for `scale >= 0`.
  template <class Traits, class Self>
  void RandCauchy(Dense<Traits, Self>* target, const Parameter& loc = 0,
                  const Parameter& scale = 1) {
    Fill(DistributionId::kCauchy, SpanOf(*target), {loc, scale});
  }
  /// Weibull values: an exponential to the power `1 / a`, for `a >= 0`. They are 0 if `a` is 0.
  template <class Traits, class Self>
  void RandWeibull(Dense<Traits, Self>* target, const Parameter& a) {
    Fill(DistributionId::kWeibull, SpanOf(*target), {a});
  }
  /// Pareto values, which exceed t with probability `(1 + t)^-a`, for `a > 0`. As in NumPy, they
  /// start at 0.
  template <class Traits, class Self>
  void RandPareto(Dense<Traits, Self>* target, const Parameter& a) {
    Fill(DistributionId::kPareto, SpanOf(*target), {a});
  }
  /// Values from 0 to 1 that are below t with probability `t^a`, for `a > 0`. NumPy calls this
  /// `power`.
  template <class Traits, class Self>
  void RandPowerLaw(Dense<Traits, Self>* target, const Parameter& a) {
    Fill(DistributionId::kPowerLaw, SpanOf(*target), {a});
  }
  /// Rayleigh values: the length of a pair of normals with standard deviation `scale >= 0`.
  template <class Traits, class Self>
  void RandRayleigh(Dense<Traits, Self>* target, const Parameter& scale = 1) {
    Fill(DistributionId::kRayleigh, SpanOf(*target), {scale});
  }
  /// Triangular values from `left` to `right`, with the peak at `mode`. It needs `left <= mode <=
  /// right`.
  template <class Traits, class Self>
  void RandTriangular(Dense<Traits, Self>* target, const Parameter& left, const Parameter& mode,
                      const Parameter& right) {
    Fill(DistributionId::kTriangular, SpanOf(*target), {left, mode, right});
  }
  /// Chi-square values, with `df > 0` degrees of freedom.
  template <class Traits, class Self>
  void RandChiSquare(Dense<Traits, Self>* target, const Parameter& df) {
    Fill(DistributionId::kChiSquare, SpanOf(*target), {df});
  }
  /// Noncentral chi-square values, whose mean is `df + nonc`, for `df > 0` and `nonc >= 0`.
  template <class Traits, class Self>
  void RandNoncentralChiSquare(Dense<Traits, Self>* target, const Parameter& df,
                               const Parameter& nonc) {
    Fill(DistributionId::kNoncentralChiSquare, SpanOf(*target), {df, nonc});
  }
  /// Values of Student's t, with `df > 0` degrees of freedom.
  template <class Traits, class Self>
  void RandStudentT(Dense<Traits, Self>* target, const Parameter& df) {
    Fill(DistributionId::kStudentT, SpanOf(*target), {df});
  }
  /// F values: the ratio of two chi-squares, each divided by its degrees of freedom. Both of those
  /// are above 0.
  template <class Traits, class Self>
  void RandF(Dense<Traits, Self>* target, const Parameter& dfnum, const Parameter& dfden) {
    Fill(DistributionId::kF, SpanOf(*target), {dfnum, dfden});
  }
  /// The same with a noncentral numerator, for `nonc >= 0`.
  template <class Traits, class Self>
  void RandNoncentralF(Dense<Traits, Self>* target, const Parameter& dfnum, const Parameter& dfden,
                       const Parameter& nonc) {
    Fill(DistributionId::kNoncentralF, SpanOf(*target), {dfnum, dfden, nonc});
  }
  /// Inverse Gaussian values, whose variance is `mean^3 / scale`. Both parameters are above 0.
  template <class Traits, class Self>
  void RandWald(Dense<Traits, Self>* target, const Parameter& mean, const Parameter& scale) {
    Fill(DistributionId::kWald, SpanOf(*target), {mean, scale});
  }
  /// Angles from -pi to pi, whose density is proportional to `exp(kappa * cos(y - mu))`. It needs
  /// `kappa >= 0`, and `|mu|` at most 2^24 in float and 2^53 in double.
  template <class Traits, class Self>
  void RandVonMises(Dense<Traits, Self>* target, const Parameter& mu, const Parameter& kappa) {
    Fill(DistributionId::kVonMises, SpanOf(*target), {mu, kappa});
  }

  /// # Further counts
  ///
  /// Their parameters follow the same rules. Geometric, negative binomial, Zipf and logarithmic
  /// counts have no upper limit. One above 2^24 in float, or 2^53 in double, is rounded to the
  /// nearest value of the type, and one past the largest becomes infinity. No count is drawn again
  /// for being large, so a Zipf with `a` near 1 keeps the tail that NumPy cuts off at 2^63.

  /// The number of trials up to and including the first success, for `0 < p <= 1`.
  template <class Traits, class Self>
  void RandGeometric(Dense<Traits, Self>* target, const Parameter& p) {
    Fill(DistributionId::kGeometric, SpanOf(*target), {p});
  }
  /// The number of failures before `n` successes, for `0 < p <= 1` and any `n > 0`, whole or not.
  /// It needs `(n + 10 * sqrt(n) + 40) * (1 - p) / p <= 9e15`.
  template <class Traits, class Self>
  void RandNegativeBinomial(Dense<Traits, Self>* target, const Parameter& n, const Parameter& p) {
    Fill(DistributionId::kNegativeBinomial, SpanOf(*target), {n, p});
  }
  /// The number of good items among `nsample` that are taken without replacement. Each parameter
  /// has the limits of a binomial's `n`, and `nsample <= ngood + nbad <= 9e15`.
  template <class Traits, class Self>
  void RandHypergeometric(Dense<Traits, Self>* target, const Parameter& ngood,
                          const Parameter& nbad, const Parameter& nsample) {
    Fill(DistributionId::kHypergeometric, SpanOf(*target), {ngood, nbad, nsample});
  }
  /// Counts k from 1 on, with probabilities proportional to `k^-a`, for `a > 1`.
  template <class Traits, class Self>
  void RandZipf(Dense<Traits, Self>* target, const Parameter& a) {
    Fill(DistributionId::kZipf, SpanOf(*target), {a});
  }
  /// Counts k from 1 on, with probabilities proportional to `p^k / k`, for `0 <= p < 1`.
  template <class Traits, class Self>
  void RandLogSeries(Dense<Traits, Self>* target, const Parameter& p) {
    Fill(DistributionId::kLogSeries, SpanOf(*target), {p});
  }

  /// # Distributions with a draw for each row
  ///
  /// A vector counts as one row. A row of weights need not sum to 1. It is valid if all are finite,
  /// none is negative, and at least one is above 0. A weight of 0 is never drawn.
  ///
  /// Except in a choice without replacement, weights are truncated to whole multiples of a unit, so
  /// that the order of addition cannot change a result. The unit is under 2^-61 times the row's
  /// length times its largest weight.
  ///
  /// A Philox shard must consist of whole rows, and its first element is that of its first row. A
  /// weighted choice counts the length of the weights for each pick, or for each row if it does not
  /// replace. A shuffle cannot be sharded.
  ///
  /// ```cpp
  /// CuRand<float> rand(/*seed=*/42);
  /// CuMatrix<float> tickets(10, 6), pairs(1000, 2);
  /// rand.RandChoice(&tickets, 49, /*replace=*/false);  // Each row has six different numbers.
  ///
  /// Matrix<float> cov(2, 2);
  /// cov.Set(1);
  /// cov.AddToDiag(1);
  /// rand.RandMultivariateNormal(&pairs, /*mean=*/0, cov);
  /// rand.RandShuffleRows(&pairs, pairs);
  /// ```

  /// Picks a column of each row, counting from 0, with a probability proportional to its weight. A
  /// row that is not valid gives -1. `picks` is resized.
  ///
  /// To draw many times from one row, pass a view of it with a stride of 0:
  /// `CuSubMatrix<float>(row.Data(), draws, row.Dim(), 0)`.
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
  /// The same, with the weights `exp(logits)`. A logit of minus infinity is a weight of 0, and no
  /// common offset overflows. It takes temporary memory of the size of `logits`.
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
  /// Distributes `n` trials among the columns of each row, in proportion to the weights. `n` is a
  /// number, or a vector with one for each row. A row that is not valid becomes all NaN. `counts`
  /// may be `weights`.
  ///
  /// One thread handles a row of up to 256 columns. Many share a longer row, and the call then
  /// takes temporary memory of about half a byte for each count.
  template <class Traits, class Self>
  void RandMultinomial(Dense<Traits, Self>* counts, const Parameter& n,
                       const Dense<Traits, Self>& weights) {
    Multinomial(SpanOf(*counts), n, SpanOf(weights));
  }

  /// Dirichlet rows, which sum to 1. `alpha` is a number, one row for all, or a row for each. A row
  /// becomes all NaN if its alphas are not valid as weights. It takes temporary memory of 9 bytes
  /// for each element.
  template <class Traits, class Self>
  void RandDirichlet(Dense<Traits, Self>* target, const Parameter& alpha) {
    Dirichlet(SpanOf(*target), alpha);
  }
  /// Normal rows with the given covariance. `mean` is a number, one row for all, or a row for each,
  /// and the result is NaN where it is not finite. It takes temporary memory of the target's size.
  ///
  /// The covariance may be singular, and on any device. The host factors it, in about d^3 / 2
  /// operations in double, so the call waits for a GPU and cannot be captured in a graph. It
  /// throws, and changes nothing, unless the covariance is symmetric and positive semidefinite.
  ///
  /// A rounding error in element (i, j) is forgiven if it is within either of these bounds:
  ///
  /// | As a fraction of | In float | In double |
  /// | --- | --- | --- |
  /// | The product of the standard deviations of i and j | 1e-4 | 1e-6 |
  /// | The largest variance | 2e-6 | 1e-9 |
  template <class Traits, class Self, class OtherTraits, class Other>
  void RandMultivariateNormal(Dense<Traits, Self>* target, const Parameter& mean,
                              const Dense<OtherTraits, Other>& covariance) {
    MultivariateNormal(SpanOf(*target), mean, SpanOf(covariance));
  }

  /// Uniform indexes from 0 to `items - 1`. Without `replace`, no index appears twice in a row of
  /// the target. The row is then the start of a permutation, so its cost depends on the number of
  /// picks, and there may be up to 2^31 - 1 items.
  template <class Traits, class Self>
  void RandChoice(Dense<Traits, Self>* target, int64 items, bool replace = true) {
    Choice(SpanOf(*target), items, replace);
  }
  void RandChoice(CuArrayBase<int32>* target, int32 items, bool replace = true);
  /// Indexes that are drawn by one row of weights. Without `replace` they are in the order drawn,
  /// each by the weights that are left, and the call sorts all the items for each row of the
  /// target. All are -1 if the weights are not valid, or if too few are above 0.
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

  /// Copies the rows of `source`, or the elements of a vector, in the order that RandPermutation
  /// would give for that length. `source` may be the target, which then needs a temporary copy.
  template <class Traits, class Self>
  void RandShuffleRows(Dense<Traits, Self>* target, const Dense<Traits, Self>& source) {
    Shuffle(SpanOf(*target), SpanOf(source));
  }
  /// Sets each row to a random permutation of 0 to its length - 1. In float the length is at most
  /// 2^24. A permutation is computed from a 64-bit key, so like any seeded shuffle it reaches only
  /// some of the orders of a long row.
  template <class Traits, class Self>
  void RandPermutation(Dense<Traits, Self>* target) {
    Permutation(SpanOf(*target));
  }
  void RandPermutation(CuArrayBase<int32>* target);

  /// # Raw words and saved state

  /// The engine's own 32-bit words. Tausworthe's low bits are weak.
  void RandWords(CuArrayBase<uint32>* target);

  /// Saves or restores the generator, across processes, devices and precisions. Damaged input
  /// throws, and changes nothing.
  void Write(std::ostream& os, bool binary) const;
  void Read(std::istream& is, bool binary);

  /// The number of bytes of state that the generator holds.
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
