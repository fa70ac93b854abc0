// Statistics of any number of values, gathered in one pass.
#pragma once

#include <cmath>
#include <vector>

#include "kernels/span.h"

namespace kaldi::internal {

/// Of finite values. Long doubles keep the fourth power of any double from overflowing.
struct Moments {
  void Merge(const Moments& other);

  // Those of the population. Each is NaN where it has no meaning.
  double Mean() const { return count > 0 ? static_cast<double>(mean) : NAN; }
  double Variance() const { return static_cast<double>(second / count); }
  double Deviation() const { return static_cast<double>(std::sqrt(second / count)); }
  double Skewness() const;
  /// 0 for a normal distribution.
  double ExcessKurtosis() const;

  long double count = 0, mean = 0;
  long double second = 0, third = 0, fourth = 0;  ///< Sums of powers of differences from the mean.
};

/// Its bins have a width of a power of two, so that they can merge as the range grows and still be
/// exact. Each includes its lower edge.
class Histogram {
 public:
  /// It will use from half of them to all. There are at least two.
  explicit Histogram(int32 most_bins) : most_bins_(most_bins) {}

  /// Makes room for all values so far, which lie from `min` to `max`, and perhaps more.
  void Cover(double min, double max);
  void Add(double value) { ++counts_[is_one_value_ ? 0 : BinOf(value) - first_bin_]; }

  const std::vector<int64>& Counts() const { return counts_; }
  /// One more than the counts. If all values are equal, both are that value.
  std::vector<double> Edges() const;

 private:
  int64 BinOf(double value) const {
    const double bin = std::floor(value * scale_);
    return bin == 0 && value < 0 ? -1 : static_cast<int64>(bin);  // The product may underflow.
  }

  const int32 most_bins_;
  bool is_one_value_ = true;
  double one_value_ = 0;
  int exponent_ = 0;  // A bin's width is 2 to this power, and scale_ is 1 over that.
  double scale_ = 1;
  int64 first_bin_ = 0;
  std::vector<int64> counts_;
};

struct Summary {
  explicit Summary(int32 most_bins) : histogram(most_bins) {}

  /// `values` is in host memory.
  template <class Real>
  void Add(const Span<Real>& values);

  int64 count = 0, zeros = 0, nans = 0, plus_infinities = 0, minus_infinities = 0;
  // The rest leave out NaN and infinities.
  double min = NAN, max = NAN;
  long double sum = 0;
  Moments moments;
  Histogram histogram;
};

}  // namespace kaldi::internal
