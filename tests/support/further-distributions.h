// The distributions beyond those of every-distribution.h, as calls in a user's code, with
// parameters that mix their methods.
#pragma once

#include <algorithm>
#include <array>

#include "cudamatrix/cu-rand-kernel.h"
#include "cudamatrix/distributions.h"
#include "tests/support/support.h"

namespace kaldi::test {

using internal::DistributionId;

/// X(the name after Rand, the name in the table, a formula in x, y and z, the parameters...)
#define CUMATRIX_FURTHER_REALS(X)                                                            \
  X(Laplace, "laplace", "laplace(scale=y, loc=x)", x, y)                                     \
  X(Logistic, "logistic", "logistic(scale=y, loc=x)", x, y)                                  \
  X(Gumbel, "gumbel", "gumbel(scale=y, loc=x)", x, y)                                        \
  X(Cauchy, "cauchy", "cauchy(scale=y, loc=x)", x, y)                                        \
  X(Weibull, "weibull", "weibull(a=x)", x)                                                   \
  X(Pareto, "pareto", "pareto(a=x)", x)                                                      \
  X(PowerLaw, "power-law", "power_law(a=x)", x)                                              \
  X(Rayleigh, "rayleigh", "rayleigh(scale=x)", x)                                            \
  X(Triangular, "triangular", "triangular(right=z, left=x, mode=y)", x, y, z)                \
  X(ChiSquare, "chisquare", "chisquare(df=x)", x)                                            \
  X(NoncentralChiSquare, "noncentral-chisquare", "noncentral_chisquare(nonc=y, df=x)", x, y) \
  X(StudentT, "standard-t", "standard_t(df=x)", x)                                           \
  X(F, "f", "f(dfden=y, dfnum=x)", x, y)                                                     \
  X(NoncentralF, "noncentral-f", "noncentral_f(nonc=z, dfnum=x, dfden=y)", x, y, z)          \
  X(Wald, "wald", "wald(scale=y, mean=x)", x, y)                                             \
  X(VonMises, "vonmises", "vonmises(kappa=y, mu=x)", x, y)
#define CUMATRIX_FURTHER_COUNTS(X)                                                           \
  X(Geometric, "geometric", "geometric(p=x)", x)                                             \
  X(NegativeBinomial, "negative-binomial", "negative_binomial(p=y, n=x)", x, y)              \
  X(Hypergeometric, "hypergeometric", "hypergeometric(nsample=z, ngood=x, nbad=y)", x, y, z) \
  X(Zipf, "zipf", "zipf(a=x)", x)                                                            \
  X(LogSeries, "logseries", "logseries(p=x)", x)
#define CUMATRIX_FURTHER(X) CUMATRIX_FURTHER_REALS(X) CUMATRIX_FURTHER_COUNTS(X)

struct FurtherDistribution {
  DistributionId distribution;
  const char *name, *formula;
};

#define CUMATRIX_DESCRIBE(Name, name, formula, ...) {DistributionId::k##Name, name, formula},
constexpr FurtherDistribution kFurtherDistributions[] = {CUMATRIX_FURTHER(CUMATRIX_DESCRIBE)};
#undef CUMATRIX_DESCRIBE

template <class Real, class Generator>
CUMATRIX_HOST_DEVICE Real SampleFurther(DistributionId distribution, Generator* generator, Real x,
                                        Real y, Real z) {
#define CUMATRIX_REAL(Name, name, formula, ...) \
  if (distribution == DistributionId::k##Name) return sample::Name<Real>(generator, __VA_ARGS__);
#define CUMATRIX_COUNT(Name, name, formula, ...) \
  if (distribution == DistributionId::k##Name)   \
    return static_cast<Real>(sample::Name(generator, __VA_ARGS__));
  CUMATRIX_FURTHER_REALS(CUMATRIX_REAL)
  CUMATRIX_FURTHER_COUNTS(CUMATRIX_COUNT)
#undef CUMATRIX_REAL
#undef CUMATRIX_COUNT
  return 0;
}

/// The words that the manual gives to an element of the first Philox fill of a seed.
class WordsOfElement {
 public:
  CUMATRIX_HOST_DEVICE WordsOfElement(DistributionId distribution, uint64 seed, uint64 index,
                                      int words_each)
      : key_(seed), sequence_(0), next_(index * words_each) {
    if (distribution < DistributionId::kSurvivors) return;
    key_ = internal::StreamKey(seed, 0);
    sequence_ = index;
    next_ = 0;
  }

  CUMATRIX_HOST_DEVICE static constexpr uint32 min() { return 0; }
  CUMATRIX_HOST_DEVICE static constexpr uint32 max() { return ~0U; }
  CUMATRIX_SELDOM_CALLED uint32 operator()() {
    const uint64 word = next_++;
    return internal::Philox(key_, sequence_, word / 4).at[word % 4];
  }

 private:
  uint64 key_, sequence_, next_;
};

/// A user's geometric always takes two words, as a fill of doubles does.
template <class Real>
bool SamplesAsItFills(DistributionId distribution) {
  return distribution != DistributionId::kGeometric || sizeof(Real) == 8;
}

/// Three parameters for each element, made by exact operations so that every machine has the same.
template <class Real>
struct FurtherInputs {
  std::vector<Real> x, y, z;

  FurtherInputs(DistributionId distribution, int32 count) {
    for (int32 i = 0; i < count; ++i) {
      const std::array<Real, 3> all = ParametersOf(distribution, i);
      x.push_back(all[0]);
      y.push_back(all[1]);
      z.push_back(all[2]);
    }
  }

  static std::array<Real, 3> ParametersOf(DistributionId distribution, uint64 i) {
    RandStream stream(1, 0, i);
    const auto spread = [&](int least, uint32 octaves) {
      const Real fraction = sample::Uniform<Real>(&stream);
      return std::ldexp(fraction, least + static_cast<int>(stream() % octaves));
    };
    std::array<Real, 3> sizes{spread(-3, 14), spread(-3, 14), spread(-3, 14)};
    const Real chance = spread(-9, 10);
    if (distribution == DistributionId::kTriangular) std::sort(sizes.begin(), sizes.end());
    if (distribution == DistributionId::kGeometric) sizes[0] = chance;
    if (distribution == DistributionId::kLogSeries)
      sizes[0] = std::min(1 - chance, Real{1} - Real{0x1p-24});
    if (distribution == DistributionId::kNegativeBinomial) sizes[1] = chance;
    if (distribution == DistributionId::kZipf)
      sizes[0] = std::max(1 + 4 * chance, Real{1} + Real{0x1p-20});
    if (distribution != DistributionId::kHypergeometric) return sizes;
    const Real good = std::floor(spread(2, 16)), bad = std::floor(spread(2, 16));
    return {good, bad, std::floor(spread(0, 1) * (good + bad))};
  }
};

/// By CuRand's own member.
template <class Real>
void FillFurther(DistributionId distribution, CuRand<Real>& rand, CuMatrixBase<Real>* target,
                 const RandParameter<Real>& x, const RandParameter<Real>& y,
                 const RandParameter<Real>& z) {
#define CUMATRIX_MEMBER(Name, name, formula, ...) \
  if (distribution == DistributionId::k##Name) rand.Rand##Name(target, __VA_ARGS__);
  CUMATRIX_FURTHER(CUMATRIX_MEMBER)
#undef CUMATRIX_MEMBER
}

/// Those inputs on the selected device, in rows of `cols`.
template <class Real>
struct PlacedInputs {
  CuMatrix<Real> x, y, z;

  PlacedInputs(const FurtherInputs<Real>& inputs, int32 cols)
      : x(AsMatrix(inputs.x, cols)), y(AsMatrix(inputs.y, cols)), z(AsMatrix(inputs.z, cols)) {}

  std::vector<Real> Filled(DistributionId distribution, CuRand<Real>& rand) const {
    CuMatrix<Real> target(x.NumRows(), x.NumCols());
    FillFurther<Real>(distribution, rand, &target, x, y, z);
    return ValuesOf(target);
  }
};

}  // namespace kaldi::test
