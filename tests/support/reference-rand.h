// The random streams as docs/random.md defines them, written plainly and apart from the library.
#pragma once

#include <array>
#include <cmath>
#include <cstdint>
#include <numbers>
#include <vector>

#include "kernels/random/rand-options.h"

namespace kaldi::test {

using Words4 = std::array<uint32_t, 4>;

inline Words4 ReferencePhilox(uint64_t seed, uint64_t subsequence, uint64_t block) {
  const auto low = [](uint64_t x) { return static_cast<uint32_t>(x); };
  Words4 c = {low(block), low(block >> 32), low(subsequence), low(subsequence >> 32)};
  uint32_t k0 = low(seed), k1 = low(seed >> 32);
  for (int round = 0; round < 10; ++round, k0 += 0x9E3779B9, k1 += 0xBB67AE85) {
    const uint64_t p0 = 0xD2511F53ULL * c[0], p1 = 0xCD9E8D57ULL * c[2];
    c = {low(p1 >> 32) ^ c[1] ^ k0, low(p1), low(p0 >> 32) ^ c[3] ^ k1, low(p0)};
  }
  return c;
}

inline uint32_t ReferenceTausworthe(Words4& z) {
  z[0] = ((z[0] & ~1U) << 12) ^ (((z[0] << 13) ^ z[0]) >> 19);
  z[1] = ((z[1] & ~7U) << 4) ^ (((z[1] << 2) ^ z[1]) >> 25);
  z[2] = ((z[2] & ~15U) << 17) ^ (((z[2] << 3) ^ z[2]) >> 11);
  z[3] = 1664525 * z[3] + 1013904223;
  return (z[0] ^ z[1] ^ z[2] ^ z[3]) * 0x9E3779B1;
}

class ReferenceRand {
 public:
  explicit ReferenceRand(const RandOptions& options) : options_(options) {}

  std::vector<uint32_t> Words(size_t elements, size_t per_element) {
    std::vector<uint32_t> words((elements + 3) / 4 * 4 * per_element);
    for (size_t i = 0; i < words.size(); ++i) {
      words[i] = options_.engine == RandEngine::kPhilox
                     ? ReferencePhilox(options_.seed, calls_, i / 4)[i % 4]
                     : ReferenceTausworthe(State(i / per_element % options_.max_states));
    }
    ++calls_;
    return words;
  }

  template <class Real>
  std::vector<Real> Uniform(size_t elements) {
    constexpr size_t kWords = sizeof(Real) / 4;
    const std::vector<uint32_t> words = Words(elements, kWords);
    std::vector<Real> values(elements);
    for (size_t e = 0; e < elements; ++e) {
      values[e] = static_cast<Real>(kWords == 1 ? ((words[e] >> 9) + 0.5) / 0x1p23
                                                : Uniform52(words[2 * e], words[2 * e + 1]));
    }
    return values;
  }

  /// With the standard library's functions, so only close to the library's values.
  template <class Real>
  std::vector<double> Normal(size_t elements) {
    constexpr size_t kWords = sizeof(Real) / 4;
    const std::vector<uint32_t> words = Words(elements, kWords);
    std::vector<double> values(elements);
    for (size_t e = 0; e < elements; ++e) {
      const uint32_t* w = &words[e / 2 * 2 * kWords];
      const double u = kWords == 1 ? std::fma(static_cast<float>(w[0]), 0x1.fffffep-33F, 0x1p-33F)
                                   : Uniform52(w[0], w[1]);
      const double x = kWords == 1 ? static_cast<int32_t>(w[1] << 1) / 0x1p31
                                   : 2 * Uniform52(w[kWords] << 1, w[kWords + 1]) - 1;
      const double angle = std::numbers::pi * (x / 2 + (w[kWords] >> 31));
      values[e] = std::sqrt(-2 * std::log(u)) * (e % 2 == 0 ? std::cos(angle) : std::sin(angle));
    }
    return values;
  }

  template <class Real>
  std::vector<Real> Bernoulli(const std::vector<Real>& probs) {
    const std::vector<uint32_t> words = Words(probs.size(), 1);
    std::vector<Real> values(probs.size());
    for (size_t e = 0; e < probs.size(); ++e) values[e] = (words[e] + 0.5) / 0x1p32 < probs[e];
    return values;
  }

 private:
  static double Uniform52(uint32_t high, uint32_t low) {
    return ((high >> 6) * 0x1p26 + (low >> 6) + 0.5) / 0x1p52;
  }

  Words4& State(size_t index) {
    while (states_.size() <= index) {
      Words4& z = states_.emplace_back(ReferencePhilox(options_.seed, ~0ULL, states_.size()));
      constexpr Words4 kLeast = {2, 8, 16, 0};
      for (int i = 0; i < 4; ++i) z[i] += z[i] < kLeast[i] ? kLeast[i] : 0;
    }
    return states_[index];
  }

  RandOptions options_;
  uint64_t calls_ = 0;
  std::vector<Words4> states_;
};

}  // namespace kaldi::test
