// The samplers of whole numbers: binomial, Poisson and uniform. They work in double whatever the
// fill's precision, so float and double get the same counts.
#pragma once

#include "kernels/random/mass-walk.h"
#include "kernels/random/masses.h"
#include "kernels/random/rejection.h"
#include "kernels/random/variates.h"

namespace kaldi::internal {

/// Below this mean a count comes from a MassWalk, and from it on from a CountHat.
constexpr double kLeastMeanOfHat = 20;

/// Transformed rejection (Hoermann, "The generation of binomial random variates", 1993). A uniform
/// u in (-1/2, 1/2) proposes floor(G(u)), which is kept if v Height() <= its mass times G'(u). The
/// shape of G is the paper's. Height() and Squeeze() are fitted to the masses themselves, where the
/// paper divides by the mass of the mode.
struct CountHat {
  static constexpr double kEdgeOfSqueeze = 0.43;
  double a, b;
  double whole, fraction;  ///< G(0), in two parts, since a large mean has no bits for a fraction.

  /// A Poisson count has p = 0.
  CUMATRIX_HOST_DEVICE static CountHat Around(double whole, double fraction, double variance,
                                              double p) {
    using portable::Fma;
    const double b = Fma(2.53, portable::SqrtOfPositive(variance), 1.15);
    return {Fma(0.0248, b, Fma(0.01, p, -0.0873)), b, whole, fraction + 0.5};
  }

  CUMATRIX_HOST_DEVICE double Propose(double u) const {
    return whole + std::floor(portable::Fma(2 * a / (0.5 - std::abs(u)) + b, u, fraction));
  }

  // Both are times b. Mass times G' is below the first everywhere, and above the second within the
  // edge.
  CUMATRIX_HOST_DEVICE double Height() const { return portable::Fma(1.125, b, 1.55); }
  CUMATRIX_HOST_DEVICE double Squeeze() const { return portable::Fma(1.04, b, -3.6); }

  CUMATRIX_HOST_DEVICE bool IsUnderSqueeze(double u, double v) const {
    const bool is_within_edge = std::abs(u) <= kEdgeOfSqueeze, is_low = v * Height() <= Squeeze();
    return is_within_edge && is_low;
  }
  CUMATRIX_HOST_DEVICE bool IsUnderMass(double u, double v, double squared_mass) const {
    const double margin = 0.5 - std::abs(u), margin2 = margin * margin;
    const double level = v * Height() * margin2, slope = b * portable::Fma(b, margin2, a);
    return level * level <= squared_mass * slope * slope;
  }
};

/// Counts the rarer outcome, so that p <= 1/2.
template <class Real>
struct BinomialMasses {
  static constexpr Rule kRules[2] = {{"n", Domain::kCount}, {"p", Domain::kProbability}};
  Real n, p, chance;

  CUMATRIX_HOST_DEVICE BinomialMasses(Real trials, Real given)
      : n(trials), p(given > Real{0.5} ? 1 - given : given), chance(given) {}

  template <class T = double>
  CUMATRIX_HOST_DEVICE T Mean() const {
    return T{n} * p;
  }
  CUMATRIX_HOST_DEVICE double Most() const { return n; }
  CUMATRIX_HOST_DEVICE Real Result(Real k) const { return chance > Real{0.5} ? n - k : k; }
  CUMATRIX_HOST_DEVICE double SquaredMass(double k) const { return SquaredBinomialMass(n, p, k); }

  CUMATRIX_HOST_DEVICE MassWalk<double> Walk() const {
    const double trials = n, odds = p / (1.0 - p);
    return {trials * LogOfOneMinus(p), portable::Fma(trials, odds, odds), odds};
  }
  CUMATRIX_HOST_DEVICE MassWalk<float> RoughWalk() const {
    const auto trials = static_cast<float>(n), small = static_cast<float>(p);
    const float odds = small * rough::Reciprocal(1 - small);
    return {trials * rough::LogOfOneMinus(small), portable::Fma(trials, odds, odds), odds};
  }
  CUMATRIX_HOST_DEVICE CountHat Hat() const {
    const double whole = std::floor(Mean());
    return CountHat::Around(whole, portable::Fma(double{n}, double{p}, -whole), Mean() * (1.0 - p),
                            p);
  }
};

/// The same, from the chance of a failure, which is at most 1/2. It keeps the digits that a Real
/// would lose in a chance near 1.
template <class Real>
struct SurvivorMasses : BinomialMasses<Real> {
  using BinomialMasses<Real>::BinomialMasses;
  CUMATRIX_HOST_DEVICE Real Result(Real k) const { return this->n - k; }
};

template <class Real>
struct PoissonMasses {
  static constexpr Rule kRules[1] = {{"mean", Domain::kPoissonMean}};
  Real mean;

  CUMATRIX_HOST_DEVICE explicit PoissonMasses(Real given) : mean(given) {}

  template <class T = double>
  CUMATRIX_HOST_DEVICE T Mean() const {
    return mean;
  }
  CUMATRIX_HOST_DEVICE static double Most() { return kLargestCount<double>; }
  CUMATRIX_HOST_DEVICE static Real Result(Real k) { return k; }
  CUMATRIX_HOST_DEVICE double SquaredMass(double k) const { return SquaredPoissonMass(mean, k); }

