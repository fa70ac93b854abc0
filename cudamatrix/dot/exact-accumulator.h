#pragma once

#include <array>
#include <iosfwd>

#include "base/kaldi-types.h"

namespace kaldi {

/// A sum of doubles and of their products, with no rounding. Its value does not depend on the order
/// of the terms, or on how they were split among accumulators. It starts at 0. It is plain data of
/// 1,096 bytes, with room for 2^91 of the largest products.
class ExactAccumulator {
 public:
  /// The state as integers. Word i of the first 134 counts units of 2^(32 i - 2148). Each of those
  /// is from 0 to 2^32 - 1, except the last, which has the sign. The other three words are 1 if
  /// there was a NaN, a plus infinity or a minus infinity.
  using Words = std::array<int64, 137>;

  ExactAccumulator() = default;
  /// Takes what AsWords() gave, or the elementwise sum of up to 2^31 such arrays. So any transport
  /// that can add integers can merge accumulators. It throws if no such sum could give these words.
  explicit ExactAccumulator(const Words& words);
  /// The state as integers.
  const Words& AsWords() const { return words_; }

  /// Adds a number, a product or another accumulator, exactly.
  void Add(double x);
  void AddProduct(double x, double y);
  ExactAccumulator& operator+=(const ExactAccumulator& other);

  /// The nearest float or double, with ties to even. NaN and infinities follow IEEE's rules, and a
  /// sum of exactly zero is +0.
  template <class Real>
  Real Round() const;

  bool operator==(const ExactAccumulator& other) const { return words_ == other.words_; }
  bool operator!=(const ExactAccumulator& other) const { return words_ != other.words_; }

  /// Writes or reads `<ExactAccumulator> <Version> 1`, the words as a Kaldi vector of integers, and
  /// `</ExactAccumulator>`. A failed read changes nothing.
  void Write(std::ostream& os, bool binary) const;
  void Read(std::istream& is, bool binary);

 private:
  Words words_{};
};

}  // namespace kaldi
