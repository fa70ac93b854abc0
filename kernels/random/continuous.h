// The laws of real numbers that need rejection: gamma, beta and the truncated normal.
#pragma once

#include "kernels/random/rejection.h"
#include "kernels/random/variates.h"

namespace kaldi::internal {

/// Marsaglia and Tsang, "A simple method for generating gamma variables" (2000). A normal x
/// proposes d root^3, with root = 1 + w and w = x / sqrt(9 d). A shape below 1 is drawn as shape +
/// 1, and then shrunk by the factor u^(1 / shape).
template <class Real>
struct StandardGamma {
  static constexpr int kWordsPerUniform = UniformVariate<Real>::kWords;
  static constexpr int kWords = 4 * kWordsPerUniform;
  /// A shape above it, or below its inverse, has no spread that a Real could show.
  static constexpr Real kVast = portable::kIsFloat<Real> ? 1e21 : 1e290;
  static constexpr Real kTiny = portable::kIsFloat<Real> ? 0x1p-6 : 0x1p-10;
  Real shape;

  CUMATRIX_HOST_DEVICE bool Shrinks() const { return shape < 1; }
  CUMATRIX_HOST_DEVICE Real Centre() const {
    return shape + static_cast<Real>(Shrinks() ? 2.0 / 3 : -1.0 / 3);
  }

  /// The paper's x^2 / 2 + d - d v + d ln v, which cancels down to 3 d times the terms of
  /// ln(1 + w) from w^4 on. As the paper writes it, its rounding error grows with d.
  CUMATRIX_HOST_DEVICE Real LogOfAcceptance(Real w, Real root) const {
    using portable::Polynomial;
    const auto inverse = [](int n) { return Real{1} / static_cast<Real>(n); };
    const Real w2 = w * w, rounded = root - 1;
    const Real series = w2 * w2 * Polynomial(w, inverse(-4), inverse(5), inverse(-6), inverse(7));
    const Real direct = portable::Fma(Polynomial(rounded, Real{-1}, inverse(2), inverse(-3)),
                                      rounded, portable::LogOfPositive(root));
    // Were this the caller's own test of |w|, g++ would join the two and not vectorise.
    return Centre() * (3 * (w2 < kTiny * kTiny ? series : direct));
  }

  /// LogOfAcceptance is at least -3 d w^4 / (4 min(1, root)), and ln v is at most v - 1. The
  /// margins cover the roundings of both tests.
  CUMATRIX_HOST_DEVICE bool IsUnderSqueeze(Real w, Real root, Real v) const {
    using portable::Fma;
    const Real w2 = w * w, least = root < 1 ? root : 1;
    return Fma(static_cast<Real>(0.76) * Centre() * w2, w2, Real{0x1p-13}) < Fma(-v, least, least);
  }

  /// Without kTestsFully, it accepts only what is under the squeeze.
  template <bool kTestsFully>
  CUMATRIX_HOST_DEVICE Trial<Real> TryUnshrunk(const uint32* words) const {
    using portable::Fma;
    const Real d = Centre(),
               twice_variance = portable::ReciprocalOfModest(Real{4.5} * (d < kVast ? d : kVast));
    const Real radius = NormalVariate<Real>::SignedRadius(words, twice_variance),
               cosine = NormalVariate<Real>::Angle(words).cosine;
    const Real w = radius * cosine, root = Fma(radius, cosine, Real{1});
    const uint32* v = words + 2 * kWordsPerUniform;
    const bool accepted =
        kTestsFully ? (root > 0) & (LogUniformVariate<Real>::Convert(v) <= LogOfAcceptance(w, root))
                    : IsUnderSqueeze(w, root, UniformVariate<Real>::Convert(v));
    // Near 1, the cube of a rounded root would skip two results in three.
    return {std::abs(w) < kTiny ? Fma(d * w, Fma(root, root + 1, Real{1}), d)
                                : d * root * (root * root),
            accepted};
  }

  /// ln u, or 0 if there is no shrinking.
  CUMATRIX_HOST_DEVICE Real LogOfShrinker(const uint32* words) const {
    return Shrinks() ? LogUniformVariate<Real>::Convert(words + 3 * kWordsPerUniform) : 0;
  }
};

template <class Real>
struct GammaLaw {
  using Value = Real;
  static constexpr Rule kRules[2] = {{"shape", Domain::kPositive}, {"scale", Domain::kPositive}};
  static constexpr int kWords = StandardGamma<Real>::kWords;
  Real shape, scale;

  template <bool kTestsFully>
  CUMATRIX_HOST_DEVICE Trial<Real> Attempt(const uint32* words) const {
    const StandardGamma<Real> gamma{shape};
    Trial<Real> trial = gamma.template TryUnshrunk<kTestsFully>(words);
    Real factor = scale;
    if (gamma.Shrinks()) {
      // In halves, since the whole may underflow where a large scale would make up for it.
      constexpr Real kLeast = 1 / StandardGamma<Real>::kVast;
      const Real power = portable::ReciprocalOfModest(2 * (shape > kLeast ? shape : kLeast));
      const Real half = portable::ExpUpToLimit(gamma.LogOfShrinker(words) * power);
      trial.value *= half;
      factor *= half;
    }
    return {trial.value * factor, trial.accepted};
  }
  CUMATRIX_HOST_DEVICE Trial<Real> TryQuickly(const uint32* words) const {
    return Attempt<false>(words);
  }
  CUMATRIX_HOST_DEVICE Trial<Real> Try(const uint32* words) const { return Attempt<true>(words); }
  CUMATRIX_HOST_DEVICE Real Fallback() const { return shape * scale; }
};

/// x / (x + y) for two gammas. Small shapes would make that 0 / 0, so their shrinking is combined
/// as logarithms.
template <class Real>
struct BetaLaw {
  using Value = Real;
  static constexpr Rule kRules[2] = {{"alpha", Domain::kPositive}, {"beta", Domain::kPositive}};
  static constexpr int kWords = 2 * StandardGamma<Real>::kWords;
  Real alpha, beta;

