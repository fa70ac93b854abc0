// The samplers of real numbers that need rejection: gamma, beta and the truncated normal.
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
    return FinishUnshrunk<kTestsFully>(LogUniformVariate<Real>::Convert(words), words);
  }
  /// The same, from the LogUniformVariate of the words.
  template <bool kTestsFully>
  CUMATRIX_HOST_DEVICE Trial<Real> FinishUnshrunk(Real log_of_uniform, const uint32* words) const {
    using portable::Fma;
    const Real d = Centre(),
               twice_variance = portable::ReciprocalOfModest(Real{4.5} * (d < kVast ? d : kVast));
    const Real radius = NormalVariate<Real>::SignedRadius(log_of_uniform, words, twice_variance),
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

/// The attempt of a sampler that starts from kGammas gammas, which take its first words. It has
///   Gamma(g)                                  the sampler of each;
///   FromGammas<kMayShrink>(unshrunk, words)   the rest of the attempt. kMayShrink may be false if
///                                             no gamma Shrinks().
/// The CPU takes these steps in loops of their own.
template <bool kTestsFully, class Sampler>
CUMATRIX_HOST_DEVICE Trial<typename Sampler::Value> TryWithGammas(const Sampler& sampler,
                                                                  const uint32* words) {
  using Real = typename Sampler::Value;
  Real unshrunk[Sampler::kGammas];
  bool accepted = true;
  CUMATRIX_UNROLL
  for (int g = 0; g < Sampler::kGammas; ++g) {
    const Trial<Real> gamma =
        sampler.Gamma(g).template TryUnshrunk<kTestsFully>(words + g * StandardGamma<Real>::kWords);
    unshrunk[g] = gamma.value;
    accepted &= gamma.accepted;
  }
  const Trial<Real> trial = sampler.template FromGammas<true>(unshrunk, words);
  return {trial.value, static_cast<bool>(accepted & trial.accepted)};
}

template <class Real>
struct GammaSampler {
  using Value = Real;
  static constexpr Rule kRules[2] = {{"shape", Domain::kPositive}, {"scale", Domain::kPositive}};
  static constexpr int kGammas = 1, kWords = StandardGamma<Real>::kWords;
  Real shape, scale;

  CUMATRIX_HOST_DEVICE StandardGamma<Real> Gamma(int /*g*/) const { return {shape}; }
  template <bool kMayShrink>
  CUMATRIX_HOST_DEVICE Trial<Real> FromGammas(const Real* unshrunk, const uint32* words) const {
    Real value = unshrunk[0], factor = scale;
    if (kMayShrink && Gamma(0).Shrinks()) {
      // In halves, since the whole may underflow where a large scale would make up for it.
      constexpr Real kLeast = 1 / StandardGamma<Real>::kVast;
      const Real power = portable::ReciprocalOfModest(2 * (shape > kLeast ? shape : kLeast));
      const Real half = portable::ExpUpToLimit(Gamma(0).LogOfShrinker(words) * power);
      value *= half;
      factor *= half;
    }
    return {value * factor, true};
  }
  CUMATRIX_HOST_DEVICE Trial<Real> TryQuickly(const uint32* words) const {
    return TryWithGammas<false>(*this, words);
  }
  CUMATRIX_HOST_DEVICE Trial<Real> Try(const uint32* words) const {
    return TryWithGammas<true>(*this, words);
  }
  CUMATRIX_HOST_DEVICE Real Fallback() const { return shape * scale; }
};

/// x / (x + y) for two gammas. Small shapes would make that 0 / 0, so their shrinking is combined
/// as logarithms.
template <class Real>
struct BetaSampler {
  using Value = Real;
  static constexpr Rule kRules[2] = {{"alpha", Domain::kPositive}, {"beta", Domain::kPositive}};
  static constexpr int kGammas = 2, kWords = kGammas * StandardGamma<Real>::kWords;
  Real alpha, beta;

  CUMATRIX_HOST_DEVICE StandardGamma<Real> Gamma(int g) const { return {g == 0 ? alpha : beta}; }
  template <bool kMayShrink>
  CUMATRIX_HOST_DEVICE Trial<Real> FromGammas(const Real* unshrunk, const uint32* words) const {
    Real odds = unshrunk[1] / unshrunk[0];
    if (const Real least = alpha < beta ? alpha : beta; kMayShrink && least < 1) {
      const Real scaled = portable::Fma(Gamma(1).LogOfShrinker(words + kWords / 2), least / beta,
                                        -Gamma(0).LogOfShrinker(words) * (least / alpha));
      odds *= portable::Exp(scaled / least);
    }
    // Twice the lesser of the result and 1 minus it, so that both ends keep their digits.
    const Real smaller = (odds < 1 ? odds : 1) / portable::Fma(odds, Real{0.5}, Real{0.5});
    return {odds < 1 ? portable::Fma(smaller, Real{-0.5}, Real{1}) : smaller / 2, odds == odds};
  }
  CUMATRIX_HOST_DEVICE Trial<Real> Try(const uint32* words) const {
    return TryWithGammas<true>(*this, words);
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

struct TruncatedNormalSampler {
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
