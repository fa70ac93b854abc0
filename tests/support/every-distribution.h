// Each rejection sampler as a fill and as a call in a user's code, with parameters that mix its
// methods.
#pragma once

#include <array>

#include "cudamatrix/cu-rand-kernel.h"
#include "tests/support/support.h"

namespace kaldi::test {

enum class DistributionName { kBinomial, kPoisson, kInteger, kGamma, kBeta, kTruncatedNormal };
constexpr DistributionName kDistributionNames[] = {
    DistributionName::kBinomial, DistributionName::kPoisson, DistributionName::kInteger,
    DistributionName::kGamma,    DistributionName::kBeta,    DistributionName::kTruncatedNormal};

/// Two parameters for element i, made by exact operations so that every machine has the same.
template <class Real>
std::array<Real, 2> MixedParameters(DistributionName distribution, uint64 i) {
  RandStream stream(0, 0, i);
  const auto spread = [&](int least, uint32 octaves) {
    const Real fraction = sample::Uniform<Real>(&stream);
    return std::ldexp(fraction, least + static_cast<int>(stream() % octaves));
  };
  const Real count = std::floor(spread(0, std::numeric_limits<Real>::digits)),
             size = spread(-3, 16);
  switch (distribution) {
    case DistributionName::kBinomial:
      return {count, i % 2 == 0 ? spread(-20, 21) : spread(0, 1)};
    case DistributionName::kPoisson:
      return {size, 0};
    case DistributionName::kInteger:
      return {-count, std::floor(size)};
    case DistributionName::kTruncatedNormal: {
      const Real low = spread(3, 1) - 4;
      return {low, low + spread(-1, 5)};
    }
    default:
      return {size, spread(-3, 8)};
  }
}

template <class Real, class Generator>
CUMATRIX_HOST_DEVICE Real SampleOne(DistributionName distribution, Generator* generator, Real a,
                                    Real b) {
  switch (distribution) {
    case DistributionName::kBinomial:
      return static_cast<Real>(sample::Binomial(generator, a, b));
    case DistributionName::kPoisson:
      return static_cast<Real>(sample::Poisson(generator, a));
    case DistributionName::kInteger:
      return static_cast<Real>(
          sample::Integer(generator, static_cast<int64>(a), static_cast<int64>(b)));
    case DistributionName::kGamma:
      return sample::Gamma<Real>(generator, a, b);
    case DistributionName::kBeta:
      return sample::Beta<Real>(generator, a, b);
    default:
      return sample::TruncatedNormal<Real>(generator, 0.25, 1.5, a, b);
  }
}

/// The words that docs/random.md gives to an element of a fill.
class ElementWords {
 public:
  CUMATRIX_HOST_DEVICE ElementWords(DistributionName distribution, uint64 seed, uint64 stream,
                                    uint64 index, double a, double b)
      : own_(seed, stream, index),
        leading_word_(internal::Philox(internal::StreamKey(seed, stream), ~uint64{0}, index / 4)
                          .at[index % 4]),
        leads_((distribution == DistributionName::kPoisson && a < 20) ||
               (distribution == DistributionName::kBinomial && a * (b > 0.5 ? 1 - b : b) < 20)) {}

  CUMATRIX_HOST_DEVICE static constexpr uint32 min() { return 0; }
  CUMATRIX_HOST_DEVICE static constexpr uint32 max() { return ~0U; }
  CUMATRIX_HOST_DEVICE uint32 operator()() {
    const uint32 word = leads_ ? (own_(), leading_word_) : own_();
    leads_ = false;
    return word;
  }

 private:
  RandStream own_;
  uint32 leading_word_;
  bool leads_;
};

template <class Real>
CUMATRIX_HOST_DEVICE Real ElementOfFill(DistributionName distribution, uint64 seed, uint64 stream,
                                        uint64 index, Real a, Real b) {
  ElementWords words(distribution, seed, stream, index, a, b);
  return SampleOne(distribution, &words, a, b);
}

template <class Real>
void FillWith(DistributionName distribution, CuRand<Real>& rand, CuMatrixBase<Real>* y,
              const RandParameter<Real>& a, const RandParameter<Real>& b) {
  switch (distribution) {
    case DistributionName::kBinomial:
      return rand.RandBinomial(y, a, b);
    case DistributionName::kPoisson:
      return rand.RandPoisson(y, a);
    case DistributionName::kInteger:
      return rand.RandInteger(y, a, b);
    case DistributionName::kGamma:
      return rand.RandGamma(y, a, b);
    case DistributionName::kBeta:
      return rand.RandBeta(y, a, b);
    default:
      return rand.RandTruncatedNormal(y, 0.25, 1.5, a, b);
  }
}

/// How many of `count` quick attempts accept something that the full attempt does not.
template <class Real>
CUMATRIX_HOST_DEVICE int CountWrongShortcuts(uint64 index, int count) {
  RandStream rng(14, 0, index);
  const auto spread = [&](Real least, Real most) {
    return portable::Exp(least + (most - least) * sample::Uniform<Real>(&rng));
  };
  int wrong = 0;
  const auto check = [&](const auto& distribution) {
    const auto words = internal::NextWords<std::decay_t<decltype(distribution)>::kWords>(&rng);
    const auto quick = distribution.TryQuickly(words.at), full = distribution.Try(words.at);
    wrong += quick.accepted && !(full.accepted && full.value == quick.value) ? 1 : 0;
  };
  for (int i = 0; i < count; ++i) {
    const Real mean = 21 * sample::Uniform<Real>(&rng),
               n = std::ceil(mean * spread(0, i % 2 == 0 ? 2 : 13));
    check(internal::BinomialSampler<Real>(n, mean / n));
    check(internal::PoissonSampler<Real>(mean));
    check(internal::GammaSampler<Real>{spread(-3, i % 2 == 0 ? 9 : 80), 1});
  }
  return wrong;
}

template <class Real>
struct MixedInputs {
  std::vector<Real> a, b;

  MixedInputs(DistributionName distribution, int32 count) {
    for (int32 i = 0; i < count; ++i) {
      const std::array<Real, 2> both = MixedParameters<Real>(distribution, i);
      a.push_back(both[0]);
      b.push_back(both[1]);
    }
  }
};

}  // namespace kaldi::test
