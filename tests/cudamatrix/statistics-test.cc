// Means, variances, cumulative sums and quantiles.
#include "tests/support/statistics.h"

namespace kaldi::test {
namespace {

CUMATRIX_DEVICE_SUITE(Statistics);

constexpr double kInf = std::numeric_limits<double>::infinity();

/// By two passes in long double.
template <class Real>
std::pair<double, double> MeanAndVariance(const std::vector<Real>& values, int ddof) {
  const long double mean = std::accumulate(values.begin(), values.end(), 0.0L) / values.size();
  long double squares = 0;
  for (const Real x : values) squares += (x - mean) * (x - mean);
  return {mean, squares / (values.size() - ddof)};
}

TEST_P(Statistics, MeansAndVariancesKeepTheirDigitsFarFromZero) {
  InBothPrecisions([]<class Real>(Real) {
    constexpr double kEpsilon = std::numeric_limits<Real>::epsilon();
    const auto expect = [&](double mean, double variance, std::pair<double, double> expected) {
      ASSERT_NEAR(mean, expected.first, (kEpsilon + 1e-14) * expected.first);
      ASSERT_NEAR(variance, expected.second, (kEpsilon + 1e-13) * expected.second);
    };
    for (const auto& [rows, cols] : {std::pair(2, 2), {37, 100}, {3, 20001}, {9000, 12}}) {
      Matrix<Real> values = RandomIntegers<Real>(rows, cols, 50);
      values.Add(sizeof(Real) == 4 ? 1e6 : 1e10);
      const Matrix<Real> turned(values, kTrans);
      InBothLayouts(values, [&](const CuSubMatrix<Real>& x) {
        for (const bool of_rows : {true, false}) {
          const Matrix<Real>& lines = of_rows ? values : turned;
          CuVector<Real> means(lines.NumRows()), variances(lines.NumRows());
          of_rows ? means.MeanPerRow(x) : means.MeanPerCol(x);
          of_rows ? variances.VariancePerRow(x) : variances.VariancePerCol(x);
          const std::vector<Real> mean = ValuesOf(means), variance = ValuesOf(variances);
          for (int32 i = 0; i < lines.NumRows(); ++i)
            expect(mean[i], variance[i], MeanAndVariance(ValuesOf(lines.Row(i)), 1));
        }
        expect(x.Mean(), x.Variance(0), MeanAndVariance(ValuesOf(values), 0));
        expect(x.Row(1).Mean(), x.Row(1).Variance(), MeanAndVariance(ValuesOf(values.Row(1)), 1));
      });
    }
  });
}

TEST_P(Statistics, AConstantHasItsOwnMeanAndNoVariance) {
  CuVector<float> x(1001);
  x.Set(0.1F);
  EXPECT_EQ(x.Mean(), 0.1F);
  EXPECT_EQ(x.Variance(), 0);
  x(7) = NAN;
  EXPECT_TRUE(std::isnan(x.Mean()) && std::isnan(x.Variance()) && std::isnan(x.Quantile(0.1)));
}

// A GPU's block takes 3,840 doubles or 7,936 floats, and 32 blocks, and then 1,024, make one sum.
constexpr std::pair<int32, int32> kSumShapes[] = {
    {1, 1},    {5000, 1}, {700, 15},  {65, 1921}, {3, 3840},   {5, 3841},    {40, 7680},
    {3, 7936}, {6, 7937}, {9, 15872}, {2, 40000}, {3, 250001}, {1, 8200000}, {300000, 3}};

TEST_P(Statistics, CumulativeSumsMatchALoop) {
  InBothPrecisions([]<class Real>(Real) {
    for (const auto& [rows, cols] : kSumShapes) {
      const Matrix<Real> values = RandomIntegers<Real>(rows, cols, 9);
      std::vector<Real> along = ValuesOf(values), down = along;
      for (size_t n = 0; n < along.size(); ++n) {
        if (n % cols > 0) along[n] += along[n - 1];
        if (n / cols > 0) down[n] += down[n - cols];
      }
      InBothLayouts(values, [&](CuSubMatrix<Real>& x) {
        CuMatrix<Real> y(x.NumRows(), x.NumCols());
        y.CumSumPerRow(x);
        EXPECT_TRUE(ValuesOf(y) == along);
        x.CumSumPerCol(x);
        EXPECT_TRUE(ValuesOf(x) == down);
        x.CopyFromMat(values);
        x.CumSumPerRow(x);
        EXPECT_TRUE(ValuesOf(x) == along);
      });
    }
  });
}

TEST_P(Statistics, ACumulativeSumOfFloatsKeepsGrowingAndRepeats) {
  CuVector<float> x(100001), sums(x.Dim());
  x.Set(1);
  x(0) = 0x1p24F;
  sums.CumSum(x);
  EXPECT_EQ(sums(100000), 0x1p24F + 100000);

  CuVector<double> noise(1 << 20), first(noise.Dim()), again(noise.Dim());
  CuRand<double>(1).RandGaussian(&noise);
  first.CumSum(noise);
  for (int run = 0; run < 5; ++run) {
    again.CumSum(noise);
    EXPECT_TRUE(again.Equal(first));
  }
}

TEST_P(Statistics, NanStaysInItsRowOfACumulativeSum) {
  CuMatrix<double> x(2, 10000);
  x.Set(1);
  x(0, 5) = std::bit_cast<double>(~uint64{0});
  x.CumSumPerRow(x);
  EXPECT_EQ(x(0, 4), 5);
  EXPECT_TRUE(std::isnan(x(0, 9999)));
  EXPECT_EQ(x(1, 9999), 10000);
}

TEST_P(Statistics, QuantilesInterpolateBetweenSortedValues) {
  const std::vector<double> values{10,   40, 20,     30,    50,    3,      -kInf, 1,
                                   kInf, 2,  -1e308, 1e308, 1e308, -1e308, 0};
  const std::vector<double> probabilities{0, 0.125, 0.5, 0.625, 1};
  const std::vector<double> expected{10,  15,   30,     35,     50, -kInf,   -kInf, 2,
                                     2.5, kInf, -1e308, -1e308, 0,  0.5e308, 1e308};
  const CuMatrix<double> x(AsMatrix(values, 5));
  CuMatrix<double> of_rows(3, 5), of_columns(5, 3);
  of_rows.QuantilesPerRow(x, probabilities);
  EXPECT_EQ(ValuesOf(of_rows), expected);
  of_columns.QuantilesPerCol(CuMatrix<double>(x, kTrans), probabilities);
  EXPECT_EQ(ValuesOf(CuMatrix<double>(of_columns, kTrans)), expected);
  CuVector<double> two(2);
  two.Quantiles(x.Row(0), {0.75, 0.25});
  EXPECT_EQ(ValuesOf(two), (std::vector<double>{40, 20}));
  EXPECT_EQ(x.Row(2).Range(0, 2).Quantile(0.5), 0);
  EXPECT_EQ(x.Row(0).Range(1, 1).Quantile(0.3), 40);
}

TEST_P(Statistics, BadArgumentsAreNamed) {
  CuMatrix<float> x(3, 1), y(3, 2);
  CuVector<float> v(3), none;
  EXPECT_TRUE(FailsWith([&] { v.VariancePerRow(x); }, {"VariancePerRow", "ddof of 1"}));
  EXPECT_TRUE(FailsWith([&] { v.Variance(-1); }, {"ddof", "negative"}));
  EXPECT_TRUE(FailsWith([&] { v.MeanPerCol(y); }, {"MeanPerCol", "3 x 2"}));
  EXPECT_TRUE(FailsWith([&] { none.Mean(); }, {"Mean", "no values"}));
  EXPECT_TRUE(FailsWith([&] { none.Quantile(0.5); }, {"Quantile", "no values"}));
  EXPECT_TRUE(FailsWith([&] { v.Quantile(50); }, {"50 is not a probability"}));
  EXPECT_TRUE(
      FailsWith([&] { y.QuantilesPerRow(x, {0.5}); }, {"3 x 2", "1 quantiles of each row"}));
  EXPECT_TRUE(FailsWith([&] { y.CumSumPerCol(x); }, {"CumSumPerCol", "3 x 1"}));
  EXPECT_TRUE(FailsWith([&] { v.Range(0, 2).CumSum(v.Range(1, 2)); }, {"overlap"}));
  none.CumSum(none);
  none.Sort(none);
}

TEST(HostStatistics, HaveTheSameMembers) {
  const std::vector<float> values{4, 1, 1, 2};
  const SubVector<float> x(values.data(), 4);
  Vector<float> y(4);
  y.CumSum(x);
  EXPECT_EQ(ValuesOf(y), (std::vector<float>{4, 5, 6, 8}));
  EXPECT_EQ(x.Variance(), 2);
  EXPECT_EQ(x.Quantile(0.5), 1.5);
  std::vector<int32> order;
  x.ArgSort(&order, /*descending=*/true);
  EXPECT_EQ(order, (std::vector<int32>{0, 3, 1, 2}));
}

}  // namespace
}  // namespace kaldi::test
