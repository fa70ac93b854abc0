#include "cudamatrix/rbm/rbm-compare.h"

#include <numeric>
#include <random>

#include "tests/support/support.h"

namespace kaldi::test {
namespace {

CUMATRIX_DEVICE_SUITE(RbmCompare);
using RbmCompareOnGpu = GpuTest;

using Figures = std::vector<double>;

/// One-hot sites of three symbols, of which the last is rare. A site often repeats the one before.
Matrix<float> ChainOfSites(int32 rows, int32 sites, uint32 seed) {
  std::mt19937 random(seed);
  Matrix<float> one_hot(rows, 3 * sites);
  for (int32 r = 0; r < rows; ++r) {
    for (int32 site = 0, symbol = 0; site < sites; ++site) {
      if (site == 0 || random() % 4 == 0) symbol = static_cast<int32>(random() % 9 / 4);
      one_hot(r, 3 * site + symbol) = 1;
    }
  }
  return one_hot;
}

std::vector<int32> SitesOfThree(int32 sites) {
  std::vector<int32> site_of_column(3 * sites);
  for (int32 c = 0; c < 3 * sites; ++c) site_of_column[c] = c / 3;
  return site_of_column;
}

Vector<float> UnevenWeights(int32 rows) {
  Vector<float> weights(rows);
  for (int32 r = 0; r < rows; ++r) weights(r) = static_cast<float>(r % 5);
  return weights;
}

struct PlainMoments {
  template <class Term>
  double Average(const Term& term) const {
    double sum = 0, total = 0;
    for (int32 r = 0; r < rows.NumRows(); ++r) {
      const double weight = weights.Dim() > 0 ? weights(r) : 1;
      sum += weight * term(rows.RowData(r));
      total += weight;
    }
    return sum / total;
  }
  double Mean(int32 i) const {
    return Average([&](const float* x) { return x[i]; });
  }
  double Covariance(int32 i, int32 j) const {
    return Average([&](const float* x) { return double{x[i]} * x[j]; }) - Mean(i) * Mean(j);
  }
  double Pearson(int32 i, int32 j) const {
    return Covariance(i, j) / std::sqrt(Covariance(i, i) * Covariance(j, j));
  }

