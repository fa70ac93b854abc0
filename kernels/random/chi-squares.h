// The chi-square, and the distributions that are made from it: F, their noncentral forms, and
// Student's t.
#pragma once

#include "kernels/functions/exponentials.h"
#include "kernels/random/continuous.h"

namespace kaldi::internal {

template <class Real>
struct ChiSquareSampler : GammaSampler<Real> {
  static constexpr Rule kRules[1] = {{"df", Domain::kPositive}};
  CUMATRIX_HOST_DEVICE explicit ChiSquareSampler(Real df) : GammaSampler<Real>{df / 2, 2} {}
};

/// What noncentrality adds to a chi-square: two more degrees for each arrival of a Poisson process
/// before nonc / 2. If the first comes at time E, all of them together are a chi-square of two
/// degrees with the noncentrality nonc - 2 E, which is a squared distance in the plane.
template <class Real>
struct NoncentralExcess {
  static constexpr int kWords = 4 * UniformVariate<Real>::kWords;
  Real along, across;

  CUMATRIX_HOST_DEVICE NoncentralExcess(Real nonc, const uint32* words) {
    using portable::Fma;
    const Real rest = Fma(Real{2}, LogUniformVariate<Real>::Convert(words + kWords / 2), nonc);
    const Real radius = rest > 0 ? NormalVariate<Real>::SignedRadius(words) : 0;
    auto angle = NormalVariate<Real>::Angle(words);
    along = Fma(radius, angle.cosine, std::sqrt(rest > 0 ? rest : 0));
    across = radius * angle.sine;
  }

  CUMATRIX_HOST_DEVICE Real AddedTo(Real x) const {
    return portable::Fma(along, along, portable::Fma(across, across, x));
  }
};

template <class Real>
struct NoncentralChiSquareSampler {
  using Value = Real;
  static constexpr Rule kRules[2] = {{"df", Domain::kPositive}, {"nonc", Domain::kNotNegative}};
  static constexpr int kGammas = 1;
  static constexpr int kWords = ChiSquareSampler<Real>::kWords + NoncentralExcess<Real>::kWords;
  Real df, nonc;

  CUMATRIX_HOST_DEVICE StandardGamma<Real> Gamma(int g) const {
    return ChiSquareSampler<Real>(df).Gamma(g);
  }
  template <bool kMayShrink>
  CUMATRIX_HOST_DEVICE Trial<Real> FromGammas(const Real* unshrunk, const uint32* words) const {
    Trial<Real> central =
        ChiSquareSampler<Real>(df).template FromGammas<kMayShrink>(unshrunk, words);
    NoncentralExcess<Real> excess(nonc, words + ChiSquareSampler<Real>::kWords);
    return {excess.AddedTo(central.value), true};
  }
  CUMATRIX_HOST_DEVICE Trial<Real> Try(const uint32* words) const {
    return TryWithGammas<true>(*this, words);
  }
  CUMATRIX_HOST_DEVICE Real Fallback() const { return df + nonc; }
};

/// A chi-square over its degrees, as modest * exp(2 log_of_shrinker / df - log_of_divisor). Few
/// degrees would take the whole to 0, and a ratio of two to 0 / 0.
template <class Real, bool kMayShrink>
struct MeanSquare {
  Real modest, log_of_shrinker = 0, log_of_divisor = 0;

  CUMATRIX_HOST_DEVICE MeanSquare(Real df, Real unshrunk, const uint32* words)
      : modest(2 * (unshrunk / (df < 2 ? 1 : df))) {
    if constexpr (kMayShrink) {
      log_of_shrinker = StandardGamma<Real>{df / 2}.LogOfShrinker(words);
      log_of_divisor = df < 2 ? portable::Log(df) : 0;
    }
  }
};

template <class Real>
struct FSampler {
  using Value = Real;
  static constexpr Rule kRules[2] = {{"dfnum", Domain::kPositive}, {"dfden", Domain::kPositive}};
  static constexpr int kGammas = 2, kWords = kGammas * StandardGamma<Real>::kWords;
  Real dfnum, dfden;

