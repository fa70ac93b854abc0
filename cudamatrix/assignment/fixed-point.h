#pragma once

#include <array>
#include <bit>
#include <cmath>

#include "base/kaldi-types.h"

namespace kaldi::internal::assign {

/// A finite double's size as an odd number times a power of two. Zero has no digits.
struct OddMultiple {
  explicit OddMultiple(double x) {
    const auto bits = std::bit_cast<uint64>(x);
    const auto biased = static_cast<int>(bits >> 52 & 0x7ff);
    digits = (bits & ((uint64{1} << 52) - 1)) | (biased > 0 ? uint64{1} << 52 : 0);
    const int zeros = digits == 0 ? 0 : std::countr_zero(digits);
    digits >>= zeros;
    exponent = std::max(biased, 1) - 1075 + zeros;
  }

  uint64 digits;
  int exponent;
};

/// A whole number of units, in two's complement. Its sums are exact as long as they fit.
template <int kWords>
class FixedPoint {
 public:
  FixedPoint() = default;
  /// `x` is a multiple of 2^unit.
  FixedPoint(double x, int unit) {
    if (x == 0) return;
    const OddMultiple size(x);
    const int word = (size.exponent - unit) / 64, shift = (size.exponent - unit) % 64;
    words_[word] = size.digits << shift;
    if (shift > 0 && word + 1 < kWords) words_[word + 1] = size.digits >> (64 - shift);
    if (x < 0) *this = FixedPoint() - *this;
  }

  FixedPoint operator+(const FixedPoint& other) const { return Plus(other, 0); }
  FixedPoint operator-(const FixedPoint& other) const { return Plus(other, ~uint64{0}); }
  bool operator<(const FixedPoint& other) const { return (*this - other).IsNegative(); }
  bool operator==(const FixedPoint& other) const = default;

  double Rounded(int unit) const {
    if (IsNegative()) return -(FixedPoint() - *this).Rounded(unit);
    long double sum = 0;
    for (int i = 0; i < kWords; ++i)
      sum += std::ldexp(static_cast<long double>(words_[i]), 64 * i + unit);
    return static_cast<double>(sum);
  }

 private:
  bool IsNegative() const { return words_.back() >> 63 != 0; }

  /// With all bits of `flip` set, it subtracts.
  FixedPoint Plus(const FixedPoint& other, uint64 flip) const {
    FixedPoint sum;
    uint64 carry = flip & 1;
    for (int i = 0; i < kWords; ++i) {
      const uint64 partial = words_[i] + (other.words_[i] ^ flip);
      sum.words_[i] = partial + carry;
      carry = partial < words_[i] || sum.words_[i] < partial ? 1 : 0;
    }
    return sum;
  }

  std::array<uint64, kWords> words_{};  ///< The lowest first.
};

}  // namespace kaldi::internal::assign
