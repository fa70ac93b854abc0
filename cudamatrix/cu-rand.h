#pragma once

#include <iosfwd>
#include <memory>

#include "cudamatrix/cu-dense-matrix.h"
#include "matrix/random/rand-options.h"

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

  /// Saves and restores the generator, across processes, devices and precisions.
  void Write(std::ostream& os, bool binary) const;
  void Read(std::istream& is, bool binary);

  /// The memory that the generator holds.
  size_t StateBytes() const;

 private:
  internal::Generator& Source(bool about_to_seed = false) const;
  void Uniform(const Span& target);
  void Uniform(const Span& target, Real low, Real high);
  void Gaussian(const Span& target);
  void AddNoise(const Span& target, Real stddev);
  void Binarize(const Span& probs, const Span& states);
  void SampleLayer(const Span& input, const Span& bias, const Span& states, const Span* probs);

  bool has_own_ = false;
  mutable std::unique_ptr<internal::Generator> own_;  // Made again if used after a move.
};

}  // namespace kaldi
