// The one list of the distributions that give a value for each element. The catalogs, CuRand, the
// table of distributions and formulas all expand it. A line has
//   the name, which follows Rand in CuRand's member;
//   the type for a Real, that Real, and the number of its parameters;
//   the name in the table, and what holds of every draw;
//   the call in a formula, or "" if expr/text/draw-builtins.cc writes it out;
//   each parameter's default.
#pragma once

#include "base/kaldi-types.h"

/// Functors for Draw that take a word for each float, and two for each double.
#define CUMATRIX_TRANSFORM_DISTRIBUTIONS(X, Real)                                                 \
  X(Exponential, op::DrawExponential<Real>, Real, 1, "exponential", kReals, "exponential(scale)", \
    1)                                                                                            \
  X(LogNormal, op::DrawLogNormal<Real>, Real, 2, "log-normal", kReals, "lognormal(mean, sigma)",  \
    0, 1)                                                                                         \
  X(Laplace, op::DrawLaplace<Real>, Real, 2, "laplace", kReals, "laplace(loc, scale)", 0, 1)      \
  X(Logistic, op::DrawLogistic<Real>, Real, 2, "logistic", kReals, "logistic(loc, scale)", 0, 1)  \
  X(Gumbel, op::DrawGumbel<Real>, Real, 2, "gumbel", kReals, "gumbel(loc, scale)", 0, 1)          \
  X(Cauchy, op::DrawCauchy<Real>, Real, 2, "cauchy", kReals, "cauchy(loc, scale)", 0, 1)          \
  X(Weibull, op::DrawWeibull<Real>, Real, 1, "weibull", kReals, "weibull(a)", kRequired)          \
  X(Pareto, op::DrawPareto<Real>, Real, 1, "pareto", kReals, "pareto(a)", kRequired)              \
  X(PowerLaw, op::DrawPowerLaw<Real>, Real, 1, "power-law", kReals, "power_law(a)", kRequired)    \
  X(Rayleigh, op::DrawRayleigh<Real>, Real, 1, "rayleigh", kReals, "rayleigh(scale)", 1)          \
  X(Triangular, op::DrawTriangular<Real>, Real, 3, "triangular", kUpToBounds,                     \
    "triangular(left, mode, right)", kRequired, kRequired, kRequired)                             \
  X(Geometric, op::DrawGeometric<Real>, Real, 1, "geometric", kWholeNumbers, "geometric(p)",      \
    kRequired)

/// Those that take one word in either precision.
#define CUMATRIX_WORD_DISTRIBUTIONS(X, Real) \
  X(DropoutMask, op::DrawDropoutMask<Real>, Real, 1, "dropout", kReals, "", 0.5)

// Samplers for Sample, in a group for each catalog.
#define CUMATRIX_BASIC_SAMPLED_DISTRIBUTIONS(X, Real)                                         \
  X(Binomial, BinomialSampler<Real>, Real, 2, "binomial", kWholeNumbers, "", kRequired, 0.5)  \
  X(Poisson, PoissonSampler<Real>, Real, 1, "poisson", kWholeNumbers, "poisson(lam)", 1)      \
  X(Integer, IntegerSampler, Real, 2, "integer", kWholeNumbers, "", 0, kRequired)             \
  X(Gamma, GammaSampler<Real>, Real, 2, "gamma", kReals, "gamma(shape, scale)", kRequired, 1) \
  X(Beta, BetaSampler<Real>, Real, 2, "beta", kReals, "beta(a, b)", kRequired, kRequired)     \
  X(TruncatedNormal, TruncatedNormalSampler, Real, 4, "truncated-normal", kUpToBounds,        \
    "truncated_normal(loc, scale, low, high)", 0, 1, -HUGE_VAL, HUGE_VAL)

