// CuRand, the generator of random matrices and vectors.
#pragma once

#include <iosfwd>
#include <memory>
#include <vector>

#include "cudamatrix/cu-array.h"
#include "cudamatrix/cu-dense-matrix.h"
#include "matrix/random/engine-names.h"
#include "matrix/random/rand-parameter.h"

namespace kaldi {
namespace internal {
class Generator;
}

/// Random fills. A value depends only on the RandOptions, the calls made before and the element's
/// index: never on the device, the stride or the number of threads.
///
/// A target is any matrix, vector or view of Real, Cu or host. One thread may use a CuRand at a
/// time.
template <class Real>
class CuRand {
  template <class Family, class Self>
  using Dense = internal::DenseMembers<Family, Real, Self>;
  using Span = internal::Span<Real>;
  using Parameter = RandParameter<Real>;

 public:
  /// Uses the generator of whichever thread calls it, as SetRandn() and its kin do.
  CuRand();
  /// Has a generator of its own, which costs nothing until it draws.
  explicit CuRand(uint64 seed, RandEngine engine = RandEngine::kTausworthe);
  explicit CuRand(const RandOptions& options);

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
  template <class Family, class Self>
  void RandUniform(Dense<Family, Self>* target) {
    Uniform(SpanOf(*target));
  }
  /// Uniform, strictly between `low` and `high`.
  template <class Family, class Self>
  void RandUniform(Dense<Family, Self>* target, Real low, Real high) {
    Uniform(SpanOf(*target), low, high);
  }
  /// Standard normal.
  template <class Family, class Self>
  void RandGaussian(Dense<Family, Self>* target) {
    Gaussian(SpanOf(*target));
  }
  /// target += stddev * a standard normal
  template <class Family, class Self>
  void AddGaussNoise(Dense<Family, Self>* target, Real stddev = 1) {
    AddNoise(SpanOf(*target), stddev);
  }
  /// states = 1 with probability probs, else 0. p >= 1 always gives 1; p <= 0 and NaN never do.
  template <class Family, class Self>
  void BinarizeProbs(const Dense<Family, Self>& probs, Dense<Family, Self>* states) {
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
  template <class Family, class Self>
  void RandBinomial(Dense<Family, Self>* target, const Parameter& n, const Parameter& p) {
    Binomial(SpanOf(*target), n, p);
  }
  /// For a mean up to 1.6e7 in float and 9e15 in double.
  template <class Family, class Self>
  void RandPoisson(Dense<Family, Self>* target, const Parameter& mean) {
    Poisson(SpanOf(*target), mean);
  }
  /// Whole numbers from `low` to `high`, both included, and within the limits on a binomial's n.
  template <class Family, class Self>
  void RandInteger(Dense<Family, Self>* target, const Parameter& low, const Parameter& high) {
    Integer(SpanOf(*target), low, high);
  }
  void RandInteger(CuArrayBase<int32>* target, long double low, long double high);

  template <class Family, class Self>
  void RandExponential(Dense<Family, Self>* target, const Parameter& mean = 1) {
    Exponential(SpanOf(*target), mean);
  }
  /// Its mean is shape * scale.
  template <class Family, class Self>
  void RandGamma(Dense<Family, Self>* target, const Parameter& shape, const Parameter& scale = 1) {
    Gamma(SpanOf(*target), shape, scale);
  }
  template <class Family, class Self>
  void RandBeta(Dense<Family, Self>* target, const Parameter& alpha, const Parameter& beta) {
    Beta(SpanOf(*target), alpha, beta);
  }
  /// exp(mu + sigma * a standard normal)
  template <class Family, class Self>
  void RandLogNormal(Dense<Family, Self>* target, const Parameter& mu = 0,
                     const Parameter& sigma = 1) {
    LogNormal(SpanOf(*target), mu, sigma);
  }
  /// A normal, given that it lies from `low` to `high`. Either may be infinite.
  template <class Family, class Self>
  void RandTruncatedNormal(Dense<Family, Self>* target, const Parameter& mean,
                           const Parameter& stddev, const Parameter& low, const Parameter& high) {
    TruncatedNormal(SpanOf(*target), mean, stddev, low, high);
  }
  /// 0 with chance p, else 1 / (1 - p).
  template <class Family, class Self>
  void RandDropoutMask(Dense<Family, Self>* target, const Parameter& p) {
    DropoutMask(SpanOf(*target), p);
  }

  // A row of weights need not sum to 1. It is valid if all are finite, none is negative, and one is
  // above 0. A vector is one row.

  /// picks[r] = a column of row r, in proportion to its weight, or -1 if the row is not valid. It
  /// resizes `picks`.
  template <class Self>
  void RandCategorical(CuArray<int32>* picks, const Dense<internal::CuFamily, Self>& weights) {
    picks->Resize(RowsOf(SpanOf(weights)), kUndefined);
    Categorical(SpanOf(*picks), SpanOf(weights));
  }
  template <class Self>
  void RandCategorical(std::vector<int32>* picks,
                       const Dense<internal::HostFamily, Self>& weights) {
    picks->resize(RowsOf(SpanOf(weights)));
    Categorical(internal::HostSpan(picks->data(), RowsOf(SpanOf(weights))), SpanOf(weights));
  }
  /// Each row deals n trials among its columns, or is all NaN if it is not valid. n is a number, or
  /// a vector with one for each row. `counts` may be `weights`.
  template <class Family, class Self>
  void RandMultinomial(Dense<Family, Self>* counts, const Parameter& n,
                       const Dense<Family, Self>& weights) {
    Multinomial(SpanOf(*counts), n, SpanOf(weights));
  }

  /// Each row becomes 0 to its length - 1, in a random order. In float it has 2^24 columns at most.
  template <class Family, class Self>
  void RandPermutation(Dense<Family, Self>* target) {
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

  void Binomial(const Span& target, const Parameter& n, const Parameter& p);
  void Poisson(const Span& target, const Parameter& mean);
  void Integer(const Span& target, const Parameter& low, const Parameter& high);
  void Exponential(const Span& target, const Parameter& mean);
  void Gamma(const Span& target, const Parameter& shape, const Parameter& scale);
  void Beta(const Span& target, const Parameter& alpha, const Parameter& beta);
  void LogNormal(const Span& target, const Parameter& mu, const Parameter& sigma);
  void TruncatedNormal(const Span& target, const Parameter& mean, const Parameter& stddev,
                       const Parameter& low, const Parameter& high);
  void DropoutMask(const Span& target, const Parameter& p);
  void Categorical(const internal::Span<int32>& picks, const Span& weights);
  void Multinomial(const Span& counts, const Parameter& n, const Span& weights);
  void Permutation(const Span& target);
  static int32 RowsOf(const Span& span) { return span.Empty() ? 0 : span.rows; }

  bool has_own_ = false;
  mutable std::unique_ptr<internal::Generator> own_;  // Made again if used after a move.
};

}  // namespace kaldi
