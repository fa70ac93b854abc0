/// Include `cudamatrix/cu-rand-kernel.h`. It gives host and device code a generator, and a sampler
/// for every distribution of single values. It needs C++17, but no library, set-up kernel or global
/// state, and any number of files may include it. Everything here can be called from host and
/// device code. [Your own kernels](docs/own-kernels.md) explains how to get the same bits on every
/// device.
///
/// ```cpp
/// #include "cudamatrix/cu-rand-kernel.h"
/// using namespace kaldi;
///
/// __global__ void Grow(uint64 seed, int step, int cells, float* alive) {
///   const int cell = blockIdx.x * blockDim.x + threadIdx.x;
///   if (cell >= cells) return;
///   RandStream rng(seed, step, cell);
///   const double survivors = sample::Binomial(&rng, alive[cell], 0.9);
///   alive[cell] = survivors + sample::Poisson(&rng, 0.1 * survivors);
/// }
/// ```
///
/// Each sampler takes a pointer to a generator, which is one of these:
///
/// - A `RandStream`.
/// - In device code, a `curandStateXORWOW` or a `curandStatePhilox4_32_10`. Include
///   `curand_kernel.h` yourself.
/// - In host code, `std::mt19937` or any other engine of 32 bits.
///
/// Parameters and their limits are those of the [CuRand members](docs/api/random.md) of the same
/// names.
///
/// For your own arithmetic, `portable::Exp(x)` and `portable::Log(x)` in `base/portable-math.h`
/// give the same bits on every device, which the standard functions do not.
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

/// # Continuous distributions
///
/// Each returns a float, unless you ask for a double as in `Gamma<double>(&rng, 2.5)`. A parameter
/// that is not valid gives NaN.

/// A uniform value, strictly between 0 and 1.
template <class Real = float, class Generator>
CUMATRIX_HOST_DEVICE Real Uniform(Generator* generator) {
  return internal::DrawThrough<internal::op::DrawUniform<Real>, Real>(generator);
}

/// A standard normal value.
template <class Real = float, class Generator>
CUMATRIX_HOST_DEVICE Real Normal(Generator* generator) {
  return internal::DrawThrough<internal::op::DrawNormal<Real>, Real>(generator);
}

/// An exponential value with that mean.
template <class Real = float, class Generator>
CUMATRIX_HOST_DEVICE Real Exponential(Generator* generator, internal::Given<Real> mean = 1) {
  return internal::DrawThrough<internal::op::DrawExponential<Real>, Real>(generator, mean);
}

/// A log-normal value, `exp(mu + sigma * normal)`.
template <class Real = float, class Generator>
CUMATRIX_HOST_DEVICE Real LogNormal(Generator* generator, internal::Given<Real> mu = 0,
                                    internal::Given<Real> sigma = 1) {
  return internal::DrawThrough<internal::op::DrawLogNormal<Real>, Real>(generator, mu, sigma);
}

/// 0 with probability `p`, and otherwise `1 / (1 - p)`.
template <class Real = float, class Generator>
CUMATRIX_HOST_DEVICE Real DropoutMask(Generator* generator, internal::Given<Real> p) {
  return internal::DrawThrough<internal::op::DrawDropoutMask<Real>, Real>(generator, p);
}

/// A gamma value, whose mean is `shape * scale`.
template <class Real = float, class Generator>
CUMATRIX_HOST_DEVICE Real Gamma(Generator* generator, internal::Given<Real> shape,
                                internal::Given<Real> scale = 1) {
  return internal::DrawIfValid<internal::GammaSampler<Real>, Real>(generator, shape, scale);
}

/// A beta value, from 0 to 1.
template <class Real = float, class Generator>
CUMATRIX_HOST_DEVICE Real Beta(Generator* generator, internal::Given<Real> alpha,
                               internal::Given<Real> beta) {
  return internal::DrawIfValid<internal::BetaSampler<Real>, Real>(generator, alpha, beta);
}

/// A normal value, conditioned to lie from `low` to `high`. Either bound may be infinite.
template <class Real = float, class Generator>
CUMATRIX_HOST_DEVICE Real TruncatedNormal(Generator* generator, internal::Given<Real> mean,
                                          internal::Given<Real> stddev, internal::Given<Real> low,
                                          internal::Given<Real> high) {
  return internal::DrawIfValid<internal::TruncatedNormalSampler, Real>(generator, mean, stddev, low,
                                                                       high);
}

/// A Laplace value, whose density falls as `exp(-|y - loc| / scale)`.
template <class Real = float, class Generator>
CUMATRIX_HOST_DEVICE Real Laplace(Generator* generator, internal::Given<Real> loc = 0,
                                  internal::Given<Real> scale = 1) {
  return internal::DrawThrough<internal::op::DrawLaplace<Real>, Real>(generator, loc, scale);
}

