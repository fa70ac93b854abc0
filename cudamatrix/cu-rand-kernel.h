// Random numbers for your own kernels and host loops. It needs C++17 and no library.
//
//   RandStream rng(seed, step, cell);
//   const double births = sample::Binomial(&rng, adults, 0.02);
//
// A generator is a RandStream, one of cuRAND's states, or a 32-bit engine such as std::mt19937.
// The same words give the same values on any device, unless fast math is on. Parameters that are
// not valid give NaN.
#pragma once

#include "kernels/random/permutation.h"
#include "kernels/random/samplers.h"
#include "kernels/random/weights.h"

namespace kaldi::internal {

/// Keeps a parameter out of template deduction, so that 2 and 0.5 can be passed for floats.
template <class Real>
using Given = std::enable_if_t<std::is_floating_point_v<Real>, Real>;

template <class Sampler, class Real, class Generator, class... Reals>
CUMATRIX_HOST_DEVICE Real DrawIfValid(Generator* generator, Reals... parameters) {
  const Arguments<Sampler, Real> arguments{{portable::Unfused(parameters)...}};
  if (!arguments.AreValid()) return portable::kNan<Real>;
  return portable::Unfused(static_cast<Real>(DrawFrom(arguments.ToSampler(), generator)));
}

template <class Functor, class Real, class Generator, class... Reals>
CUMATRIX_HOST_DEVICE Real DrawThrough(Generator* generator, Reals... parameters) {
  using Variate = typename Functor::Variate;
  constexpr int kWords = Variate::kWords * (std::is_same_v<Variate, NormalVariate<Real>> ? 2 : 1);
  Real value = 0;
  Functor{}(Variate::Convert(NextWords<kWords>(generator).at), value,
            portable::Unfused(parameters)...);
  return portable::Unfused(value);
}

}  // namespace kaldi::internal