  const Matrix<float>& rows;
  Vector<float> weights;
};

void ExpectMatch(const RbmMatch& match, const Figures& x, const Figures& y) {
  ASSERT_EQ(match.count, std::ssize(x));
  const auto n = static_cast<double>(x.size());
  const auto dot = [](const Figures& a, const Figures& b) {
    return std::inner_product(a.begin(), a.end(), b.begin(), 0.0);
  };
  const Figures ones(x.size(), 1);
  const auto centred = [&](const Figures& a, const Figures& b) {
    return dot(a, b) - dot(a, ones) * dot(b, ones) / n;
  };
  EXPECT_NEAR(match.correlation, centred(x, y) / std::sqrt(centred(x, x) * centred(y, y)), 1e-4);
  EXPECT_NEAR(match.slope, centred(x, y) / centred(x, x), 1e-4);
  EXPECT_NEAR(match.rms_difference, std::sqrt((dot(x, x) - 2 * dot(x, y) + dot(y, y)) / n), 1e-4);
  for (size_t i = 0; i < x.size(); ++i) {
    EXPECT_NEAR(match.in_data.at(i), x[i], 1e-4);
    EXPECT_NEAR(match.in_samples.at(i), y[i], 1e-4);
  }
}

TEST_P(RbmCompare, OneHotColumnsMatchPlainLoops) {
  const Matrix<float> samples = ChainOfSites(100, 4, 1), data = ChainOfSites(2049, 4, 2);
  const PlainMoments of_samples{samples, {}}, of_data{data, UnevenWeights(2049)};
  Figures means[2], pairs[2];
  for (int32 i = 0; i < 12; ++i) {
    means[0].push_back(of_data.Mean(i));
    means[1].push_back(of_samples.Mean(i));
    for (int32 j = 0; j < i / 3 * 3; ++j) {
      pairs[0].push_back(of_data.Covariance(i, j));
      pairs[1].push_back(of_samples.Covariance(i, j));
    }
  }
  const RbmComparison found = CompareMoments(samples, data, of_data.weights, SitesOfThree(4));
  ExpectMatch(found.means, means[0], means[1]);
  ExpectMatch(found.pairs, pairs[0], pairs[1]);
  EXPECT_TRUE(Mentions(found.Text(),
                       {"Means of 12 columns: r 0.", "\nConnected correlations of 54 pairs"}));
}

TEST_P(RbmCompare, CorrelationsLeaveOutWhatIsConstantInTheData) {
  Matrix<float> samples = ChainOfSites(4100, 2, 1), data = ChainOfSites(300, 2, 2);
  data.ColRange(5, 1).Set(0.1F);
  data(0, 5) = 7;  // That row has no weight.
  data.ColRange(1, 1).Add(10000);
  samples.ColRange(4, 1).Set(0.1F);
  const PlainMoments of_samples{samples, {}}, of_data{data, UnevenWeights(300)};
  Figures pairs[2];
  for (int32 i = 0; i < 5; ++i) {
    for (int32 j = 0; j < i; ++j) {
      pairs[0].push_back(of_data.Pearson(i, j));
      pairs[1].push_back(i == 4 ? 0 : of_samples.Pearson(i, j));
    }
  }
  ExpectMatch(CompareMoments(samples, data, of_data.weights, {}).pairs, pairs[0], pairs[1]);
}

TEST_P(RbmCompare, NoiseIsWhatDrawsOfOneDistributionGive) {
  for (const std::vector<int32>& sites : {SitesOfThree(3), std::vector<int32>()}) {
    double seen[2] = {}, foreseen[2] = {};
    for (uint32 seed = 0; seed < 400; ++seed) {
      const RbmComparison found =
          CompareMoments(ChainOfSites(600, 3, 2 * seed), ChainOfSites(400, 3, 2 * seed + 1),
                         UnevenWeights(400), sites);
      for (const int i : {0, 1}) {
        const RbmMatch& match = i == 0 ? found.means : found.pairs;
        seen[i] += match.rms_difference * match.rms_difference;
        foreseen[i] += match.rms_noise * match.rms_noise;
      }
    }
    EXPECT_NEAR(seen[0] / foreseen[0], 1, 0.15);
    EXPECT_NEAR(seen[1] / foreseen[1], 1, 0.1);
  }
}

TEST_P(RbmCompare, WideDataIsThinnedButKeepsItsExtremes) {
  const Matrix<float> data = ChainOfSites(4, 1400, 1);
  Matrix<float> samples = ChainOfSites(4, 1400, 1);
  samples.ColRange(1234, 1).Set(9);
  const RbmComparison found = CompareMoments(samples, data, Vector<float>(), SitesOfThree(1400));
  EXPECT_EQ(found.means.count, 4200);
  EXPECT_EQ(found.num_paired_columns, 4096);
  EXPECT_EQ(std::ranges::max(found.means.in_samples), 9);
  EXPECT_LE(found.pairs.in_data.size(), 3000U);
  std::ostringstream svg;
  WriteRbmComparison(svg, found);
  EXPECT_TRUE(
      Mentions(svg.str(), {"among 4096 evenly spaced columns", ">data<", ">samples<", "shown"}));
  size_t circles = 0;
  for (size_t at = 0; (at = svg.view().find("<circle", at + 1)) != std::string::npos;) ++circles;
  EXPECT_EQ(circles, found.means.in_data.size() + found.pairs.in_data.size());
}

TEST_P(RbmCompare, SaysWhatIsUndefinedOrWrong) {
  Matrix<float> one(2, 1), two(2, 2);
  const Vector<float> none;
  EXPECT_TRUE(Mentions(CompareMoments(one, one, none, {}).Text(),
                       {"r undefined", "0 pairs: nothing to compare"}));
  EXPECT_TRUE(FailsWith([&] { CompareMoments(one, two, none, {}); }, {"1 column", "has 2"}));
  EXPECT_TRUE(FailsWith([&] { CompareMoments(two, two, none, {0}); }, {"sites for 1 column"}));
  EXPECT_TRUE(
      FailsWith([&] { CompareMoments(one, one, Vector<float>(3), {}); }, {"3 weights for 2 rows"}));
  EXPECT_TRUE(FailsWith([&] { CompareMoments(one, one, Vector<float>(2), {}); },
                        {"every row has the weight 0"}));
  one(1, 0) = NAN;
  EXPECT_TRUE(FailsWith([&] { CompareMoments(one, one, none, {}); }, {"samples: row 2, column 1"}));
}

TEST_F(RbmCompareOnGpu, HasTheBitsOfTheCpu) {
  const auto figures = [] {
    const RbmMatch pairs = CompareMoments(ChainOfSites(3000, 23, 1), ChainOfSites(5000, 23, 2),
                                          UnevenWeights(5000), {})
                               .pairs;
    return Figures{pairs.correlation, pairs.slope, pairs.rms_difference, pairs.rms_noise};
  };
  const Figures on_gpu = figures();
  SelectCpu();
  EXPECT_EQ(on_gpu, figures());
}

}  // namespace
}  // namespace kaldi::test