  template <bool kMayShrink>
  CUMATRIX_HOST_DEVICE Real Ratio(MeanSquare<Real, kMayShrink> above,
                                  MeanSquare<Real, kMayShrink> below) const {
    const Real least = dfnum < dfden ? dfnum : dfden;
    Real ratio = above.modest / below.modest;
    if (kMayShrink && least < 2) {
      const Real scaled = portable::Fma(above.log_of_shrinker, least / dfnum,
                                        -below.log_of_shrinker * (least / dfden));
      ratio *= portable::Exp(2 * scaled / least + (below.log_of_divisor - above.log_of_divisor));
    }
    return ratio;
  }

  CUMATRIX_HOST_DEVICE StandardGamma<Real> Gamma(int g) const {
    return {(g == 0 ? dfnum : dfden) / 2};
  }
  template <bool kMayShrink>
  CUMATRIX_HOST_DEVICE Trial<Real> FromGammas(const Real* unshrunk, const uint32* words) const {
    MeanSquare<Real, kMayShrink> above(dfnum, unshrunk[0], words),
        below(dfden, unshrunk[1], words + kWords / 2);
    const Real ratio = Ratio(above, below);
    return {ratio, ratio == ratio};
  }
  CUMATRIX_HOST_DEVICE Trial<Real> Try(const uint32* words) const {
    return TryWithGammas<true>(*this, words);
  }
  CUMATRIX_HOST_DEVICE static Real Fallback() { return 1; }
};

template <class Real>
struct NoncentralFSampler {
  using Value = Real;
  static constexpr Rule kRules[3] = {
      {"dfnum", Domain::kPositive}, {"dfden", Domain::kPositive}, {"nonc", Domain::kNotNegative}};
  static constexpr int kGammas = 2,
                       kWords = FSampler<Real>::kWords + NoncentralExcess<Real>::kWords;
  Real dfnum, dfden, nonc;

  CUMATRIX_HOST_DEVICE StandardGamma<Real> Gamma(int g) const {
    return FSampler<Real>{dfnum, dfden}.Gamma(g);
  }
  template <bool kMayShrink>
  CUMATRIX_HOST_DEVICE Trial<Real> FromGammas(const Real* unshrunk, const uint32* words) const {
    MeanSquare<Real, kMayShrink> above(dfnum, unshrunk[0], words),
        below(dfden, unshrunk[1], words + StandardGamma<Real>::kWords);
    const Real excess = NoncentralExcess<Real>(nonc, words + FSampler<Real>::kWords).AddedTo(0);
    const Real growth =
        kMayShrink ? portable::Exp(below.log_of_divisor - 2 * below.log_of_shrinker / dfden) : 1;
    const Real ratio = portable::Fma(excess / dfnum / below.modest, excess > 0 ? growth : 0,
                                     FSampler<Real>{dfnum, dfden}.Ratio(above, below));
    return {ratio, ratio == ratio};
  }
  CUMATRIX_HOST_DEVICE Trial<Real> Try(const uint32* words) const {
    return TryWithGammas<true>(*this, words);
  }
  CUMATRIX_HOST_DEVICE static Real Fallback() { return 1; }
};

/// Bailey, "Polar generation of random variates with the t-distribution" (1994): Box-Muller, with
/// the radius sqrt(df (u^(-2 / df) - 1)).
template <class Real>
struct StudentTSampler {
  using Value = Real;
  static constexpr Rule kRules[1] = {{"df", Domain::kPositive}};
  static constexpr int kWords = 4;
  Real df;

  CUMATRIX_HOST_DEVICE Trial<Real> Try(const uint32* words) const {
    constexpr Real kVast = StandardGamma<Real>::kVast;
    const Real degrees = df < kVast ? df : kVast;
    const Real power = ExponentialFromEnd(NearerEndVariate<Real>::Convert(words)) / degrees;
    const Real turn = NearerEndVariate<Real>::Convert(words + UniformVariate<Real>::kWords);
    // The radius is bounded * e^power, of which the second alone may overflow too soon.
    const Real bounded = std::sqrt(degrees * -portable::Expm1(-2 * power)),
               half = portable::Exp(power / 2);
    return {portable::SinCosOfQuarterTurns(2 * turn).sine * half * bounded * half, true};
  }
  CUMATRIX_HOST_DEVICE static Real Fallback() { return 0; }
};

}  // namespace kaldi::internal