/// A logistic value, `loc + scale * log(u / (1 - u))` for a uniform u.
template <class Real = float, class Generator>
CUMATRIX_HOST_DEVICE Real Logistic(Generator* generator, internal::Given<Real> loc = 0,
                                   internal::Given<Real> scale = 1) {
  return internal::DrawThrough<internal::op::DrawLogistic<Real>, Real>(generator, loc, scale);
}

/// A Gumbel value, `loc - scale * log(exponential)`.
template <class Real = float, class Generator>
CUMATRIX_HOST_DEVICE Real Gumbel(Generator* generator, internal::Given<Real> loc = 0,
                                 internal::Given<Real> scale = 1) {
  return internal::DrawThrough<internal::op::DrawGumbel<Real>, Real>(generator, loc, scale);
}

/// A Cauchy value, whose quartiles are `loc - scale` and `loc + scale`.
template <class Real = float, class Generator>
CUMATRIX_HOST_DEVICE Real Cauchy(Generator* generator, internal::Given<Real> loc = 0,
                                 internal::Given<Real> scale = 1) {
  return internal::DrawThrough<internal::op::DrawCauchy<Real>, Real>(generator, loc, scale);
}

/// A Weibull value: an exponential to the power `1 / a`, or 0 if `a` is 0.
template <class Real = float, class Generator>
CUMATRIX_HOST_DEVICE Real Weibull(Generator* generator, internal::Given<Real> a) {
  return internal::DrawThrough<internal::op::DrawWeibull<Real>, Real>(generator, a);
}

/// A Pareto value, which starts at 0 and exceeds t with probability `(1 + t)^-a`.
template <class Real = float, class Generator>
CUMATRIX_HOST_DEVICE Real Pareto(Generator* generator, internal::Given<Real> a) {
  return internal::DrawThrough<internal::op::DrawPareto<Real>, Real>(generator, a);
}

/// A value from 0 to 1 that is below t with probability `t^a`.
template <class Real = float, class Generator>
CUMATRIX_HOST_DEVICE Real PowerLaw(Generator* generator, internal::Given<Real> a) {
  return internal::DrawThrough<internal::op::DrawPowerLaw<Real>, Real>(generator, a);
}

/// A Rayleigh value: the length of a pair of normals with standard deviation `scale`.
template <class Real = float, class Generator>
CUMATRIX_HOST_DEVICE Real Rayleigh(Generator* generator, internal::Given<Real> scale = 1) {
  return internal::DrawThrough<internal::op::DrawRayleigh<Real>, Real>(generator, scale);
}

/// A triangular value from `left` to `right`, with the peak at `mode`.
template <class Real = float, class Generator>
CUMATRIX_HOST_DEVICE Real Triangular(Generator* generator, internal::Given<Real> left,
                                     internal::Given<Real> mode, internal::Given<Real> right) {
  return internal::DrawThrough<internal::op::DrawTriangular<Real>, Real>(generator, left, mode,
                                                                         right);
}

/// A chi-square value with `df` degrees of freedom.
template <class Real = float, class Generator>
CUMATRIX_HOST_DEVICE Real ChiSquare(Generator* generator, internal::Given<Real> df) {
  return internal::DrawIfValid<internal::ChiSquareSampler<Real>, Real>(generator, df);
}

/// A noncentral chi-square value, whose mean is `df + nonc`.
template <class Real = float, class Generator>
CUMATRIX_HOST_DEVICE Real NoncentralChiSquare(Generator* generator, internal::Given<Real> df,
                                              internal::Given<Real> nonc) {
  return internal::DrawIfValid<internal::NoncentralChiSquareSampler<Real>, Real>(generator, df,
                                                                                 nonc);
}

/// A value of Student's t with `df` degrees of freedom.
template <class Real = float, class Generator>
CUMATRIX_HOST_DEVICE Real StudentT(Generator* generator, internal::Given<Real> df) {
  return internal::DrawIfValid<internal::StudentTSampler<Real>, Real>(generator, df);
}

/// An F value: the ratio of two chi-squares, each divided by its degrees of freedom.
template <class Real = float, class Generator>
CUMATRIX_HOST_DEVICE Real F(Generator* generator, internal::Given<Real> dfnum,
                            internal::Given<Real> dfden) {
  return internal::DrawIfValid<internal::FSampler<Real>, Real>(generator, dfnum, dfden);
}

/// The same with a noncentral numerator.
template <class Real = float, class Generator>
CUMATRIX_HOST_DEVICE Real NoncentralF(Generator* generator, internal::Given<Real> dfnum,
                                      internal::Given<Real> dfden, internal::Given<Real> nonc) {
  return internal::DrawIfValid<internal::NoncentralFSampler<Real>, Real>(generator, dfnum, dfden,
                                                                         nonc);
}

