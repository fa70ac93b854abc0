// The fast way to add exactly, on either device. Adding 1.5 * 2^k to a small enough double rounds
// it to a multiple of 2^(k - 52), and leaves that multiple in the result's low bits, which can be
// summed as integers. A second such step takes what the first left over. A batch of terms that
// leaves nothing after that was added exactly, and any other goes to the long sum term by term.
#pragma once

#include "cudamatrix/dot/ops/digits.h"

namespace kaldi::internal::dot {

/// A term that a double holds exactly.
struct ShortTerm {
  static constexpr int kParts = 1;
  double value;

  CUMATRIX_HOST_DEVICE double Part(int /*part*/) const { return value; }
  CUMATRIX_HOST_DEVICE static bool Vanishes() { return false; }
  template <class Sink>
  CUMATRIX_HOST_DEVICE void Deposit(Sink& sink) const {
    DepositValue(value, sink);
  }
};

/// A product of doubles. Its parts are the rounded product and the error of that.
struct LongTerm {
  static constexpr int kParts = 2;
  double x, y;

  CUMATRIX_HOST_DEVICE double Part(int part) const {
    return part == 0 ? x * y : portable::Fma(x, y, -(x * y));
  }
  /// Whether the parts are 0 although the term is not.
  CUMATRIX_HOST_DEVICE bool Vanishes() const { return (x * y == 0) & (x != 0) & (y != 0); }
  template <class Sink>
  CUMATRIX_HOST_DEVICE void Deposit(Sink& sink) const {
    DepositProduct(x, y, sink);
  }
};

CUMATRIX_HOST_DEVICE ShortTerm TermOf(double x) { return {x}; }
CUMATRIX_HOST_DEVICE ShortTerm TermOf(float x, float y) { return {double{x} * y}; }
CUMATRIX_HOST_DEVICE LongTerm TermOf(double x, double y) { return {x, y}; }

template <class... Operands>
using TermOfOperands = decltype(TermOf(typename Operands::Value{}...));

// A GPU keeps a batch in registers, and the CPU vectorises the loop over it.
#ifdef __CUDA_ARCH__
#define CUMATRIX_OVER_A_BATCH CUMATRIX_UNROLL
#define CUMATRIX_RARELY_CALLED __device__ __noinline__
#else
#define CUMATRIX_OVER_A_BATCH
#define CUMATRIX_RARELY_CALLED CUMATRIX_HOST_DEVICE
#endif

template <class Term, class Sink>
CUMATRIX_RARELY_CALLED void DepositTerm(Term term, Sink sink) {
  term.Deposit(sink);
}

/// Takes terms below 2^(top - 1) whose parts each end within 102 bits of their own top.
template <class Term>
class Window {
 public:
  /// Each adds at most 2^51 to a sum.
  static constexpr int kMaxTerms = 2048;

  /// Adds term_at(0) to term_at(count - 1), here or to the sink. There are kMaxTerms at most.
  template <class TermAt, class Sink>
  CUMATRIX_HOST_DEVICE void Add(int count, const TermAt& term_at, Sink sink) {
    if (held_ + count > kMaxTerms) Flush(sink);
    const bool is_hopeful = misses_ < kPatience || misses_ % kPatience == 0;
    if (is_hopeful && AimAndAdd(count, term_at, sink)) {
      misses_ = 0;
      return;
    }
    ++misses_;
    CUMATRIX_OVER_A_BATCH
    for (int i = 0; i < count; ++i) DepositTerm(term_at(i), sink);
  }

  template <class Sink>
  CUMATRIX_HOST_DEVICE void Flush(Sink sink) {
    if (held_ == 0) return;
    CUMATRIX_UNROLL
    for (int bin = 0; bin < kBins; ++bin) {
      const bool is_negative = sums_[bin] >> 63 != 0;
      DepositScaled(is_negative ? 0 - sums_[bin] : sums_[bin], ExponentOf(bin) - kFractionBits,
                    is_negative, sink);
      sums_[bin] = 0;
    }
    held_ = 0;
  }

 private:
  static constexpr int kBins = 2 * Term::kParts;
  /// Between these nothing overflows, and no part that fits has underflowed.
  static constexpr int kLowestTop = -800, kHighestTop = 1020;
  /// Room for later terms that are larger.
  static constexpr int kMargin = 10;
  /// After this many batches in a row have not fitted, only one in this many is tried.
  static constexpr uint32 kPatience = 8;

  /// A part has two bins. What one leaves is half of its last place at most, as is a product's
  /// error.
  CUMATRIX_HOST_DEVICE int ExponentOf(int bin) const { return top_ - bin / 2 * 52 - bin % 2 * 51; }

  template <class TermAt>
  CUMATRIX_HOST_DEVICE static int TopFor(int count, const TermAt& term_at) {
    int64 largest = 0;
    CUMATRIX_OVER_A_BATCH
    for (int i = 0; i < count; ++i) {
      const auto size = portable::BitCast<int64>(std::abs(term_at(i).Part(0)));
      largest = size > largest ? size : largest;
    }
    const int top = static_cast<int>(largest >> kFractionBits) - 1023 + kMargin;
    return top < kLowestTop ? kLowestTop : top > kHighestTop ? kHighestTop : top;
  }

  /// Moves the window if that may help. False if the terms still do not fit.
  template <class TermAt, class Sink>
  CUMATRIX_HOST_DEVICE bool AimAndAdd(int count, const TermAt& term_at, Sink sink) {
    for (bool is_aimed = false; !TryToAdd(count, term_at); is_aimed = true) {
      const int top = is_aimed ? top_ : TopFor(count, term_at);
      if (top == top_) return false;
      Flush(sink);
      top_ = top;
    }
    return true;
  }

  /// Changes nothing if a term does not fit.
  template <class TermAt>
  CUMATRIX_HOST_DEVICE bool TryToAdd(int count, const TermAt& term_at) {
    uint64 offsets[kBins], sums[kBins] = {}, changed = 0, left = 0;
    CUMATRIX_UNROLL
    for (int bin = 0; bin < kBins; ++bin)
      offsets[bin] = static_cast<uint64>(2 * (ExponentOf(bin) + 1023) + 1) << (kFractionBits - 1);
    CUMATRIX_OVER_A_BATCH
    for (int i = 0; i < count; ++i) {
      const Term term = term_at(i);
      left |= term.Vanishes() ? ~uint64{0} : 0;
      double rest = 0;
      CUMATRIX_UNROLL
      for (int bin = 0; bin < kBins; ++bin) {
        if (bin % 2 == 0) rest = term.Part(bin / 2);
        const auto offset = portable::BitCast<double>(offsets[bin]);
        const double shifted = rest + offset;
        rest -= shifted - offset;
        sums[bin] += portable::BitCast<uint64>(shifted);
        if (bin == 0) changed |= portable::BitCast<uint64>(shifted) ^ offsets[0];
        if (bin % 2 == 1) left |= portable::BitCast<uint64>(rest);
      }
    }
    // A term that is too large, or not finite, changes the exponent. What is left may be -0.
    if (changed >> kFractionBits != 0 || left << 1 != 0) return false;
    CUMATRIX_UNROLL
    for (int bin = 0; bin < kBins; ++bin) sums_[bin] += sums[bin] - count * offsets[bin];
    held_ += count;
    return true;
  }

  int top_ = kMargin, held_ = 0;
  uint32 misses_ = 0;
  uint64 sums_[kBins] = {};
};

}  // namespace kaldi::internal::dot
