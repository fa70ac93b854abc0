#include "tests/support/theory.h"

#include <algorithm>
#include <cmath>
#include <limits>
#include <numbers>
#include <numeric>

namespace kaldi::test {
namespace {

long double NormalDensity(long double z) {
  return std::exp(-z * z / 2) / std::sqrt(2 * std::numbers::pi_v<long double>);
}

/// 1 + r(0) + r(0) r(1) + ...
long double SumOfSeries(const std::function<long double(long double)>& ratio) {
  long double sum = 1, term = 1;
  for (int64 i = 0; term > sum * 1e-20L; ++i) sum += term *= ratio(i);
  return sum;
}

}  // namespace

CountTheory CountTheory::Binomial(double n, double p) {
  const long double chance = p, variance = n * chance * (1 - chance);
  return {n * chance, variance, variance * (1 - 2 * chance), n,
          [=](long double k) { return (n - k) * chance / ((k + 1) * (1 - chance)); }};
}

CountTheory CountTheory::Poisson(double mean) {
  return {mean, mean, mean, 0x1p53, [=](long double k) { return mean / (k + 1); }};
}

CountTheory::CountTheory(long double centre, long double variance, long double third_cumulant,
                         double most, const std::function<long double(long double)>& ratio)
    : mean(centre),
      stddev(std::sqrt(variance)),
      first(std::max(0.0, static_cast<double>(std::floor(mean - 11 * stddev - 30)))),
      last(std::min(most, static_cast<double>(std::ceil(mean + 11 * stddev + 30)))),
      skew_(third_cumulant / variance / stddev) {
  if (stddev > 1e5) return;
  masses_.resize(static_cast<size_t>(last - first) + 1);
  const auto peak = static_cast<size_t>(std::round(mean) - first);
  masses_[peak] = 1;
  for (size_t i = peak + 1; i < masses_.size(); ++i)
    masses_[i] = masses_[i - 1] * ratio(first + (i - 1.0L));
  for (size_t i = peak; i-- > 0;) masses_[i] = masses_[i + 1] / ratio(first + (i + 0.0L));
  const long double total = std::accumulate(masses_.begin(), masses_.end(), 0.0L);
  for (long double& mass : masses_) mass /= total;
  std::partial_sum(masses_.begin(), masses_.end(), std::back_inserter(sums_));
}

long double CountTheory::Mass(double k) const {
  if (k < first || k > last) return 0;
  if (!masses_.empty()) return masses_[static_cast<size_t>(k - first)];
  const long double z = (k - mean) / stddev;
  return NormalDensity(z) / stddev * (1 + skew_ / 6 * z * (z * z - 3));
}

long double CountTheory::Cdf(double k) const {
  if (k < first || k >= last) return k < first ? 0 : 1;
  if (!sums_.empty()) return sums_[static_cast<size_t>(k - first)];
  const long double z = (k + 0.5L - mean) / stddev;
  return NormalTail(-z) - NormalDensity(z) * skew_ / 6 * (z * z - 1);
}

long double GammaCdf(long double shape, long double x) {
  if (shape > 1e7L)
    return NormalTail((1 - 1 / (9 * shape) - std::cbrt(x / shape)) * std::sqrt(9 * shape));
  return std::exp(shape * std::log(x) - x - std::lgamma(shape + 1)) *
         SumOfSeries([=](long double i) { return x / (shape + 1 + i); });
}

long double BetaCdf(long double alpha, long double beta, long double x) {
  const auto lower = [](long double a, long double b, long double y) {
    return std::exp(a * std::log(y) + b * std::log1p(-y) + std::lgamma(a + b) - std::lgamma(a + 1) -
                    std::lgamma(b)) *
           SumOfSeries([=](long double i) { return y * (a + b + i) / (a + 1 + i); });
  };
  return x <= (alpha + 1) / (alpha + beta + 2) ? lower(alpha, beta, x)
                                               : 1 - lower(beta, alpha, 1 - x);
}

long double NormalTail(long double x) { return std::erfc(x / std::sqrt(2.0L)) / 2; }

double ChiSquareScore(const std::vector<double>& counts, const std::vector<double>& chances) {
  const double total = std::accumulate(counts.begin(), counts.end(), 0.0);
  double statistic = 0, seen = 0, expected = 0, left = total;
  int freedom = -1;
  for (size_t i = 0; i < counts.size(); ++i) {
    if (counts[i] > 0 && !(chances.at(i) > 0)) return std::numeric_limits<double>::infinity();
    seen += counts[i];
    expected += chances[i] * total;
    left -= chances[i] * total;
    if ((expected < 20 || left < 20) && i + 1 < counts.size()) continue;
    statistic += (seen - expected) * (seen - expected) / expected;
    ++freedom;
    seen = expected = 0;
  }
  if (freedom == 0) return 0;
  const double variance = 2.0 / (9 * freedom);
  return (std::cbrt(statistic / freedom) - (1 - variance)) / std::sqrt(variance);
}

double ChiSquareScore(const std::vector<double>& values, const std::vector<double>& edges,
                      const std::function<long double(double)>& cdf) {
  std::vector<double> counts(edges.size() + 1), chances;
  for (const double value : values) {
    if (std::isnan(value)) return std::numeric_limits<double>::infinity();
    ++counts[std::lower_bound(edges.begin(), edges.end(), value) - edges.begin()];
  }
  long double below = 0;
  for (const double edge : edges) {
    const long double through = cdf(edge);
    chances.push_back(static_cast<double>(through - below));
    below = through;
  }
  chances.push_back(static_cast<double>(1 - below));
  return ChiSquareScore(counts, chances);
}

std::vector<double> EdgesOf(const CountTheory& theory, int most) {
  const auto low = static_cast<double>(
      std::max(theory.first - 1.0L, std::floor(theory.mean - 6 * theory.stddev - 9)));
  const auto high = static_cast<double>(
      std::min<long double>(theory.last, std::ceil(theory.mean + 6 * theory.stddev + 9)));
  const double width = std::ceil((high - low + 1) / most);
  std::vector<double> edges;
  for (int i = 0; i * width <= high - low; ++i) edges.push_back(low + i * width);
  return edges;
}

}  // namespace kaldi::test
