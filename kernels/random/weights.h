// Draws from a row of weights. The weights become integers, whose sums are exact, so no order of
// addition can change a result. A row has Length(), and Total(reducer, begin, end).
#pragma once

#include "kernels/random/counts.h"

namespace kaldi::internal {

/// The largest weight, or infinity if any is negative or NaN.
template <class Real>
struct LargestWeight {
  static_assert(std::is_floating_point_v<Real>, "weights must be floats or doubles");
  static constexpr bool kPicks = true;
  using Total = Real;
  CUMATRIX_HOST_DEVICE static Real Start() { return 0; }
  CUMATRIX_HOST_DEVICE static Real Add(Real total, Real weight) {
    return Merge(total, weight >= 0 ? weight : portable::kInfinity<Real>);
  }
  CUMATRIX_HOST_DEVICE static Real Merge(Real a, Real b) { return b > a ? b : a; }
};

/// Turns weights into shares, and sums those. The power of two is the greatest that keeps a row of
/// copies of the largest weight, its length rounded up to a power of two, below 2^63.
template <class Real>
struct SumOfShares {
  using Total = int64;
  Real factors[2];  // One alone could overflow.

  CUMATRIX_HOST_DEVICE SumOfShares(Real largest, int32 length) : factors{} {
    const bool is_tiny = largest < portable::kSmallestNormal<Real>;
    const auto bits = portable::BitCast<portable::Bits<Real>>(
        is_tiny ? largest * static_cast<Real>(0x1p64) : largest);
    constexpr int kBias = std::numeric_limits<Real>::max_exponent - 1;
    const int exponent =
        static_cast<int>(bits >> portable::kFractionBits<Real>) - kBias - (is_tiny ? 64 : 0);
    const int shift = 62 - CeilingOfLog2(length) - exponent;
    factors[0] = portable::PowerOfTwo<Real>(shift / 2);
    factors[1] = portable::PowerOfTwo<Real>(shift - shift / 2);
  }

  CUMATRIX_HOST_DEVICE int64 ShareOf(Real weight) const {
    return static_cast<int64>(weight * factors[0] * factors[1]);
  }

  CUMATRIX_HOST_DEVICE static int64 Start() { return 0; }
  CUMATRIX_HOST_DEVICE int64 Add(int64 total, Real weight) const { return total + ShareOf(weight); }
  CUMATRIX_HOST_DEVICE static int64 Merge(int64 a, int64 b) { return a + b; }
};

/// A row that one thread reads.
template <class Real>
struct WeightArray {
  const Real* weights;
  int32 length;

  CUMATRIX_HOST_DEVICE int32 Length() const { return length; }
  template <class Reducer>
  CUMATRIX_HOST_DEVICE typename Reducer::Total Total(Reducer reducer, int64 begin,
                                                     int64 end) const {
    auto total = reducer.Start();
    for (int64 i = begin; i < end; ++i) total = reducer.Add(total, weights[i]);
    return total;
  }
};

/// The first column whose running share exceeds the fraction of the total that `word` gives,
/// or -1 if the weights are not valid. Every row of one length makes the same calls.
CUMATRIX_CALLS_ONE_DEVICE
template <class Real, class Row>
CUMATRIX_HOST_DEVICE int32 PickColumn(const Row& row, uint64 word) {
  const Real largest = row.Total(LargestWeight<Real>{}, 0, row.Length());
  const bool is_valid = IsIn<Real>(Domain::kPositive, largest);
  const int64 end = is_valid ? row.Length() : 0;
  const SumOfShares<Real> sum(is_valid ? largest : 1, row.Length());
  const auto sum_from = [&](int64 begin, int64 count) {
    return row.Total(sum, begin, begin + count < end ? begin + count : end);
  };
  int64 column = 0, rest = 0;
  const auto pass_over = [&](int64 count, int64 shares) {
    const bool passes = rest >= shares;
    rest -= passes ? shares : 0;
    column += passes ? count : 0;
    return passes;
  };

  // With the total taken in quarters, only one of them must be read again.
  const int64 quarter = DivideRoundingUp(int64{1} << CeilingOfLog2(row.Length()), 4);
  int64 quarters[4];
  CUMATRIX_UNROLL
  for (int i = 0; i < 4; ++i) quarters[i] = sum_from(i * quarter, quarter);
  rest = static_cast<int64>(
      HighHalfOfProduct(word, quarters[0] + quarters[1] + quarters[2] + quarters[3]));
  const bool is_late = pass_over(2 * quarter, quarters[0] + quarters[1]);
  pass_over(quarter, is_late ? quarters[2] : quarters[0]);
  for (int64 half = quarter / 2; half > 0; half /= 2) pass_over(half, sum_from(column, half));
  return is_valid ? static_cast<int32>(column) : -1;
}

/// For weights that are shares already.
struct GivenShares {
  CUMATRIX_HOST_DEVICE static int64 ShareOf(int64 weight) { return weight; }
};

/// Deals trials out, with one binomial for each weight. `counts` may be `weights`.
template <class Generator, class Scale, class T>
CUMATRIX_HOST_DEVICE void DealByShares(Generator* generator, double trials, Scale scale,
                                       const T* weights, int32 length, T* counts) {
  int64 shares_left = 0;
  for (int32 i = 0; i < length; ++i) shares_left += scale.ShareOf(weights[i]);
  double trials_left = trials;
  for (int32 i = 0; i < length; ++i) {
    const int64 share = scale.ShareOf(weights[i]), later = shares_left - share;
    double count = 0;
    if (share > 0 && trials_left > 0) {
      // A chance near 1 would round away the later columns.
      const double chance =
          static_cast<double>(share < later ? share : later) / static_cast<double>(shares_left);
      const double rarer =
          later == 0 ? 0 : DrawFrom(BinomialSampler<double>(trials_left, chance), generator);
      count = share < later ? rarer : trials_left - rarer;
    }
    counts[i] = static_cast<T>(count);
    trials_left -= count;
    shares_left = later;
  }
}

template <class Real>
CUMATRIX_HOST_DEVICE bool CanDeal(Real n, Real largest_weight) {
  return IsIn<Real>(Domain::kPositive, largest_weight) && IsIn<Real>(Domain::kCount, n);
}

/// The same for a whole row. If n or the weights are not valid, every count is NaN.
template <class Real, class Generator>
CUMATRIX_HOST_DEVICE void DealTrials(Generator* generator, Real n, const Real* weights,
                                     int32 length, Real* counts) {
  const Real largest = WeightArray<Real>{weights, length}.Total(LargestWeight<Real>{}, 0, length);
  if (CanDeal(n, largest)) {
    DealByShares(generator, n, SumOfShares<Real>(largest, length), weights, length, counts);
  } else {
    for (int32 i = 0; i < length; ++i) counts[i] = portable::kNan<Real>;
  }
}

}  // namespace kaldi::internal
