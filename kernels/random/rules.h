// Which parameters a distribution takes. Each lists them, in order, as its kRules.
#pragma once

#include "base/portable-math.h"

namespace kaldi::internal {

enum class Domain {
  kFinite,
  kNotNegative,
  kPositive,
  kProbability,
  kCount,
  kPoissonMean,
  kInteger,
  kLowerBound,  ///< It may be minus infinity,
  kUpperBound,  ///< and this plus infinity.
  kChanceAboveZero,
  kChanceBelowOne,
  kAboveOne,
  kAngle,  ///< Beyond it, a Real has no digits for a part of a turn.
  kFlag,
  kAnything,
};

struct Rule {
  const char* name;
  Domain domain;
  bool is_at_least_previous = false;
};

/// A Real holds every integer up to this.
template <class Real>
constexpr Real kLargestCount = portable::kIsFloat<Real> ? 0x1p24 : 0x1p53;
/// The largest count is over 190 standard deviations above it.
template <class Real>
constexpr Real kLargestPoissonMean = portable::kIsFloat<Real> ? 1.6e7 : 9e15;

/// Whether x suits a fill of Real. T is Real, or a wider type for a value not yet rounded.
template <class Real, class T>
CUMATRIX_HOST_DEVICE bool IsIn(Domain domain, T x) {
  constexpr T kInfinity = portable::kInfinity<T>;
  switch (domain) {
    case Domain::kFinite:
      return std::abs(x) < kInfinity;
    case Domain::kNotNegative:
      return x >= 0 && x < kInfinity;
    case Domain::kPositive:
      return x > 0 && x < kInfinity;
    case Domain::kProbability:
      return x >= 0 && x <= 1;
    case Domain::kCount:
      return x >= 0 && x <= kLargestCount<Real> && std::floor(x) == x;
    case Domain::kPoissonMean:
      return x >= 0 && x <= kLargestPoissonMean<Real>;
    case Domain::kInteger:
      return std::abs(x) <= kLargestCount<Real> && std::floor(x) == x;
    case Domain::kLowerBound:
      return x < kInfinity;
    case Domain::kUpperBound:
      return x > -kInfinity;
    case Domain::kChanceAboveZero:
      return x > 0 && x <= 1;
    case Domain::kChanceBelowOne:
      return x >= 0 && x < 1;
    case Domain::kAboveOne:
      return x > 1 && x < kInfinity;
    case Domain::kAngle:
      return std::abs(x) <= kLargestCount<Real>;
    case Domain::kFlag:
      return x == 0 || x == 1;
    case Domain::kAnything:
      return true;
  }
  return false;
}

// As constants, since GPU code cannot read the array.
template <class Sampler>
constexpr int kParameterCount = std::extent_v<decltype(Sampler::kRules)>;
template <class Sampler, int kIndex>
constexpr Domain kDomainOf = Sampler::kRules[kIndex].domain;
template <class Sampler, int kIndex>
constexpr bool kIsAtLeastPrevious = Sampler::kRules[kIndex].is_at_least_previous;

/// Such a sampler limits its parameters together. FollowsJointRule() tests that, and kJointRule
/// says it.
template <class Sampler, class = void>
inline constexpr bool kHasJointRule = false;
template <class Sampler>
inline constexpr bool kHasJointRule<Sampler, std::void_t<decltype(&Sampler::FollowsJointRule)>> =
    true;

/// One element's parameters.
template <class Sampler, class Real>
struct Arguments {
  Real at[kParameterCount<Sampler>];

  template <int kIndex = 0>
  CUMATRIX_HOST_DEVICE bool AreValid() const {
    bool valid = IsIn<Real>(kDomainOf<Sampler, kIndex>, at[kIndex]);
    if constexpr (kIsAtLeastPrevious<Sampler, kIndex>) valid &= at[kIndex] >= at[kIndex - 1];
    if constexpr (kIndex + 1 < kParameterCount<Sampler>) valid &= AreValid<kIndex + 1>();
    if constexpr (kIndex == 0 && kHasJointRule<Sampler>) valid &= ToSampler().FollowsJointRule();
    return valid;
  }

  CUMATRIX_HOST_DEVICE Sampler ToSampler() const {
    return ToSampler(std::make_integer_sequence<int, kParameterCount<Sampler>>{});
  }

 private:
  template <int... kIndexes>
  CUMATRIX_HOST_DEVICE Sampler
  ToSampler(std::integer_sequence<int, kIndexes...> /*indexes*/) const {
    return Sampler{at[kIndexes]...};
  }
};

}  // namespace kaldi::internal
