// What sampling cannot show of the further distributions: their far tails, masses and hats.
#include <numbers>

#include "tests/support/further-distributions.h"
#include "tests/support/stuck-generator.h"

namespace kaldi::test {
namespace {

using Long = long double;

TEST(FurtherMaths, BothTailsOfAFloatUseTheWholeWord) {
  for (const uint32 depth : {0U, 1U, 2U, 77U, 1U << 12, 1U << 20, 1U << 29}) {
    for (const uint32 word : {depth, ~depth}) {
      const Long u = (word + 0.5L) / 0x1p32L, exponential = -std::log(u);
      const auto expect = [&](DistributionId distribution, std::array<float, 3> given,
                              Long wanted) {
        StuckGenerator generator{word};
        const float got = SampleFurther(distribution, &generator, given[0], given[1], given[2]);
        EXPECT_NEAR(static_cast<double>(got / wanted), 1, 3e-6)
            << static_cast<int>(distribution) << ' ' << word;
      };
      expect(DistributionId::kLaplace, {0, 1}, u < 0.5 ? std::log(2 * u) : -std::log(2 - 2 * u));
      expect(DistributionId::kLogistic, {0, 1}, std::log(u / (1 - u)));
      expect(DistributionId::kGumbel, {0, 1}, -std::log(exponential));
      expect(DistributionId::kCauchy, {0, 1}, std::tan(std::numbers::pi_v<Long> * (u - 0.5L)));
      expect(DistributionId::kWeibull, {3}, std::cbrt(exponential));
      expect(DistributionId::kPareto, {2}, 1 / std::sqrt(u) - 1);
      expect(DistributionId::kPowerLaw, {2}, std::sqrt(u));
      expect(DistributionId::kRayleigh, {1}, std::sqrt(2 * exponential));
      expect(DistributionId::kTriangular, {0, 1, 1}, std::sqrt(u));
      expect(DistributionId::kTriangular, {-1, -1, 0}, -std::sqrt(1 - u));
    }
  }
}

TEST(FurtherMaths, StuckGeneratorsEndWithinRange) {
  InBothPrecisions([]<class Real>(Real) {
    constexpr Real kLeast = std::numeric_limits<Real>::denorm_min(),
                   kMost = std::numeric_limits<Real>::max();
    for (const uint32 word : {0U, 1U, 0x40000000U, 0x7fffffffU, 0x80000000U, ~0U}) {
      const auto expect_in = [word](Real low, Real high, DistributionId distribution, Real x,
                                    Real y = 0, Real z = 0) {
        StuckGenerator generator{word};
        const Real value = SampleFurther(distribution, &generator, x, y, z);
        EXPECT_TRUE(value >= low && value <= high)
            << value << " from distribution " << static_cast<int>(distribution) << " of " << x
            << ", " << y << " and " << word;
        EXPECT_LE(generator.calls, 24 * internal::kMostAttempts);
      };
      for (const Real a : {kLeast, Real{0.01}, Real{1}, Real{2}, kMost}) {
        for (const DistributionId distribution :
             {DistributionId::kWeibull, DistributionId::kPareto, DistributionId::kRayleigh,
              DistributionId::kChiSquare})
          expect_in(0, INFINITY, distribution, a);
        for (const DistributionId distribution :
             {DistributionId::kLaplace, DistributionId::kLogistic, DistributionId::kGumbel,
              DistributionId::kCauchy, DistributionId::kStudentT})
          expect_in(-INFINITY, INFINITY, distribution, a, a);
        expect_in(0, 1, DistributionId::kPowerLaw, a);
        expect_in(-a, a, DistributionId::kTriangular, -a, 0, a);
        expect_in(-std::numbers::pi_v<Real>, std::numbers::pi_v<Real>, DistributionId::kVonMises,
                  1e7, a);
        expect_in(1, INFINITY, DistributionId::kZipf, std::max(a, std::nextafter(Real{1}, a + 2)));
        expect_in(1, INFINITY, DistributionId::kGeometric, std::min(a, Real{1}));
        expect_in(1, INFINITY, DistributionId::kLogSeries,
                  std::min(a, std::nextafter(Real{1}, Real{0})));
        for (const Real b : {kLeast, Real{1}, kMost}) {
          for (const DistributionId distribution :
               {DistributionId::kNoncentralChiSquare, DistributionId::kF,
                DistributionId::kNoncentralF, DistributionId::kWald})
            expect_in(0, INFINITY, distribution, a, b, b);
        }
      }
      for (const Real n : {0, 1, 30, 90, 10000000}) {
        expect_in(0, n, DistributionId::kHypergeometric, n, n, n);
        expect_in(0, 1e15, DistributionId::kNegativeBinomial, n + kLeast, 1e-7);
      }
    }
  });
}

/// The masses of a count from `first` on, from their ratios, as far as they matter.
std::vector<Long> MassesOf(const internal::MarkedCount& count, double first) {
  const Long marked = count.marked, taken = count.taken, mean = marked * taken / count.total;
  std::vector<Long> masses{1};
  Long sum = 1;
  for (Long k = first; k < count.Most() && k < mean + 11 * std::sqrt(mean) + 30; ++k) {
    sum += masses.emplace_back(masses.back() * (marked - k) * (taken - k) /
                               ((k + 1) * (count.total - marked - taken + k + 1)));
  }
  for (Long& mass : masses) mass /= sum;
  return masses;
}

TEST(FurtherMaths, HypergeometricMassesAreExactAndUnderTheirHat) {
  RandStream rng(15, 0, 0);
  const auto spread = [&](double least, double most) {
    return least * std::pow(most / least, sample::Uniform<double>(&rng));
  };
  int under_hat = 0;
  for (int i = 0; i < 1500; ++i) {
    const double total = std::floor(spread(2, i % 2 == 0 ? 2000 : 9e15)),
                 half = std::floor(total / 2);
    const double marked = i % 3 == 0 ? half : std::floor(spread(1, half));
    const double aim = i % 5 == 0 ? spread(1e-3, 1e4) : spread(20, 30);
    const internal::MarkedCount count{marked, std::min(half, std::ceil(aim * total / marked)),
                                      total};
    SCOPED_TRACE(testing::Message() << marked << ", " << count.taken << " of " << total);
    const double mean = marked * count.taken / total;
    const double first = std::max(0.0, std::floor(mean - 11 * std::sqrt(mean) - 30));
    const internal::RatioHat hat(count);
    under_hat += count.Walks() ? 0 : 1;
    double k = first;
    for (const Long mass : MassesOf(count, first)) {
      const double got = std::sqrt(count.SquaredMass(k));
      ASSERT_LE(std::abs(got - mass), 2e-13 * mass + 1e-22) << k;
      const double from_centre = k - hat.whole - hat.fraction;
      const Long height = std::sqrt(mass / std::sqrt(hat.SquaredPeak()));
      const double farthest = std::max(std::abs(from_centre), std::abs(from_centre + 1));
      ASSERT_TRUE(count.Walks() || (height <= 1 && farthest * height <= hat.Width() / 2)) << k;
      ++k;
    }
  }
  EXPECT_GT(under_hat, 500);
}

TEST(FurtherMaths, ANegativeBinomialsPoissonSucceedsEquallyAtEveryMean) {
  constexpr uint32 kPoints = 100000;
  for (const double mean : {0.5, 19.99, 20.0, 300.0, 9e14}) {
    const internal::PoissonSampler<double> poisson(mean);
    int accepted = 0;
    for (uint32 i = 0; i < kPoints; ++i) {  // A lattice covers the square evenly.
      const uint32 words[] = {i * (~0U / kPoints), 0, i * 0x9E3779B9U, 0};
      accepted += internal::NegativeBinomialSampler::TryPoisson(poisson, words).accepted ? 1 : 0;
    }
    EXPECT_NEAR(1.0 * accepted / kPoints, 0.8, 3e-4) << mean;
  }
}

}  // namespace
}  // namespace kaldi::test
