#include "util/summary.h"

#include <cfloat>
#include <random>

#include "tests/support/support.h"
#include "util/json.h"

namespace kaldi::test {
namespace {

internal::Summary SummaryOf(const std::vector<double>& values, size_t part) {
  internal::Summary summary(12);
  for (size_t i = 0; i < values.size(); i += part) {
    summary.Add(SpanOf(SubVector<double>(&values[i], std::min(part, values.size() - i))));
  }
  return summary;
}

TEST(Summary, MatchesTheDefinitionsHoweverTheValuesArrive) {
  std::mt19937 random(2);
  std::vector<double> values(10000);
  for (double& value : values) value = 1e6 + std::exponential_distribution(0.1)(random);
  std::sort(values.begin(), values.begin() + 5000);
  const auto mean_power = [&](long double centre, int power) {
    long double sum = 0;
    for (const double value : values) sum += std::pow(value - centre, power);
    return sum / values.size();
  };
  const long double mean = mean_power(0, 1), variance = mean_power(mean, 2);
  for (const size_t part : {1, 37, 10000}) {
    const internal::Summary summary = SummaryOf(values, part);
    EXPECT_NEAR(summary.moments.Mean(), mean, 1e-9);
    EXPECT_NEAR(summary.moments.Variance(), variance, 1e-9);
    EXPECT_NEAR(summary.moments.Skewness(), mean_power(mean, 3) / std::pow(variance, 1.5), 1e-9);
    EXPECT_NEAR(summary.moments.ExcessKurtosis(), mean_power(mean, 4) / variance / variance - 3,
                1e-9);
    const std::vector<double> edges = summary.histogram.Edges();
    std::vector<int64> counts(edges.size() - 1);
    for (const double value : values)
      ++counts.at(std::upper_bound(edges.begin(), edges.end(), value) - edges.begin() - 1);
    EXPECT_EQ(summary.histogram.Counts(), counts);
    EXPECT_TRUE(counts.size() > 6 && counts.size() <= 12);
  }
}

TEST(Summary, TakesExtremeValues) {
  const internal::Summary summary =
      SummaryOf({-DBL_TRUE_MIN, 0, NAN, DBL_MAX, -INFINITY, -DBL_MAX}, 1);
  EXPECT_EQ(std::tuple(summary.count, summary.zeros, summary.nans, summary.minus_infinities),
            std::tuple(6, 1, 1, 1));
  EXPECT_DOUBLE_EQ(summary.moments.Deviation(), DBL_MAX / std::sqrt(2.0));
  EXPECT_EQ(summary.histogram.Counts(), (std::vector<int64>{1, 0, 0, 1, 1, 0, 0, 1}));
  EXPECT_EQ(SummaryOf({0.1, 0.1, 0.1}, 3).moments.Variance(), 0);
  EXPECT_TRUE(std::isnan(SummaryOf({NAN}, 1).moments.Mean()));
}

TEST(Json, TextStaysText) {
  EXPECT_EQ(internal::Json(std::string("\"\\\n\u00B5\xB5\xED\xA0")).Text(),
            "\"\\\"\\\\\\u000a\u00B5\\u00b5\\u00ed\\u00a0\"");
}

}  // namespace
}  // namespace kaldi::test