  CUMATRIX_HOST_DEVICE Trial<Real> Try(const uint32* words) const {
    const StandardGamma<Real> first{alpha}, second{beta};
    const uint32* more_words = words + kWords / 2;
    Trial<Real> x = first.template TryUnshrunk<true>(words),
                y = second.template TryUnshrunk<true>(more_words);
    Real odds = y.value / x.value;
    if (const Real least = alpha < beta ? alpha : beta; least < 1) {
      const Real scaled = portable::Fma(second.LogOfShrinker(more_words), least / beta,
                                        -first.LogOfShrinker(words) * (least / alpha));
      odds *= portable::Exp(scaled / least);
    }
    // Twice the lesser of the result and 1 minus it, so that both ends keep their digits.
    const Real smaller = (odds < 1 ? odds : 1) / portable::Fma(odds, Real{0.5}, Real{0.5});
    return {odds < 1 ? portable::Fma(smaller, Real{-0.5}, Real{1}) : smaller / 2,
            static_cast<bool>(x.accepted & y.accepted & (odds == odds))};
  }
  CUMATRIX_HOST_DEVICE Real Fallback() const { return 1 / (1 + beta / alpha); }
};

/// A standard normal kept between `near` and `far`, where |near| <= far. After Robert, "Simulation
/// of truncated normal variables" (1995).
struct NormalSlice {
  enum class Proposal { kUniform, kExponential, kNormal };
  double near, width;

  /// The best rate for an exponential that starts at near >= 0.
  CUMATRIX_HOST_DEVICE double Rate() const {
    const double half = near / 2;
    return near > 1e100 ? near
                        : portable::Fma(near, 0.5, std::sqrt(portable::Fma(half, half, 1.0)));
  }
  /// Each then succeeds in 49% of attempts or more.
  CUMATRIX_HOST_DEVICE Proposal Choose() const {
    if (near < 0) return width < 2.5 ? Proposal::kUniform : Proposal::kNormal;
    return width * Rate() < 1.2 ? Proposal::kUniform : Proposal::kExponential;
  }

  // Of the point `depth` past `near`.
  CUMATRIX_HOST_DEVICE double LogOfUniformAcceptance(double depth) const {
    const double rise = depth * portable::Fma(depth, 0.5, near);
    return -portable::Fma(near < 0 ? near : 0, near / 2, rise);
  }
  CUMATRIX_HOST_DEVICE double LogOfExponentialAcceptance(double depth) const {
    const double from_peak = depth - 1 / Rate();
    return -0.5 * from_peak * from_peak;
  }
};

struct TruncatedNormalLaw {
  using Value = double;
  static constexpr Rule kRules[4] = {{"mean", Domain::kFinite},
                                     {"stddev", Domain::kPositive},
                                     {"low", Domain::kLowerBound},
                                     {"high", Domain::kUpperBound, true}};
  static constexpr int kWords = 4;
  double mean, stddev, low, high;

  CUMATRIX_HOST_DEVICE Trial<double> Try(const uint32* words) const {
    using Proposal = NormalSlice::Proposal;
    const bool from_high = mean - low > high - mean;
    const NormalSlice slice{from_high ? Distance(high, mean) : Distance(mean, low),
                            Distance(low, high)};
    const Proposal proposal = slice.Choose();
    if (proposal == Proposal::kNormal) {
      const double x = portable::Fma(stddev, NormalVariate<double>::Convert(words), mean);
      return {x, x >= low && x <= high};
    }
    const bool is_uniform = proposal == Proposal::kUniform;
    const double depth =
        is_uniform ? portable::Fma(UniformVariate<double>::Convert(words), slice.width, 0.0)
                   : -LogUniformVariate<double>::Convert(words) / slice.Rate();
    const double log_of_acceptance =
        is_uniform ? slice.LogOfUniformAcceptance(depth) : slice.LogOfExponentialAcceptance(depth);
    // Measured from the bound, a value far out in the tail keeps its digits.
    return {
        Clamped(portable::Fma(depth, from_high ? -stddev : stddev, from_high ? high : low)),
        depth <= slice.width && LogUniformVariate<double>::Convert(words + 2) <= log_of_acceptance};
  }
  CUMATRIX_HOST_DEVICE double Fallback() const { return Clamped(mean); }

  /// In standard deviations, even where the difference overflows.
  CUMATRIX_HOST_DEVICE double Distance(double from, double to) const {
    const bool overflows = std::abs(to - from) == portable::kInfinity<double>;
    return (overflows ? to / 2 - from / 2 : to - from) / (overflows ? stddev / 2 : stddev);
  }
  CUMATRIX_HOST_DEVICE double Clamped(double x) const {
    return x < low ? low : (x > high ? high : x);
  }
};

}  // namespace kaldi::internal
