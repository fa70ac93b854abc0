// What the rejection samplers share. A sampler is made from valid parameters, and has
//   Value, kRules, kWords  its result, its parameters, and the words that one attempt takes;
//   Try(words)             one attempt, which depends on no other, so attempts can be regrouped;
//   Fallback()             a value in its range, for a generator that is stuck.
// No product in a sampler feeds a sum, except through Fma. So a compiler that fuses the two has
// nothing to fuse, and users' kernels get the library's bits.
#pragma once

#include "kernels/random/rules.h"
#include "kernels/random/stream.h"

namespace kaldi::internal {

template <class Value>
struct Trial {
  Value value;
  bool accepted;
};

/// An attempt succeeds about half the time at worst, so a sound generator never gets this far.
constexpr int kMostAttempts = 128;

template <int kCount>
struct Words {
  uint32 at[kCount];
};

// nvcc would compile a call to the other device's generator into nothing. These have no definition,
// so such a program fails to link instead.
uint32 CurandStatesWorkOnlyInDeviceCode();
#ifdef __CUDACC__
__device__ uint32 StandardEnginesWorkOnlyInHostCode();
#endif

template <class Generator, class = void>
inline constexpr bool kIsMersenneTwister = false;
template <class Generator>
inline constexpr bool kIsMersenneTwister<Generator, std::void_t<decltype(Generator::tempering_u)>> =
    true;

CUMATRIX_CALLS_ONE_DEVICE
template <class Generator>
CUMATRIX_HOST_DEVICE uint32 NextWord([[maybe_unused]] Generator* generator) {
  if constexpr (std::is_invocable_v<Generator&>) {
    static_assert(Generator::min() == 0 && Generator::max() == 0xffffffffU,
                  "the generator must give 32 bits at a time");
#ifdef __CUDA_ARCH__
    if (kIsMersenneTwister<Generator>) return StandardEnginesWorkOnlyInHostCode();
#endif
    return static_cast<uint32>((*generator)());
  } else {
#ifdef __CUDA_ARCH__
    return curand(generator);
#else
    return CurandStatesWorkOnlyInDeviceCode();
#endif
  }
}

template <int kCount, class Generator>
CUMATRIX_HOST_DEVICE Words<kCount> NextWords(Generator* generator) {
  Words<kCount> words;
  if constexpr (std::is_same_v<Generator, RandStream> && kCount % 4 == 0) {
    CUMATRIX_UNROLL
    for (int i = 0; i < kCount; i += 4) memcpy(words.at + i, generator->NextBlock().at, 16);
  } else {
    CUMATRIX_UNROLL
    for (uint32& word : words.at) word = NextWord(generator);
  }
  return words;
}

template <class Generator>
CUMATRIX_HOST_DEVICE uint64 NextLongWord(Generator* generator) {
  const Words<2> words = NextWords<2>(generator);
  return JoinWords(words.at[1], words.at[0]);
}

/// Such a sampler has TryQuickly(words). If that accepts, Try(words) would accept the same value.
template <class Sampler, class = void>
inline constexpr bool kHasShortcut = false;
template <class Sampler>
inline constexpr bool kHasShortcut<Sampler, std::void_t<decltype(&Sampler::TryQuickly)>> = true;

template <class Sampler>
CUMATRIX_HOST_DEVICE Trial<typename Sampler::Value> FirstTry(const Sampler& sampler,
                                                             const uint32* words) {
  if constexpr (kHasShortcut<Sampler>) {
    return sampler.TryQuickly(words);
  } else {
    return sampler.Try(words);
  }
}

/// The definition of a draw. The fills get the same values in another order of work.
template <class Sampler, class Generator>
CUMATRIX_HOST_DEVICE typename Sampler::Value DrawFrom(const Sampler& sampler,
                                                      Generator* generator) {
  for (int attempt = 0; attempt < kMostAttempts; ++attempt) {
    const Words<Sampler::kWords> words = NextWords<Sampler::kWords>(generator);
    Trial<typename Sampler::Value> trial = FirstTry(sampler, words.at);
    if (kHasShortcut<Sampler> && !trial.accepted) trial = sampler.Try(words.at);
    if (trial.accepted) return trial.value;
  }
  return sampler.Fallback();
}

}  // namespace kaldi::internal