namespace kaldi::sample {

// Real values. Each is a float, unless it is asked for as in Uniform<double>(&rng).

/// Strictly between 0 and 1.
template <class Real = float, class Generator>
CUMATRIX_HOST_DEVICE Real Uniform(Generator* generator) {
  return internal::DrawThrough<internal::op::DrawUniform<Real>, Real>(generator);
}

/// With mean 0 and variance 1.
template <class Real = float, class Generator>
CUMATRIX_HOST_DEVICE Real Normal(Generator* generator) {
  return internal::DrawThrough<internal::op::DrawNormal<Real>, Real>(generator);
}

template <class Real = float, class Generator>
CUMATRIX_HOST_DEVICE Real Exponential(Generator* generator, internal::Given<Real> mean = 1) {
  return internal::DrawThrough<internal::op::DrawExponential<Real>, Real>(generator, mean);
}

/// exp(mu + sigma * a standard normal)
template <class Real = float, class Generator>
CUMATRIX_HOST_DEVICE Real LogNormal(Generator* generator, internal::Given<Real> mu = 0,
                                    internal::Given<Real> sigma = 1) {
  return internal::DrawThrough<internal::op::DrawLogNormal<Real>, Real>(generator, mu, sigma);
}

/// 0 with chance p, else 1 / (1 - p).
template <class Real = float, class Generator>
CUMATRIX_HOST_DEVICE Real DropoutMask(Generator* generator, internal::Given<Real> p) {
  return internal::DrawThrough<internal::op::DrawDropoutMask<Real>, Real>(generator, p);
}

/// Its mean is shape * scale.
template <class Real = float, class Generator>
CUMATRIX_HOST_DEVICE Real Gamma(Generator* generator, internal::Given<Real> shape,
                                internal::Given<Real> scale = 1) {
  return internal::DrawIfValid<internal::GammaSampler<Real>, Real>(generator, shape, scale);
}

template <class Real = float, class Generator>
CUMATRIX_HOST_DEVICE Real Beta(Generator* generator, internal::Given<Real> alpha,
                               internal::Given<Real> beta) {
  return internal::DrawIfValid<internal::BetaSampler<Real>, Real>(generator, alpha, beta);
}

/// A normal, given that it lies from `low` to `high`. Either may be infinite.
template <class Real = float, class Generator>
CUMATRIX_HOST_DEVICE Real TruncatedNormal(Generator* generator, internal::Given<Real> mean,
                                          internal::Given<Real> stddev, internal::Given<Real> low,
                                          internal::Given<Real> high) {
  return internal::DrawIfValid<internal::TruncatedNormalSampler, Real>(generator, mean, stddev, low,
                                                                       high);
}

/// Its density falls as exp(-|y - loc| / scale).
template <class Real = float, class Generator>
CUMATRIX_HOST_DEVICE Real Laplace(Generator* generator, internal::Given<Real> loc = 0,
                                  internal::Given<Real> scale = 1) {
  return internal::DrawThrough<internal::op::DrawLaplace<Real>, Real>(generator, loc, scale);
}

/// loc + scale * ln(u / (1 - u))
template <class Real = float, class Generator>
CUMATRIX_HOST_DEVICE Real Logistic(Generator* generator, internal::Given<Real> loc = 0,
                                   internal::Given<Real> scale = 1) {
  return internal::DrawThrough<internal::op::DrawLogistic<Real>, Real>(generator, loc, scale);
}

/// loc - scale * ln(an exponential)
template <class Real = float, class Generator>
CUMATRIX_HOST_DEVICE Real Gumbel(Generator* generator, internal::Given<Real> loc = 0,
                                 internal::Given<Real> scale = 1) {
  return internal::DrawThrough<internal::op::DrawGumbel<Real>, Real>(generator, loc, scale);
}

/// Its quartiles are loc - scale and loc + scale.
template <class Real = float, class Generator>
CUMATRIX_HOST_DEVICE Real Cauchy(Generator* generator, internal::Given<Real> loc = 0,
                                 internal::Given<Real> scale = 1) {
  return internal::DrawThrough<internal::op::DrawCauchy<Real>, Real>(generator, loc, scale);
}

/// An exponential to the power 1 / a, or 0 if a is 0.
template <class Real = float, class Generator>
CUMATRIX_HOST_DEVICE Real Weibull(Generator* generator, internal::Given<Real> a) {
  return internal::DrawThrough<internal::op::DrawWeibull<Real>, Real>(generator, a);
}

/// It starts at 0, and is above y with the chance (1 + y)^-a.
template <class Real = float, class Generator>
CUMATRIX_HOST_DEVICE Real Pareto(Generator* generator, internal::Given<Real> a) {
  return internal::DrawThrough<internal::op::DrawPareto<Real>, Real>(generator, a);
}

/// From 0 to 1, and below y with the chance y^a.
template <class Real = float, class Generator>
CUMATRIX_HOST_DEVICE Real PowerLaw(Generator* generator, internal::Given<Real> a) {
  return internal::DrawThrough<internal::op::DrawPowerLaw<Real>, Real>(generator, a);
}

/// The length of two normals whose standard deviation is `scale`.
template <class Real = float, class Generator>
CUMATRIX_HOST_DEVICE Real Rayleigh(Generator* generator, internal::Given<Real> scale = 1) {
  return internal::DrawThrough<internal::op::DrawRayleigh<Real>, Real>(generator, scale);
}

/// From `left` to `right`, with its peak at `mode`.
template <class Real = float, class Generator>
CUMATRIX_HOST_DEVICE Real Triangular(Generator* generator, internal::Given<Real> left,
                                     internal::Given<Real> mode, internal::Given<Real> right) {
  return internal::DrawThrough<internal::op::DrawTriangular<Real>, Real>(generator, left, mode,
                                                                         right);
}

/// A gamma of the shape df / 2 and the scale 2.
template <class Real = float, class Generator>
CUMATRIX_HOST_DEVICE Real ChiSquare(Generator* generator, internal::Given<Real> df) {
  return internal::DrawIfValid<internal::ChiSquareSampler<Real>, Real>(generator, df);
}

/// Its mean is df + nonc.
template <class Real = float, class Generator>
CUMATRIX_HOST_DEVICE Real NoncentralChiSquare(Generator* generator, internal::Given<Real> df,
                                              internal::Given<Real> nonc) {
  return internal::DrawIfValid<internal::NoncentralChiSquareSampler<Real>, Real>(generator, df,
                                                                                 nonc);
}

template <class Real = float, class Generator>
CUMATRIX_HOST_DEVICE Real StudentT(Generator* generator, internal::Given<Real> df) {
  return internal::DrawIfValid<internal::StudentTSampler<Real>, Real>(generator, df);
}

/// The ratio of two chi-squares, each over its degrees.
template <class Real = float, class Generator>
CUMATRIX_HOST_DEVICE Real F(Generator* generator, internal::Given<Real> dfnum,
                            internal::Given<Real> dfden) {
  return internal::DrawIfValid<internal::FSampler<Real>, Real>(generator, dfnum, dfden);
}

template <class Real = float, class Generator>
CUMATRIX_HOST_DEVICE Real NoncentralF(Generator* generator, internal::Given<Real> dfnum,
                                      internal::Given<Real> dfden, internal::Given<Real> nonc) {
  return internal::DrawIfValid<internal::NoncentralFSampler<Real>, Real>(generator, dfnum, dfden,
                                                                         nonc);
}

/// The inverse Gaussian, whose variance is mean^3 / scale.
template <class Real = float, class Generator>
CUMATRIX_HOST_DEVICE Real Wald(Generator* generator, internal::Given<Real> mean,
                               internal::Given<Real> scale) {
  return internal::DrawIfValid<internal::WaldSampler<Real>, Real>(generator, mean, scale);
}

/// An angle from -pi to pi, whose density follows exp(kappa cos(y - mu)).
template <class Real = float, class Generator>
CUMATRIX_HOST_DEVICE Real VonMises(Generator* generator, internal::Given<Real> mu,
                                   internal::Given<Real> kappa) {
  return internal::DrawIfValid<internal::VonMisesSampler<Real>, Real>(generator, mu, kappa);
}

// Counts. A double holds each up to 2^53 exactly, and holds NaN too.

/// The successes in n trials of chance p, for whole n up to 2^53.
template <class Generator>
CUMATRIX_HOST_DEVICE double Binomial(Generator* generator, double n, double p) {
  return internal::DrawIfValid<internal::BinomialSampler<double>, double>(generator, n, p);
}

/// For a mean up to 9e15.
template <class Generator>
CUMATRIX_HOST_DEVICE double Poisson(Generator* generator, double mean) {
  return internal::DrawIfValid<internal::PoissonSampler<double>, double>(generator, mean);
}

/// The trials up to and including the first success.
template <class Generator>
CUMATRIX_HOST_DEVICE double Geometric(Generator* generator, double p) {
  return internal::DrawThrough<internal::op::DrawGeometric<double>, double>(generator, p);
}

/// The failures before n successes. n need not be whole.
template <class Generator>
CUMATRIX_HOST_DEVICE double NegativeBinomial(Generator* generator, double n, double p) {
  return internal::DrawIfValid<internal::NegativeBinomialSampler, double>(generator, n, p);
}

/// The good items among `nsample` that are taken without replacement.
template <class Generator>
CUMATRIX_HOST_DEVICE double Hypergeometric(Generator* generator, double ngood, double nbad,
                                           double nsample) {
  return internal::DrawIfValid<internal::HypergeometricSampler, double>(generator, ngood, nbad,
                                                                        nsample);
}

/// From 1 on, with chances in proportion to k^-a.
template <class Generator>
CUMATRIX_HOST_DEVICE double Zipf(Generator* generator, double a) {
  return internal::DrawIfValid<internal::ZipfSampler, double>(generator, a);
}

/// From 1 on, with chances in proportion to p^k / k.
template <class Generator>
CUMATRIX_HOST_DEVICE double LogSeries(Generator* generator, double p) {
  return internal::DrawIfValid<internal::LogSeriesSampler, double>(generator, p);
}

/// Deals n trials among `length` columns in proportion to their weights.
template <class Real, class Generator>
CUMATRIX_HOST_DEVICE void Multinomial(Generator* generator, double n, const Real* weights,
                                      int32 length, Real* counts) {
  const bool fits = internal::IsIn<Real>(internal::Domain::kCount, n);
  internal::DealTrials(generator, fits ? static_cast<Real>(n) : -1, weights, length, counts);
}

// Choices, which have no NaN.

/// True with chance p. NaN gives false.
template <class Generator>
CUMATRIX_HOST_DEVICE bool Bernoulli(Generator* generator, double p) {
  return internal::IsBernoulliHit(internal::NextWord(generator), p);
}

/// From `low` to `high`, both included. If high < low, it gives low.
template <class Generator>
CUMATRIX_HOST_DEVICE int64 Integer(Generator* generator, int64 low, int64 high) {
  return high < low ? low : internal::DrawFrom(internal::IntegerSampler(low, high), generator);
}

/// An index, in proportion to its weight. It is -1 if a weight is negative or not finite, or if
/// none is above 0.
template <class Real, class Generator>
CUMATRIX_HOST_DEVICE int32 Categorical(Generator* generator, const Real* weights, int32 length) {
  if (length <= 0) return -1;
  return internal::PickColumn<Real>(internal::WeightArray<Real>{weights, length},
                                    internal::NextLongWord(generator));
}

/// Threads whose generators are equal get the same permutation.
template <class Generator>
CUMATRIX_HOST_DEVICE RandOrder Permutation(Generator* generator, int32 size) {
  return {internal::NextLongWord(generator), size};
}

}  // namespace kaldi::sample