#define CUMATRIX_FURTHER_SAMPLED_DISTRIBUTIONS(X, Real)                                          \
  X(ChiSquare, ChiSquareSampler<Real>, Real, 1, "chisquare", kReals, "chisquare(df)", kRequired) \
  X(NoncentralChiSquare, NoncentralChiSquareSampler<Real>, Real, 2, "noncentral-chisquare",      \
    kReals, "noncentral_chisquare(df, nonc)", kRequired, kRequired)                              \
  X(StudentT, StudentTSampler<Real>, Real, 1, "standard-t", kReals, "standard_t(df)", kRequired) \
  X(F, FSampler<Real>, Real, 2, "f", kReals, "f(dfnum, dfden)", kRequired, kRequired)            \
  X(NoncentralF, NoncentralFSampler<Real>, Real, 3, "noncentral-f", kReals,                      \
    "noncentral_f(dfnum, dfden, nonc)", kRequired, kRequired, kRequired)                         \
  X(Wald, WaldSampler<Real>, Real, 2, "wald", kReals, "wald(mean, scale)", kRequired, kRequired) \
  X(VonMises, VonMisesSampler<Real>, Real, 2, "vonmises", kReals, "vonmises(mu, kappa)",         \
    kRequired, kRequired)                                                                        \
  X(NegativeBinomial, NegativeBinomialSampler, Real, 2, "negative-binomial", kWholeNumbers,      \
    "negative_binomial(n, p)", kRequired, kRequired)                                             \
  X(Hypergeometric, HypergeometricSampler, Real, 3, "hypergeometric", kWholeNumbers,             \
    "hypergeometric(ngood, nbad, nsample)", kRequired, kRequired, kRequired)                     \
  X(Zipf, ZipfSampler, Real, 1, "zipf", kWholeNumbers, "zipf(a)", kRequired)                     \
  X(LogSeries, LogSeriesSampler, Real, 1, "logseries", kWholeNumbers, "logseries(p)", kRequired)

#define CUMATRIX_DRAWN_DISTRIBUTIONS(X, Real) \
  CUMATRIX_TRANSFORM_DISTRIBUTIONS(X, Real) CUMATRIX_WORD_DISTRIBUTIONS(X, Real)
#define CUMATRIX_SAMPLED_DISTRIBUTIONS(X, Real) \
  CUMATRIX_BASIC_SAMPLED_DISTRIBUTIONS(X, Real) CUMATRIX_FURTHER_SAMPLED_DISTRIBUTIONS(X, Real)
#define CUMATRIX_LISTED_DISTRIBUTIONS(X, Real) \
  CUMATRIX_DRAWN_DISTRIBUTIONS(X, Real) CUMATRIX_SAMPLED_DISTRIBUTIONS(X, Real)

// The operands for so many parameters.
#define CUMATRIX_PARAMETERS_1(Real) InOrScalar<Real>
#define CUMATRIX_PARAMETERS_2(Real) CUMATRIX_PARAMETERS_1(Real), InOrScalar<Real>
#define CUMATRIX_PARAMETERS_3(Real) CUMATRIX_PARAMETERS_2(Real), InOrScalar<Real>
#define CUMATRIX_PARAMETERS_4(Real) CUMATRIX_PARAMETERS_3(Real), InOrScalar<Real>

// Code that only the distributions of whole numbers get.
#define CUMATRIX_FOR_COUNTS(range, ...) CUMATRIX_FOR_COUNTS_##range(__VA_ARGS__)
#define CUMATRIX_FOR_COUNTS_kWholeNumbers(...) __VA_ARGS__
#define CUMATRIX_FOR_COUNTS_kReals(...)
#define CUMATRIX_FOR_COUNTS_kUpToBounds(...)

namespace kaldi::internal {

/// Those of the list, and the draws that need code of their own.
enum class DistributionId : uint8 {
#define CUMATRIX_ENUMERATE(Name, ...) k##Name,
  // These take a fixed number of the engine's words for each element.
  kUniform,
  kNormal,
  CUMATRIX_TRANSFORM_DISTRIBUTIONS(CUMATRIX_ENUMERATE, )  //
  kBernoulli,
  CUMATRIX_WORD_DISTRIBUTIONS(CUMATRIX_ENUMERATE, )
  // These give each element a RandStream.
  kSurvivors,  ///< A binomial whose p is a number above 1/2, from 1 - p.
  CUMATRIX_SAMPLED_DISTRIBUTIONS(CUMATRIX_ENUMERATE, )
  // These work on whole rows.
  kCategorical,
  kMultinomial,
  kPermutation,
  kDirichlet,
  kChoice,  ///< Without replacement, as is the next.
  kWeightedChoice,
  kShuffledRows,
  kShuffledElements,
  kMultivariateNormal  ///< It takes the words of a fill of normals.
#undef CUMATRIX_ENUMERATE
};

constexpr int kMostDistributionParameters = 4;

constexpr bool TakesEngineWords(DistributionId distribution) {
  return distribution < DistributionId::kSurvivors ||
         distribution == DistributionId::kMultivariateNormal;
}
/// Of a distribution that takes the engine's words.
constexpr int WordsPerElement(DistributionId distribution, bool is_double) {
  return is_double && (distribution < DistributionId::kBernoulli ||
                       distribution == DistributionId::kMultivariateNormal)
             ? 2
             : 1;
}
constexpr bool WorksOnRows(DistributionId distribution) {
  return distribution >= DistributionId::kCategorical;
}

}  // namespace kaldi::internal
