#include "util/summary.h"

#include <algorithm>
#include <array>
#include <cfloat>
#include <span>
#include <utility>

namespace kaldi::internal {
namespace {

void AddFinite(std::span<const double> values, Summary* summary) {
  if (values.empty()) return;
  const auto [least, greatest] = std::minmax_element(values.begin(), values.end());
  summary->min = std::fmin(summary->min, *least);
  summary->max = std::fmax(summary->max, *greatest);
  summary->histogram.Cover(summary->min, summary->max);
  long double sum = 0, second = 0, third = 0, fourth = 0;
  for (const double value : values) summary->histogram.Add(value);
  for (const double value : values) sum += value;
  const long double mean = *least == *greatest ? *least : sum / values.size();
  for (const double value : values) {
    const long double difference = value - mean, square = difference * difference;
    second += square;
    third += square * difference;
    fourth += square * square;
  }
  summary->sum += sum;
  summary->moments.Merge({static_cast<long double>(values.size()), mean, second, third, fourth});
}

}  // namespace

// Each part's sums are moved to the joint mean by the binomial theorem.
void Moments::Merge(const Moments& other) {
  Moments joint{count + other.count};
  joint.mean = mean + (other.mean - mean) * (other.count / joint.count);
  for (const Moments& part : {*this, other}) {
    const long double shift = part.mean - joint.mean, square = shift * shift;
    joint.second += part.second + part.count * square;
    joint.third += part.third + shift * (3 * part.second + part.count * square);
    joint.fourth +=
        part.fourth + 4 * shift * part.third + square * (6 * part.second + part.count * square);
  }
  *this = joint;
}

double Moments::Skewness() const {
  return static_cast<double>(std::sqrt(count) * third / (second * std::sqrt(second)));
}

double Moments::ExcessKurtosis() const {
  return static_cast<double>(count * fourth / (second * second) - 3);
}

void Histogram::Cover(double min, double max) {
  if (min == max) {
    one_value_ = min;
    counts_.resize(1);
    return;
  }
  const int old_exponent = exponent_;
  // No finer than the values themselves, so that a bin's number fits 64 bits.
  const int finest = std::max(std::ilogb(std::max(-min, max)) - DBL_MANT_DIG + 1, DBL_MIN_EXP);
  for (exponent_ = is_one_value_ ? finest : std::max(exponent_, finest);; ++exponent_) {
    scale_ = std::ldexp(1.0, -exponent_);
    if (BinOf(max) - BinOf(min) < most_bins_) break;
  }
  std::vector<int64> counts(BinOf(max) - BinOf(min) + 1);
  for (int64 i = 0; i < std::ssize(counts_); ++i) {
    const int64 bin = is_one_value_ ? BinOf(one_value_)
                                    : (first_bin_ + i) >> std::min(exponent_ - old_exponent, 63);
    counts[bin - BinOf(min)] += counts_[i];
  }
  counts_ = std::move(counts);
  first_bin_ = BinOf(min);
  is_one_value_ = false;
}

std::vector<double> Histogram::Edges() const {
  if (is_one_value_) return std::vector<double>(2 * counts_.size(), one_value_);
  std::vector<double> edges;
  for (int64 bin = first_bin_; bin <= first_bin_ + std::ssize(counts_); ++bin) {
    edges.push_back(std::clamp(std::ldexp(static_cast<double>(bin), exponent_), -DBL_MAX, DBL_MAX));
  }
  return edges;
}

template <class Real>
void Summary::Add(const Span<Real>& values) {
  std::array<double, 4096> finite;
  size_t held = 0;
  for (int64 row = 0; row < values.rows; ++row) {
    for (const Real value : std::span(values.Row(row), values.cols)) {
      if (std::isfinite(value)) {
        zeros += value == 0 ? 1 : 0;
        finite[held++] = value;
        if (held == finite.size()) AddFinite({finite.data(), std::exchange(held, 0)}, this);
      } else {
        ++(std::isnan(value) ? nans : value > 0 ? plus_infinities : minus_infinities);
      }
    }
  }
  AddFinite({finite.data(), held}, this);
  count += values.Size();
}

template void Summary::Add(const Span<float>&);
template void Summary::Add(const Span<double>&);

}  // namespace kaldi::internal
