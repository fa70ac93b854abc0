// Counts with long tails: negative binomial, Zipf and the logarithmic series. They work in double
// whatever the fill's precision, and one that a Real cannot hold is rounded.
#pragma once

#include "kernels/functions/exponentials.h"
#include "kernels/random/continuous.h"
#include "kernels/random/counts.h"

namespace kaldi::internal {

/// A Poisson count whose mean is a gamma. An attempt draws both, so the Poisson's part must succeed
/// equally often at every mean, or the means that it favours would be too common.
struct NegativeBinomialSampler {
  using Value = double;
  static constexpr Rule kRules[2] = {{"n", Domain::kPositive}, {"p", Domain::kChanceAboveZero}};
  static constexpr const char* kJointRule =
      "(n + 10 sqrt(n) + 40) (1 - p) / p must be at most 9e15";
  static constexpr int kWords = GammaSampler<double>::kWords + PoissonSampler<double>::kWords;
  /// A CountHat takes Height() / b attempts on average, which is less than this.
  static constexpr double kAttemptsOfPoisson = 1.25;
  double n, p;

  /// The gamma passes that bound with a chance under 1e-17.
  CUMATRIX_HOST_DEVICE bool FollowsJointRule() const {
    return portable::Fma(10.0, std::sqrt(n), n + 40) * (1 - p) <= kLargestPoissonMean<double> * p;
  }

  CUMATRIX_HOST_DEVICE GammaSampler<double> Mixer() const { return {n, 1}; }
  CUMATRIX_HOST_DEVICE double MeanOfPoisson(double gamma) const {
    return portable::Fma(gamma, (1 - p) / p, 0.0);
  }
  CUMATRIX_HOST_DEVICE Trial<double> Try(const uint32* words) const {
    const Trial<double> gamma = Mixer().Try(words);
    if (!gamma.accepted) return {0, false};
    return TryPoisson(PoissonSampler<double>(MeanOfPoisson(gamma.value)),
                      words + GammaSampler<double>::kWords);
  }
  CUMATRIX_HOST_DEVICE double Fallback() const { return std::floor(n * (1 - p) / p); }

  /// A walk is kept if this is below 1.
  CUMATRIX_HOST_DEVICE static double Level(const uint32* words) {
    return kAttemptsOfPoisson * UniformVariate<double>::Convert(words + 2);
  }
  CUMATRIX_HOST_DEVICE static Trial<double> TryPoisson(const PoissonSampler<double>& poisson,
                                                       const uint32* words) {
    const double level = Level(words);
    if (poisson.Walks()) return level < 1 ? poisson.TryWalk(words) : Trial<double>{0, false};
    return TryHat(poisson, level, words);
  }
  CUMATRIX_HOST_DEVICE static Trial<double> TryHat(const PoissonSampler<double>& poisson,
                                                   double level, const uint32* words) {
    const CountHat hat = poisson.Hat();
    const double u = UniformVariate<double>::Convert(words) - 0.5, v = level * hat.b / hat.Height();
    const double k = hat.Propose(u);
    return {k, hat.IsUnderSqueeze(u, v) || (k >= 0 && k <= poisson.Most() &&
                                            hat.IsUnderMass(u, v, poisson.SquaredMass(k)))};
  }
};

/// Devroye, "Non-uniform random variate generation" (1986), chapter X.6. The whole part of a Pareto
/// proposes k with the chance k^-c - (k + 1)^-c, for c = a - 1.
struct ZipfSampler {
  using Value = double;
  static constexpr Rule kRules[1] = {{"a", Domain::kAboveOne}};
  static constexpr int kWords = 4;
  double a;

  CUMATRIX_HOST_DEVICE Trial<double> Try(const uint32* words) const {
    const double k = std::floor(portable::Exp(LogUniformVariate<double>::Convert(words) / (1 - a)));
    // The excess has reached its limit there, and k itself may be infinite.
    constexpr double kVast = 0x1p60;
    return {k, UniformVariate<double>::Convert(words + 2) * Excess(k < kVast ? k : kVast) <=
                   -portable::Expm1((1 - a) * portable::kLn2High<double>)};
  }
  CUMATRIX_HOST_DEVICE static double Fallback() { return 1; }

  /// The chance of proposing k, over k^-a. It is least at 1.
  CUMATRIX_HOST_DEVICE double Excess(double k) const {
    return -k * portable::Expm1((1 - a) * portable::Log1p(1 / k));
  }
};

/// Kemp, "Efficient generation of logarithmically distributed pseudo-random variables" (1981): a
/// geometric count, whose chance of stopping is (1 - p)^u.
struct LogSeriesSampler {
  using Value = double;
  static constexpr Rule kRules[1] = {{"p", Domain::kChanceBelowOne}};
  static constexpr int kWords = 4;
  double p;

  CUMATRIX_HOST_DEVICE Trial<double> Try(const uint32* words) const {
    const double log_of_stop = UniformVariate<double>::Convert(words) * portable::Log1p(-p);
    const double goes_on = std::abs(portable::Expm1(log_of_stop));
    // Near 1, that has lost the digits of the chance of stopping.
    const double lost = portable::Fma(portable::Decay(log_of_stop), -1.0, 1 - goes_on);
    const double rate = portable::Log(goes_on) + (goes_on > 0.5 ? lost : 0);
    return {std::floor(LogUniformVariate<double>::Convert(words + 2) / rate) + 1, true};
  }
  CUMATRIX_HOST_DEVICE static double Fallback() { return 1; }
};

}  // namespace kaldi::internal
