// The distributions with parameters against theory, over every switch of method.
#include <map>

#include "tests/support/support.h"
#include "tests/support/theory.h"

namespace kaldi::test {
namespace {

CUMATRIX_DEVICE_SUITE(SampleFit);

constexpr int32 kDraws = 1 << 18;
constexpr double kNoBound = std::numeric_limits<double>::infinity();

/// The values of fill(generator, &vector). Each call has a new seed, and the engines take turns.
template <class Real>
class Drawer {
 public:
  template <class Fill>
  std::vector<double> operator()(const Fill& fill) {
    ++seed_;
    CuRand<Real> rand(seed_, kEngines[seed_ % 2]);
    CuVector<Real> vector(kDraws, kUndefined);
    fill(rand, &vector);
    const std::vector<Real> values = ValuesOf(vector);
    return {values.begin(), values.end()};
  }

 private:
  uint64 seed_ = 0;
};

void ExpectCountsFit(const std::vector<double>& values, const CountTheory& theory) {
  const auto cdf = [&](double k) { return theory.Cdf(k); };
  for (const int bins : {40, 1000})
    EXPECT_LT(ChiSquareScore(values, EdgesOf(theory, bins), cdf), kScoreLimit);
  long double excess = 0;
  std::vector<double> last_bits(16);
  for (const double value : values) {
    ASSERT_EQ(value, std::floor(value));
    excess += value - theory.mean;
    ++last_bits[static_cast<uint64>(value) % 16];
  }
  EXPECT_LE(std::abs(excess), kScoreLimit * theory.stddev * std::sqrt(kDraws));
  if (theory.stddev > 30) {
    EXPECT_LT(ChiSquareScore(last_bits, std::vector(16, 1.0 / 16)), kScoreLimit);
  }
}

TEST_P(SampleFit, Binomial) {
  std::vector<std::pair<double, double>> cases = {// Where the usual shortcuts go wrong.
                                                  {100, 0.95},
                                                  {10, 1},
                                                  {5e7, 1e-7},
                                                  {5e8, 1e-8},
                                                  {20, 0.5},
                                                  {1, 0.9},
                                                  {1.6e7, 3e-10},
                                                  {1e6, 0.3},
                                                  {1e9, 0.3},
                                                  // Around the reflection, and the ends.
                                                  {39, 0.5},
                                                  {40, 0.5},
                                                  {41, 0.5000001},
                                                  {41, 0.4999999},
                                                  {0, 0.4},
                                                  {7, 0},
                                                  {1000, 0.3},
                                                  {0x1p24, 0.5},
                                                  {0x1p24, 1 - 0x1p-24},
                                                  {0x1p53, 0.5},
                                                  {0x1p53 - 1, 0.7},
                                                  {0x1p53, 1 - 0x1p-53}};
  for (const double n : {2.0, 64.0, 1e4, 0x1p24, 0x1p53}) {
    for (const double mean : {0.01, 0.9, 19.99, 20.01, 31.0}) {
      if (mean < n) cases.insert(cases.end(), {{n, mean / n}, {n, 1 - mean / n}});
    }
  }
  InBothPrecisions([&]<class Real>(Real) {
    Drawer<Real> draw;
    for (const auto& one : cases) {
      const double n = one.first;
      const auto p = static_cast<Real>(one.second);
      if (sizeof(Real) == 4 && n > 0x1p24) continue;
      SCOPED_TRACE(testing::Message() << "n " << n << ", p " << p);
      ExpectCountsFit(draw([&](auto& rand, auto* y) { rand.RandBinomial(y, n, p); }),
                      CountTheory::Binomial(n, p));
    }
  });
}

TEST_P(SampleFit, AFloatFillKeepsTheDigitsOfANumberNearOne) {
  Drawer<float> draw;
  for (const double p : {0.9999999, 0.99999998, 0.99999})
    ExpectCountsFit(draw([&](auto& rand, auto* y) { rand.RandBinomial(y, 0x1p24, p); }),
                    CountTheory::Binomial(0x1p24, p));
}

TEST_P(SampleFit, ExtremeScalesDoNotOverflowOnTheWay) {
  const std::vector<double> gammas =
      Drawer<float>()([](auto& rand, auto* y) { rand.RandGamma(y, 0.0078125, 0x1p100); });
  EXPECT_LT(ChiSquareScore(gammas, {1e-40, 1e-20, 1, 1e20},
                           [](double x) { return GammaCdf(0.0078125, x * 0x1p-100L); }),
            kScoreLimit);
  const std::vector<double> normals = Drawer<double>()(
      [](auto& rand, auto* y) { rand.RandTruncatedNormal(y, 1e308, 1e308, -1e308, 1e308); });
  const auto cdf = [](double x) {
    return (NormalTail(1 - x / 1e308) - NormalTail(2)) / (0.5 - NormalTail(2));
  };
  EXPECT_LT(ChiSquareScore(normals, {-0.99e308, -0.5e308, 0, 0.5e308}, cdf), kScoreLimit);
}

TEST_P(SampleFit, Poisson) {
  InBothPrecisions([]<class Real>(Real) {
    Drawer<Real> draw;
    for (const Real mean :
         {0.0, 1e-4, 0.5, 4.0, 19.999, 20.0, 20.5, 100.0, 12345.6, 1.6e7, 1e12, 9e15}) {
      if (sizeof(Real) == 4 && mean > 1.6e7) continue;
      SCOPED_TRACE(mean);
      ExpectCountsFit(draw([&](auto& rand, auto* y) { rand.RandPoisson(y, mean); }),
                      CountTheory::Poisson(mean));
    }
  });
}

/// The edges are quantiles, found by bisection between `low` and `high`. A Real stands for the
/// numbers that round to it.
template <class Real>
void ExpectRealsFit(const std::vector<double>& values, double low, double high,
                    const std::function<long double(long double)>& cdf) {
  std::vector<double> edges;
  for (int step = -24; step <= 24; ++step) {
    long double left = low, right = high;
    for (int halving = 0; halving < 64; ++halving) {
      const long double middle = left > 0 ? std::sqrt(left * right) : (left + right) / 2;
      (cdf(middle) < NormalTail(step / -6.0) ? left : right) = middle;
    }
    const auto edge = static_cast<Real>(left);
    if (edge < high && (edges.empty() || edge > edges.back())) edges.push_back(edge);
  }
  const auto rounded_cdf = [&](double edge) {
    return cdf(
        (edge + static_cast<long double>(std::nextafter(static_cast<Real>(edge), Real{INFINITY}))) /
        2);
  };
  EXPECT_GT(edges.size(), 3);
  EXPECT_LT(ChiSquareScore(values, edges, rounded_cdf), kScoreLimit);
}

TEST_P(SampleFit, GammaAndBeta) {
  InBothPrecisions([]<class Real>(Real) {
    Drawer<Real> draw;
    for (const Real shape : {0.02, 0.5, 0.9999, 1.0, 3.0, 450.0, 1e5, 1e10}) {
      SCOPED_TRACE(shape);
      const double reach = 9 * std::sqrt(shape) + 20;
      ExpectRealsFit<Real>(draw([&](auto& rand, auto* y) { rand.RandGamma(y, shape, 0.25); }),
                           std::max(1e-36, (shape - reach) / 4), (shape + reach) / 4,
                           [&](long double x) { return GammaCdf(shape, 4 * x); });
    }
    for (const auto& one : std::vector<std::pair<Real, Real>>{{1, 1},
                                                              {2, 5},
                                                              {0.5, 0.5},
                                                              {0.0078125, 0.015625},
                                                              {0.25, 40},
                                                              {7, 0.125},
                                                              {3000, 1000}}) {
      SCOPED_TRACE(testing::Message() << one.first << ", " << one.second);
      ExpectRealsFit<Real>(
          draw([&](auto& rand, auto* y) { rand.RandBeta(y, one.first, one.second); }), 1e-36, 1,
          [&](long double x) { return BetaCdf(one.first, one.second, x); });
    }
  });
}

TEST_P(SampleFit, TruncatedNormal) {
  const std::pair<double, double> cases[] = {
      {-kNoBound, kNoBound}, {-2, 2},         {-1, 1.25}, {-1, 1.5},    {-0.125, kNoBound},
      {0, kNoBound},         {0, 1.125},      {0, 1.25},  {3, 3.25},    {3, 3.5},
      {40, kNoBound},        {-kNoBound, -6}, {-9, -8},   {-0.5, -0.25}};
  InBothPrecisions([&]<class Real>(Real) {
    Drawer<Real> draw;
    for (const auto& z : cases) {
      SCOPED_TRACE(testing::Message() << z.first << " to " << z.second);
      const double low = 5 + 2 * z.first, high = 5 + 2 * z.second, side = z.second < 0 ? -1 : 1;
      const std::vector<double> values =
          draw([&](auto& rand, auto* y) { rand.RandTruncatedNormal(y, 5, 2, low, high); });
      EXPECT_GE(std::ranges::min(values), low);
      EXPECT_LE(std::ranges::max(values), high);
      const auto from_low = [&](long double x) {
        return NormalTail(side * z.first) - NormalTail(side * (x - 5) / 2);
      };
      ExpectRealsFit<Real>(values, std::max(low, -99.0), std::min(high, 99.0),
                           [&](long double x) { return from_low(x) / from_low(high); });
    }
  });
}

TEST_P(SampleFit, ExponentialLogNormalAndDropout) {
  InBothPrecisions([]<class Real>(Real) {
    Drawer<Real> draw;
    for (const Real x : {0.125, 0.75}) {
      ExpectRealsFit<Real>(draw([&](auto& rand, auto* y) { rand.RandExponential(y, x); }), 1e-9, 99,
                           [&](long double t) { return -std::expm1(-t / x); });
      ExpectRealsFit<Real>(draw([&](auto& rand, auto* y) { rand.RandLogNormal(y, -3, x); }), 1e-9,
                           99, [&](long double t) { return NormalTail((-3 - std::log(t)) / x); });
      const std::vector<double> mask =
          draw([&](auto& rand, auto* y) { rand.RandDropoutMask(y, x); });
      const auto count = [&](Real value) {
        return static_cast<double>(std::ranges::count(mask, value));
      };
      EXPECT_EQ(count(0) + count(1 / (1 - x)), kDraws);
      EXPECT_LT(ChiSquareScore({count(0), kDraws - count(0)}, {x, 1.0 - x}), kScoreLimit);
    }
    for (const int p : {0, 1})
      EXPECT_EQ(draw([&](auto& rand, auto* y) { rand.RandDropoutMask(y, p); }),
                std::vector<double>(kDraws, 1 - p));
  });
}

TEST_P(SampleFit, Integers) {
  const auto expect_even = [](const auto& values, int64 low, int64 high) {
    const int64 bins = std::min<int64>(high - low + 1, 64);
    std::vector<double> by_size(bins), by_remainder(bins);
    for (const auto value : values) {
      const int64 offset = static_cast<int64>(value) - low;
      ASSERT_TRUE(offset >= 0 && offset <= high - low && value == std::floor(value));
      ++by_size[offset * bins / (high - low + 1)];
      ++by_remainder[offset % bins];
    }
    for (const auto& counts : {by_size, by_remainder})
      EXPECT_LT(ChiSquareScore(counts, std::vector(bins, 1 / static_cast<double>(bins))),
                kScoreLimit);
  };
  InBothPrecisions([&]<class Real>(Real) {
    Drawer<Real> draw;
    const int64 most = int64{1} << std::numeric_limits<Real>::digits;
    for (const auto& range :
         {std::pair<int64, int64>{1, 6}, {-3, -3}, {-most, most}, {0, most / 4 * 3}})
      expect_even(
          draw([&](auto& rand, auto* y) { rand.RandInteger(y, range.first, range.second); }),
          range.first, range.second);
  });
  CuArray<int32> array(kDraws);
  CuRand<float>(1).RandInteger(&array, INT32_MIN, INT32_MAX);
  std::vector<int32> values;
  array.CopyToVec(&values);
  expect_even(values, INT32_MIN, INT32_MAX);
}

TEST_P(SampleFit, CategoricalAndMultinomial) {
  InBothPrecisions([]<class Real>(Real) {
    constexpr int32 kRows = 1 << 14;
    using Limits = std::numeric_limits<Real>;
    for (const auto& [cols, unit] : {std::pair<int32, Real>{1, 1},
                                     {3, Limits::denorm_min()},
                                     {8, Limits::max() / 8},
                                     {70, 0.1}}) {
      std::vector<Real> row(cols);
      for (int32 col = 0; col < cols; ++col) row[col] = static_cast<Real>((col * 3 + 1) % 7) * unit;
      std::vector<double> chances(row.begin(), row.end());
      const long double total = std::accumulate(row.begin(), row.end(), 0.0L);
      for (double& chance : chances) chance = static_cast<double>(chance / total);
      CuMatrix<Real> weights(kRows, cols), counts(kRows, cols);
      weights.CopyRowsFromVec(SubVector<Real>(row.data(), cols));

      CuRand<Real> rand(cols);
      CuArray<int32> picked;
      std::vector<int32> picks;
      rand.RandCategorical(&picked, weights);
      picked.CopyToVec(&picks);
      std::vector<double> tally(cols);
      for (const int32 pick : picks) ++tally.at(pick);
      EXPECT_LT(ChiSquareScore(tally, chances), kScoreLimit) << cols;

      // Any set of columns has a binomial sum. Two that are apart show the covariance.
      for (const double n : {1.0, 50.0, 0x1p24}) {
        rand.RandMultinomial(&counts, n, weights);
        const Matrix<double> drawn(counts);
        for (int32 r = 0; r < kRows; ++r) ASSERT_EQ(drawn.Row(r).Sum(), n);
        for (int32 col = 1; col < cols; ++col) {
          std::vector<double> sums(kRows);
          for (int32 r = 0; r < kRows; ++r) sums[r] = drawn(r, col) + drawn(r, col / 2);
          const CountTheory theory =
              CountTheory::Binomial(n, std::min(1.0, chances[col] + chances[col / 2]));
          EXPECT_LT(
              ChiSquareScore(sums, EdgesOf(theory, 40), [&](double k) { return theory.Cdf(k); }),
              kScoreLimit)
              << cols << ' ' << n << ' ' << col;
        }
      }
    }
  });
}

TEST_P(SampleFit, EveryShortPermutationIsAsLikely) {
  for (int32 length = 2, orders = 2; length <= 6; orders *= ++length) {
    CuMatrix<float> matrix(1 << 16, length);
    CuRand<float>(length).RandPermutation(&matrix);
    const std::vector<float> values = ValuesOf(matrix);
    std::map<std::vector<float>, double> seen;
    for (auto row = values.begin(); row != values.end(); row += length) ++seen[{row, row + length}];
    ASSERT_EQ(seen.size(), orders);
    std::vector<double> counts;
    counts.reserve(orders);
    for (const auto& order : seen) counts.push_back(order.second);
    EXPECT_LT(ChiSquareScore(counts, std::vector(orders, 1.0 / orders)), kScoreLimit) << length;
  }
}

TEST_P(SampleFit, LongPermutationsHaveTheCyclesAndGapsOfUniformOnes) {
  for (const int32 length : {17, 64, 255, 1025}) {
    const int32 rows = (1 << 21) / length;
    CuMatrix<double> matrix(rows, length);
    CuRand<double>(length).RandPermutation(&matrix);
    const Matrix<double> orders(matrix);
    std::vector<double> parities(2), first_cycles(length), gaps(length - 1);
    for (int32 r = 0; r < rows; ++r) {
      std::vector<bool> is_seen(length);
      int32 cycles = 0;
      for (int32 start = 0; start < length; ++start) {
        int32 size = 0, at = start;
        for (; !is_seen.at(at); at = static_cast<int32>(orders(r, at)), ++size) is_seen[at] = true;
        ASSERT_EQ(at, start);
        cycles += size > 0 ? 1 : 0;
        if (start == 0) ++first_cycles[size - 1];
        if (start % 2 == 1)
          ++gaps[static_cast<int32>(orders(r, start) - orders(r, start - 1) + length) % length - 1];
      }
      ++parities[cycles % 2];
    }
    for (const auto& counts : {parities, first_cycles, gaps})
      EXPECT_LT(ChiSquareScore(counts,
                               std::vector(counts.size(), 1 / static_cast<double>(counts.size()))),
                kScoreLimit)
          << length;
  }
}

TEST_P(SampleFit, CountsAreIndependentWithinAndBetweenCalls) {
  for (const RandEngine engine : kEngines) {
    CuRand<float> rand(9, engine);
    CuVector<float> first(kDraws), second(kDraws);
    for (CuVector<float>* vector : {&first, &second}) {
      rand.RandBinomial(vector, 100, 0.5);
      vector->Add(-50);
    }
    for (const int32 lag : {0, 1, 32, 256}) {
      const CuSubVector<float> later = (lag == 0 ? second : first).Range(lag, kDraws - lag);
      EXPECT_LT(std::abs(VecVec(first.Range(0, kDraws - lag), later)) / 25 / std::sqrt(kDraws),
                kScoreLimit)
          << lag;
    }
  }
}

}  // namespace
}  // namespace kaldi::test
