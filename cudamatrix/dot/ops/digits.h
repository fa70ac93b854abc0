// How a number becomes digits of one long fixed-point sum, on either device. They go to a Sink:
//   Add(is_negative, first, digits)  adds or subtracts an array of digits, from digit `first` up;
//   Note(special)                    records a term that is not finite.
#pragma once

#include "base/integer-math.h"
#include "base/portable-math.h"

namespace kaldi::internal::dot {

/// The lowest bit is the square of the least double. The highest leaves room for 2^91 of the
/// largest products.
constexpr int kLowestExponent = -2 * 1074;
constexpr int kDigitBits = 32, kDigits = 134;

/// The words that follow the digits.
enum Special { kNan = kDigits, kPlusInfinity, kMinusInfinity, kWords };

constexpr int kFractionBits = 52;

/// A finite double's size is mantissa * 2^exponent.
struct Factors {
  uint64 mantissa;
  int exponent;
  bool is_negative;

  CUMATRIX_HOST_DEVICE explicit Factors(double x) {
    constexpr uint64 kLeadingOne = uint64{1} << kFractionBits;
    const auto bits = portable::BitCast<uint64>(x);
    const auto biased = static_cast<int>(bits >> kFractionBits & 0x7ff);
    mantissa = bits % kLeadingOne + (biased > 0 ? kLeadingOne : 0);
    exponent = (biased > 0 ? biased : 1) - 1075;
    is_negative = bits >> 63 != 0;
  }
};

/// Deposits the N words, lowest first, times 2^exponent.
template <int N, class Sink>
CUMATRIX_HOST_DEVICE void DepositWords(const uint32 (&words)[N], int exponent, bool is_negative,
                                       Sink& sink) {
  const unsigned place = exponent - kLowestExponent, shift = place % kDigitBits;
  uint32 digits[N + 1];
  CUMATRIX_UNROLL
  for (int i = 0; i <= N; ++i)
    digits[i] = HighWord(JoinWords(i > 0 ? words[i - 1] : 0, i < N ? words[i] : 0) << shift);
  sink.Add(is_negative, static_cast<int>(place / kDigitBits), digits);
}

template <class Sink>
CUMATRIX_HOST_DEVICE void DepositScaled(uint64 size, int exponent, bool is_negative, Sink& sink) {
  const uint32 words[] = {LowWord(size), HighWord(size)};
  if (size != 0) DepositWords(words, exponent, is_negative, sink);
}

CUMATRIX_HOST_DEVICE bool IsFinite(double x) { return std::abs(x) < portable::kInfinity<double>; }

template <class Sink>
CUMATRIX_HOST_DEVICE void DepositValue(double x, Sink& sink) {
  if (!IsFinite(x)) return sink.Note(x > 0 ? kPlusInfinity : x < 0 ? kMinusInfinity : kNan);
  const Factors factors(x);
  DepositScaled(factors.mantissa, factors.exponent, factors.is_negative, sink);
}

template <class Sink>
CUMATRIX_HOST_DEVICE void DepositProduct(double x, double y, Sink& sink) {
  if (!IsFinite(x) || !IsFinite(y)) return DepositValue(x * y, sink);
  const Factors a(x), b(y);
  const uint64 low = a.mantissa * b.mantissa, high = HighHalfOfProduct(a.mantissa, b.mantissa);
  const uint32 words[] = {LowWord(low), HighWord(low), LowWord(high), HighWord(high)};
  DepositWords(words, a.exponent + b.exponent, a.is_negative != b.is_negative, sink);
}

/// The CPU's Sink. It leaves the carries in the words, which have room for 2^31 deposits.
struct WordSink {
  int64* words;

  template <int N>
  void Add(bool is_negative, int first, const uint32 (&digits)[N]) const {
    const int64 sign = 1 - 2 * int64{is_negative};  // A branch would be a guess.
    CUMATRIX_UNROLL
    for (int i = 0; i < N; ++i) words[first + i] += sign * digits[i];
  }
  void Note(Special special) const { words[special] = 1; }
};

}  // namespace kaldi::internal::dot
