// Random numbers for your own kernels and host loops. It needs C++17 and no library.
//
//   RandStream rng(seed, step, cell);
//   const double births = sample::Binomial(&rng, adults, 0.02);
//
// A generator is a RandStream, one of cuRAND's states, or a 32-bit engine such as std::mt19937.
// The same words give the same values on any device, unless fast math is on. Parameters that are
// not valid give NaN.
#pragma once

#include "kernels/ops/draws.h"
#include "kernels/random/continuous.h"
#include "kernels/random/counts.h"
#include "kernels/random/permutation.h"
#include "kernels/random/weights.h"

namespace kaldi::internal {

/// Keeps a parameter out of template deduction, so that 2 and 0.5 can be passed for floats.
template <class Real>
using Given = std::enable_if_t<std::is_floating_point_v<Real>, Real>;

template <class Law, class Real, class Generator, class... Reals>
CUMATRIX_HOST_DEVICE Real DrawIfValid(Generator* generator, Reals... parameters) {
  const Arguments<Law, Real> arguments{{portable::Unfused(parameters)...}};
  if (!arguments.AreValid()) return portable::kNan<Real>;
  return portable::Unfused(static_cast<Real>(DrawFrom(arguments.ToLaw(), generator)));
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
  return internal::DrawIfValid<internal::GammaLaw<Real>, Real>(generator, shape, scale);
}

template <class Real = float, class Generator>
CUMATRIX_HOST_DEVICE Real Beta(Generator* generator, internal::Given<Real> alpha,
                               internal::Given<Real> beta) {
  return internal::DrawIfValid<internal::BetaLaw<Real>, Real>(generator, alpha, beta);
}

/// A normal, given that it lies from `low` to `high`. Either may be infinite.
template <class Real = float, class Generator>
CUMATRIX_HOST_DEVICE Real TruncatedNormal(Generator* generator, internal::Given<Real> mean,
                                          internal::Given<Real> stddev, internal::Given<Real> low,
                                          internal::Given<Real> high) {
  return internal::DrawIfValid<internal::TruncatedNormalLaw, Real>(generator, mean, stddev, low,
                                                                   high);
}

// Counts. A double holds each of them exactly, and holds NaN too.

/// The successes in n trials of chance p, for whole n up to 2^53.
template <class Generator>
CUMATRIX_HOST_DEVICE double Binomial(Generator* generator, double n, double p) {
  return internal::DrawIfValid<internal::BinomialLaw<double>, double>(generator, n, p);
}

/// For a mean up to 9e15.
template <class Generator>
CUMATRIX_HOST_DEVICE double Poisson(Generator* generator, double mean) {
  return internal::DrawIfValid<internal::PoissonLaw<double>, double>(generator, mean);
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
  return high < low ? low : internal::DrawFrom(internal::IntegerLaw(low, high), generator);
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
