// From random words to random values. A variate takes kWords words per element, and converts
// elements 2k and 2k + 1 together. Every value is led by high bits, since Tausworthe's low ones are
// weak.
#pragma once

#include "base/host-device.h"
#include "base/portable-math.h"

namespace kaldi::internal {

struct WordVariate {
  using Value = uint32;
  static constexpr int kWords = 1;

  CUMATRIX_HOST_DEVICE static uint32 Convert(const uint32* words) { return words[0]; }

  CUMATRIX_HOST_DEVICE static void ConvertPair(const uint32* words, uint32* values) {
    values[0] = words[0];
    values[1] = words[1];
  }
};

/// The midpoints of 2^23 (float) or 2^52 (double) equal cells, so never 0 or 1.
template <class Real>
struct UniformVariate {
  using Value = Real;
  static constexpr int kWords = portable::kIsFloat<Real> ? 1 : 2;

  CUMATRIX_HOST_DEVICE static portable::Bits<Real> Cell(const uint32* words) {
    if constexpr (portable::kIsFloat<Real>) {
      return words[0] >> 9;
    } else {
      return uint64{words[0] >> 6} << 26 | words[1] >> 6;
    }
  }

  CUMATRIX_HOST_DEVICE static Real Convert(const uint32* words) {
    constexpr auto kJustBelowOne = static_cast<Real>(1 - (kWords == 1 ? 0x1p-24 : 0x1p-53));
    return portable::BitCast<Real>(portable::kBitsOfOne<Real> | Cell(words)) - kJustBelowOne;
  }

  CUMATRIX_HOST_DEVICE static void ConvertPair(const uint32* words, Real* values) {
    values[0] = Convert(words);
    values[1] = Convert(words + kWords);
  }
};

/// ln u, which reaches -22.9 in float and -36.7 in double, and is never 0.
template <class Real>
struct LogUniformVariate {
  using Value = Real;
  static constexpr int kWords = UniformVariate<Real>::kWords;

  CUMATRIX_HOST_DEVICE static Real Convert(const uint32* words) {
    if constexpr (portable::kIsFloat<Real>) {
      // All 32 bits serve the tail. The factor is just under 2^-32, to stay below 1.
      return portable::LogOfPositive(
          portable::Fma(static_cast<float>(words[0]), 0x1.fffffep-33F, 0x1p-33F));
    } else {
      return portable::LogOfPositive(UniformVariate<double>::Convert(words));
    }
  }

  CUMATRIX_HOST_DEVICE static void ConvertPair(const uint32* words, Real* values) {
    values[0] = Convert(words);
    values[1] = Convert(words + kWords);
  }
};

/// A uniform u, measured from the nearer end: u if it is below 1/2, and else u - 1. So both tails
/// keep all their digits, which in float are those of the whole word. It is never 0.
template <class Real>
struct NearerEndVariate {
  using Value = Real;
  static constexpr int kWords = UniformVariate<Real>::kWords;

  CUMATRIX_HOST_DEVICE static Real Convert(const uint32* words) {
    if constexpr (portable::kIsFloat<Real>) {
      return portable::Fma(static_cast<float>(static_cast<int32>(words[0])), 0x1p-32F, 0x1p-33F);
    } else {
      const double uniform = UniformVariate<double>::Convert(words);
      return uniform - (uniform < 0.5 ? 0.0 : 1.0);
    }
  }

  CUMATRIX_HOST_DEVICE static void ConvertPair(const uint32* words, Real* values) {
    values[0] = Convert(words);
    values[1] = Convert(words + kWords);
  }
};

/// The u of a NearerEndVariate.
template <class Real>
CUMATRIX_HOST_DEVICE Real UniformFromEnd(Real from_end) {
  return from_end + (from_end < 0 ? Real{1} : Real{0});
}

/// -ln u, with all its digits even where it is tiny.
template <class Real>
CUMATRIX_HOST_DEVICE Real ExponentialFromEnd(Real from_end) {
  const Real uniform = UniformFromEnd(from_end);
  const Real gained_in_sum = from_end < 0 ? (uniform - 1) - from_end : 0;
  return gained_in_sum - portable::LogOfPositive(uniform);
}

/// Box-Muller. The first element's words give the radius, which reaches 6.76 in float and 8.57 in
/// double. The second's give an angle in a half turn, and their top bit picks the half.
template <class Real>
struct NormalVariate {
  using Value = Real;
  static constexpr int kWords = UniformVariate<Real>::kWords;

  CUMATRIX_HOST_DEVICE static Real SignedRadius(const uint32* words) {
    return SignedRadius(LogUniformVariate<Real>::Convert(words), words);
  }
  /// From the LogUniformVariate of the words. In float, the variance may be from 1e-22 to 1.
  CUMATRIX_HOST_DEVICE static Real SignedRadius(Real log_of_uniform, const uint32* words,
                                                Real twice_variance = 2) {
    using Bits = portable::Bits<Real>;
    const Real radius = portable::SqrtOfPositive(-twice_variance * log_of_uniform);
    const Bits sign = Bits{words[kWords] & 0x80000000U} << (32 * (kWords - 1));
    return portable::BitCast<Real>(portable::BitCast<Bits>(radius) ^ sign);
  }

  CUMATRIX_HOST_DEVICE static portable::SineAndCosine<Real> Angle(const uint32* words) {
    if constexpr (portable::kIsFloat<Real>) {
      return portable::SinCosOfQuarterTurns(static_cast<float>(static_cast<int32>(words[1] << 1)) *
                                            0x1p-31F);
    } else {
      const uint32 angle_words[2] = {words[2] << 1, words[3]};
      return portable::SinCosOfQuarterTurns(
          portable::Fma(UniformVariate<double>::Convert(angle_words), 2.0, -1.0));
    }
  }

  /// The first of a pair, from the words of both.
  CUMATRIX_HOST_DEVICE static Real Convert(const uint32* words) {
    return SignedRadius(words) * Angle(words).cosine;
  }

  CUMATRIX_HOST_DEVICE static void ConvertPair(const uint32* words, Real* values) {
    FinishPair(LogUniformVariate<Real>::Convert(words), words, values);
  }
  CUMATRIX_HOST_DEVICE static void FinishPair(Real log_of_uniform, const uint32* words,
                                              Real* values) {
    const Real radius = SignedRadius(log_of_uniform, words);
    const auto angle = Angle(words);
    values[0] = radius * angle.cosine;
    values[1] = radius * angle.sine;
  }
};

/// Whether (word + 1/2) / 2^32 < p, decided exactly. So the chance is within 2^-33 of p, p >= 1
/// always hits, and p <= 0 and NaN never do.
template <class Real>
CUMATRIX_HOST_DEVICE bool IsBernoulliHit(uint32 word, Real p) {
  // Each part of the word is exact in float, and so is the difference whenever it is close.
  const auto high = static_cast<Real>(static_cast<int32>(word >> 8));
  const auto low = static_cast<Real>(static_cast<int32>(word & 0xffU));
  return portable::Fma(low, Real{0x1p-8}, Real{0x1p-9}) < portable::Fma(p, Real{0x1p24}, -high);
}

}  // namespace kaldi::internal