  CUMATRIX_HOST_DEVICE MassWalk<double> Walk() const { return {-mean, mean, 0}; }
  CUMATRIX_HOST_DEVICE MassWalk<float> RoughWalk() const {
    return {-static_cast<float>(mean), static_cast<float>(mean), 0};
  }
  CUMATRIX_HOST_DEVICE CountHat Hat() const {
    const double whole = std::floor(Mean());
    return CountHat::Around(whole, mean - whole, mean, 0);
  }
};

/// Each method has a quick form, which leaves the close cases to its full form.
template <class Real, class Masses>
struct CountSampler : Masses {
  using Masses::Masses;
  using Value = Real;
  static constexpr int kWords = 4;

  CUMATRIX_HOST_DEVICE bool Walks() const { return this->Mean() < kLeastMeanOfHat; }
  /// It needs no double, but misses a mean that a float rounds up to the threshold.
  CUMATRIX_HOST_DEVICE bool SurelyWalks() const {
    return this->template Mean<Real>() < static_cast<Real>(kLeastMeanOfHat);
  }

  CUMATRIX_HOST_DEVICE Trial<Real> TryWalk(const uint32* words) const {
    const double k = Invert(this->Walk(), UniformVariate<double>::Convert(words));
    return {this->Result(static_cast<Real>(k)), k < kMostSteps && k <= this->Most()};
  }

  CUMATRIX_HOST_DEVICE Trial<Real> TryRoughWalk(const uint32* words) const {
    Trial<int32> k = InvertRoughly(this->RoughWalk(), UniformVariate<float>::Convert(words));
    return {this->Result(static_cast<Real>(k.value)), k.accepted};
  }

  /// Without kTestsMass, it accepts only what is under the squeeze.
  template <bool kTestsMass>
  CUMATRIX_HOST_DEVICE Trial<Real> TryHat(const uint32* words) const {
    const CountHat hat = this->Hat();
    const double u = UniformVariate<double>::Convert(words) - 0.5;
    const double v = UniformVariate<double>::Convert(words + 2);
    const double k = hat.Propose(u);
    bool accepted = hat.IsUnderSqueeze(u, v);
    if constexpr (kTestsMass) {
      const bool is_under_mass = hat.IsUnderMass(u, v, this->SquaredMass(k));
      accepted |= is_under_mass && k >= 0 && k <= this->Most();
    }
    return {this->Result(static_cast<Real>(k)), accepted};
  }

  /// Takes what is not sure to walk.
  CUMATRIX_HOST_DEVICE Trial<Real> TrySqueeze(const uint32* words) const {
    Trial<Real> trial = TryHat<false>(words);
    return {trial.value, trial.accepted && !Walks()};
  }

  CUMATRIX_HOST_DEVICE Trial<Real> TryQuickly(const uint32* words) const {
    return SurelyWalks() ? TryRoughWalk(words) : TrySqueeze(words);
  }
  CUMATRIX_HOST_DEVICE Trial<Real> Try(const uint32* words) const {
    return Walks() ? TryWalk(words) : TryHat<true>(words);
  }
  CUMATRIX_HOST_DEVICE Real Fallback() const {
    return this->Result(static_cast<Real>(std::floor(this->Mean())));
  }
};

template <class Sampler>
inline constexpr bool kIsCountSampler = false;
template <class Real, class Masses>
inline constexpr bool kIsCountSampler<CountSampler<Real, Masses>> = true;

/// A walk seldom needs a second word, so a block of its own would be mostly waste. In a fill, if
/// element e walks, its first word is replaced by its leading word: word e of this subsequence.
constexpr uint64 kLeadingSubsequence = ~uint64{0};

template <class Real>
using BinomialSampler = CountSampler<Real, BinomialMasses<Real>>;
template <class Real>
using SurvivorSampler = CountSampler<Real, SurvivorMasses<Real>>;
template <class Real>
using PoissonSampler = CountSampler<Real, PoissonMasses<Real>>;

/// From low to high, both included. Lemire's method: the high half of a 64-bit word times the
/// count.
struct IntegerSampler {
  using Value = int64;
  static constexpr Rule kRules[2] = {{"low", Domain::kInteger}, {"high", Domain::kInteger, true}};
  static constexpr int kWords = 4;
  int64 low;
  uint64 count;  ///< 0 stands for 2^64.

  template <class T>
  CUMATRIX_HOST_DEVICE IntegerSampler(T first, T last)
      : low(static_cast<int64>(first)),
        count(static_cast<uint64>(static_cast<int64>(last)) - static_cast<uint64>(low) + 1) {}

  /// If it accepts, Try accepts the same value.
  CUMATRIX_HOST_DEVICE Trial<int64> TryWithoutDividing(const uint32* words) const {
    const uint64 word = JoinWords(words[1], words[0]);
    const uint64 offset = count == 0 ? word : HighHalfOfProduct(word, count);
    return {static_cast<int64>(static_cast<uint64>(low) + offset), word * count >= count};
  }
  CUMATRIX_HOST_DEVICE Trial<int64> Try(const uint32* words) const {
    const Trial<int64> trial = TryWithoutDividing(words);
    // Dropping 2^64 mod count of the words leaves every value the same number of them.
    return {trial.value,
            trial.accepted || JoinWords(words[1], words[0]) * count >= (0 - count) % count};
  }
  CUMATRIX_HOST_DEVICE int64 Fallback() const { return low; }
};

}  // namespace kaldi::internal