/// An inverse Gaussian value, whose variance is `mean^3 / scale`.
template <class Real = float, class Generator>
CUMATRIX_HOST_DEVICE Real Wald(Generator* generator, internal::Given<Real> mean,
                               internal::Given<Real> scale) {
  return internal::DrawIfValid<internal::WaldSampler<Real>, Real>(generator, mean, scale);
}

/// An angle from -pi to pi, whose density is proportional to `exp(kappa * cos(y - mu))`.
template <class Real = float, class Generator>
CUMATRIX_HOST_DEVICE Real VonMises(Generator* generator, internal::Given<Real> mu,
                                   internal::Given<Real> kappa) {
  return internal::DrawIfValid<internal::VonMisesSampler<Real>, Real>(generator, mu, kappa);
}

/// # Counts
///
/// A count is returned as a double, which is exact up to 2^53, and has the limits of a fill of
/// doubles. A parameter that is not valid gives NaN.

/// The number of successes in `n` trials of probability `p`, for a whole `n` up to 2^53.
template <class Generator>
CUMATRIX_HOST_DEVICE double Binomial(Generator* generator, double n, double p) {
  return internal::DrawIfValid<internal::BinomialSampler<double>, double>(generator, n, p);
}

/// A Poisson count, for a mean up to 9e15.
template <class Generator>
CUMATRIX_HOST_DEVICE double Poisson(Generator* generator, double mean) {
  return internal::DrawIfValid<internal::PoissonSampler<double>, double>(generator, mean);
}

/// The number of trials up to and including the first success.
template <class Generator>
CUMATRIX_HOST_DEVICE double Geometric(Generator* generator, double p) {
  return internal::DrawThrough<internal::op::DrawGeometric<double>, double>(generator, p);
}

/// The number of failures before `n` successes. `n` need not be whole.
template <class Generator>
CUMATRIX_HOST_DEVICE double NegativeBinomial(Generator* generator, double n, double p) {
  return internal::DrawIfValid<internal::NegativeBinomialSampler, double>(generator, n, p);
}

/// The number of good items among `nsample` that are taken without replacement.
template <class Generator>
CUMATRIX_HOST_DEVICE double Hypergeometric(Generator* generator, double ngood, double nbad,
                                           double nsample) {
  return internal::DrawIfValid<internal::HypergeometricSampler, double>(generator, ngood, nbad,
                                                                        nsample);
}

/// A count k from 1 on, with a probability proportional to `k^-a`.
template <class Generator>
CUMATRIX_HOST_DEVICE double Zipf(Generator* generator, double a) {
  return internal::DrawIfValid<internal::ZipfSampler, double>(generator, a);
}

/// A count k from 1 on, with a probability proportional to `p^k / k`.
template <class Generator>
CUMATRIX_HOST_DEVICE double LogSeries(Generator* generator, double p) {
  return internal::DrawIfValid<internal::LogSeriesSampler, double>(generator, p);
}

/// Distributes `n` trials among `length` categories in proportion to their weights, and writes the
/// counts. All are NaN if a parameter is not valid.
template <class Real, class Generator>
CUMATRIX_HOST_DEVICE void Multinomial(Generator* generator, double n, const Real* weights,
                                      int32 length, Real* counts) {
  const bool fits = internal::IsIn<Real>(internal::Domain::kCount, n);
  internal::DealTrials(generator, fits ? static_cast<Real>(n) : -1, weights, length, counts);
}

/// # Choices

/// True with probability `p`. A `p` outside 0 to 1 counts as the nearer of those, and NaN gives
/// false.
template <class Generator>
CUMATRIX_HOST_DEVICE bool Bernoulli(Generator* generator, double p) {
  return internal::IsBernoulliHit(internal::NextWord(generator), p);
}

/// A uniform integer from `low` to `high`, both included, over any range. If `high < low`, it
/// returns `low`.
template <class Generator>
CUMATRIX_HOST_DEVICE int64 Integer(Generator* generator, int64 low, int64 high) {
  return high < low ? low : internal::DrawFrom(internal::IntegerSampler(low, high), generator);
}

/// An index, with a probability proportional to its weight. It is -1 if a weight is negative or not
/// finite, or if none is above 0.
template <class Real, class Generator>
CUMATRIX_HOST_DEVICE int32 Categorical(Generator* generator, const Real* weights, int32 length) {
  if (length <= 0) return -1;
  return internal::PickColumn<Real>(internal::WeightArray<Real>{weights, length},
                                    internal::NextLongWord(generator));
}

/// A random permutation of 0 to `size - 1`. It takes no memory, and threads whose generators are
/// equal get the same one.
template <class Generator>
CUMATRIX_HOST_DEVICE RandOrder Permutation(Generator* generator, int32 size) {
  return {internal::NextLongWord(generator), size};
}

}  // namespace kaldi::sample
