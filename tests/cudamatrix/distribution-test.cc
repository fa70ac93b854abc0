// The fills against theory. Seeds are fixed, and each limit is about five standard errors.
#include <numbers>

#include "tests/support/support.h"

namespace kaldi::test {
namespace {

CUMATRIX_DEVICE_SUITE(Distributions);

constexpr int32 kCount = 1 << 22;  // Eight tiles of the default Tausworthe states.
constexpr double kLimit = 5;

template <class Body>
void ForEachGenerator(const Body& body) {
  InBothPrecisions([&]<class Real>(Real) {
    for (const RandEngine engine : kEngines) {
      SCOPED_TRACE(RandEngineName(engine));
      CuRand<Real> rand(2026, engine);
      CuVector<Real> vector(kCount, kUndefined);
      body(rand, vector);
    }
  });
}

double NormalCdf(double x) { return std::erfc(-x / std::numbers::sqrt2) / 2; }

/// Pearson's statistic for equally likely bins, in standard errors from its mean.
double FitScore(int bins, size_t count, const std::function<int(size_t)>& bin_of) {
  std::vector<double> counts(bins);
  for (size_t i = 0; i < count; ++i) ++counts.at(bin_of(i));
  const double expected = static_cast<double>(count) / bins;
  double statistic = 0;
  for (const double seen : counts) statistic += (seen - expected) * (seen - expected) / expected;
  return std::abs(statistic - (bins - 1)) / std::sqrt(2.0 * (bins - 1));
}

double CountScore(double seen, double trials, double p) {
  return std::abs(seen - trials * p) / std::sqrt(trials * p * (1 - p));
}

template <class Real>
std::vector<double> AsUniform(const CuVectorBase<Real>& vector, bool is_normal) {
  const std::vector<Real> values = ValuesOf(vector);
  std::vector<double> uniform(values.begin(), values.end());
  if (is_normal) std::transform(uniform.begin(), uniform.end(), uniform.begin(), NormalCdf);
  return uniform;
}

/// The correlation of a[i] with b[i + lag], and how well those pairs fill a square.
void ExpectIndependent(const std::vector<double>& a, const std::vector<double>& b, size_t lag) {
  const size_t count = a.size() - lag;
  double sum = 0;
  for (size_t i = 0; i < count; ++i) sum += 12 * (a[i] - 0.5) * (b[i + lag] - 0.5);
  EXPECT_LT(std::abs(sum) / std::sqrt(count), kLimit) << "lag " << lag;
  const auto cell = [&](size_t i) {
    return static_cast<int>(a[i] * 64) * 64 + static_cast<int>(b[i + lag] * 64);
  };
  EXPECT_LT(FitScore(64 * 64, count, cell), kLimit) << "lag " << lag;
}

TEST_P(Distributions, FitAndAreIndependentWithinAndBetweenCalls) {
  ForEachGenerator([](auto& rand, auto& vector) {
    for (const bool normal : {false, true}) {
      const auto draw = [&] {
        normal ? rand.RandGaussian(&vector) : rand.RandUniform(&vector);
        return AsUniform(vector, normal);
      };
      const std::vector<double> first = draw(), second = draw();
      for (const int bins : {64, 1 << 16}) {
        EXPECT_LT(
            FitScore(bins, kCount, [&](size_t i) { return static_cast<int>(first[i] * bins); }),
            kLimit);
      }
      for (const size_t lag : {1, 2, 4, 1 << 19}) ExpectIndependent(first, first, lag);
      ExpectIndependent(first, second, 0);
    }
  });
}

TEST_P(Distributions, AdjacentSeedsAreIndependent) {
  ForEachGenerator([](auto& rand, auto& vector) {
    rand.RandUniform(&vector);
    const std::vector<double> first = AsUniform(vector, false);
    rand.Seed(rand.Options().seed + 1);
    rand.RandUniform(&vector);
    ExpectIndependent(first, AsUniform(vector, false), 0);
  });
}

TEST_P(Distributions, DoublesAreRandomDownToTheirLastBits) {
  for (const RandEngine engine : kEngines) {
    CuVector<double> vector(kCount);
    CuRand<double>(1, engine).RandUniform(&vector);
    const std::vector<double> values = ValuesOf(vector);
    for (int shift = 0; shift <= 42; shift += 7) {
      const auto bits = [&](size_t i) {
        return static_cast<int>(static_cast<uint64>(values[i] * 0x1p52) >> shift & 1023);
      };
      EXPECT_LT(FitScore(1024, kCount, bits), kLimit) << shift;
    }
  }
}

TEST_P(Distributions, NormalTailsHaveTheirWeight) {
  ForEachGenerator([]<class Real>(CuRand<Real>& rand, CuVector<Real>& vector) {
    constexpr int kCalls = 8;
    std::vector<Real> far;
    for (int call = 0; call < kCalls; ++call) {
      rand.RandGaussian(&vector);
      for (const Real x : ValuesOf(vector)) {
        if (!(std::abs(x) < 3)) far.push_back(x);
      }
    }
    for (const double edge : {3.0, 4.0, 4.5, -3.0, -4.0, -4.5}) {
      const auto beyond =
          std::count_if(far.begin(), far.end(), [&](Real x) { return x / edge > 1; });
      EXPECT_LT(CountScore(beyond, 1.0 * kCalls * kCount, NormalCdf(-std::abs(edge))), kLimit)
          << edge;
    }
  });
}

TEST_P(Distributions, BernoulliHasItsChance) {
  ForEachGenerator([]<class Real>(CuRand<Real>& rand, CuVector<Real>& vector) {
    const auto ones = [&](Real p) {
      vector.Set(p);
      rand.BinarizeProbs(vector, &vector);
      return vector.Sum();
    };
    for (const Real p : {1e-4, 0.3, 0.5, 0.9999})
      EXPECT_LT(CountScore(ones(p), kCount, p), kLimit) << p;
    for (const Real never : {0.0F, -1.0F, NAN}) EXPECT_EQ(ones(never), 0);
    for (const Real always : {1.0F, INFINITY}) EXPECT_EQ(ones(always), kCount);
    double rare = 0;
    for (int call = 0; call < 24; ++call) rare += ones(1e-10);  // 10^8 draws.
    EXPECT_EQ(rare, 0);
  });
}

TEST_P(Distributions, ARangeExcludesItsEnds) {
  ForEachGenerator([]<class Real>(CuRand<Real>& rand, CuVector<Real>& vector) {
    rand.RandUniform(&vector, -3, 5);
    const std::vector<Real> values = ValuesOf(vector);
    EXPECT_LT(
        FitScore(256, kCount, [&](size_t i) { return static_cast<int>((values[i] + 3.0) * 32); }),
        kLimit);
    const Real only = std::nextafter(Real{1}, Real{2});
    rand.RandUniform(&vector, 1, std::nextafter(only, Real{2}));
    EXPECT_TRUE(ValuesOf(vector) == std::vector<Real>(kCount, only));
  });
}

}  // namespace
}  // namespace kaldi::test
