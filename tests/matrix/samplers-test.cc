// The samplers' acceptance functions themselves, whose errors can be too small for sampling to
// show.
#include <random>

#include "tests/support/every-distribution.h"
#include "tests/support/stuck-generator.h"
#include "tests/support/theory.h"

namespace kaldi::test {
namespace {

using namespace internal;

constexpr double kCells = 0x1p52;

/// The words whose two uniforms are the middles of the cells that hold u and v.
Words<4> WordsFor(long double u, long double v = 0.5) {
  const auto first = static_cast<uint64>(u * kCells), second = static_cast<uint64>(v * kCells);
  return {{LowWord(first >> 26 << 6), LowWord(first << 6), LowWord(second >> 26 << 6),
           LowWord(second << 6)}};
}

/// Calls check(sampler, theory) for binomials with p <= 1/2 and Poissons, whose means are spread
/// from `least` to `most`.
template <class Check>
void ForEachCount(double least, double most, int cases, const Check& check) {
  std::mt19937_64 engine(7);
  const auto uniform = [&] { return static_cast<double>(engine() >> 11) / 0x1p53; };
  for (int i = 0; i < cases && !testing::Test::HasFailure(); ++i) {
    const double mean = i < 5 ? least : least * std::pow(most / least, uniform());
    const double roughly[] = {0, 0.5, uniform() / 2, 0.5 - uniform() / 50,
                              std::pow(1e-14, uniform()) / 2};
    if (i % 5 == 0) {
      SCOPED_TRACE(testing::Message() << "mean " << mean);
      check(PoissonSampler<double>(mean), CountTheory::Poisson(mean));
    } else {
      const double n = std::min(std::ceil(mean / roughly[i % 5]), 0x1p53);
      const double p = std::min(0.5, std::nextafter(mean / n, 1));
      SCOPED_TRACE(testing::Message() << "n " << n << ", p " << p);
      check(BinomialSampler<double>(n, p), CountTheory::Binomial(n, p));
    }
  }
}

/// Calls check(k) for up to about 300 counts within `reach` standard deviations.
template <class Check>
void ForEachLikelyCount(const CountTheory& theory, double reach, const Check& check) {
  const auto low = static_cast<double>(
      std::max<long double>(theory.first, std::floor(theory.mean - reach * theory.stddev)));
  const auto high =
      static_cast<double>(std::min<long double>(theory.last, theory.mean + reach * theory.stddev));
  const double step = std::ceil((high - low) / 300);
  for (int i = 0; low + i * step <= high; ++i) check(low + i * step);
}

/// The u at which G(u) = x.
long double InverseOfHat(const CountHat& hat, long double x) {
  const long double offset = x - hat.whole - hat.fraction, size = std::abs(offset);
  const long double sum = 2 * hat.a + hat.b / 2 + size;
  return offset / (sum + std::sqrt(sum * sum - 2 * hat.b * size));
}

/// The v below which u is to be accepted.
long double LevelOfMass(const CountHat& hat, long double u, long double mass) {
  return mass * (hat.a / std::pow(0.5L - std::abs(u), 2) + hat.b) * hat.b / hat.Height();
}

TEST(Samplers, MassesAreRightToTheLastDigits) {
  const auto within = [](double tolerance, double reach) {
    return [=](const auto& sampler, const CountTheory& theory) {
      ForEachLikelyCount(theory, reach, [&](double k) {
        ASSERT_NEAR(std::sqrt(sampler.SquaredMass(k)) / theory.Mass(k), 1, tolerance) << k;
      });
    };
  };
  ForEachCount(kLeastMeanOfHat, 1e3, 200, within(2e-13, 10));
  ForEachCount(1e3, 1e8, 50, within(2e-13, 8));
  ForEachCount(1e14, 0x1p52, 50, within(1e-10, 5));
  within(1e-12, 8)(BinomialSampler<double>(1e9, 0.3), CountTheory::Binomial(1e9, 0.3));
  within(1e-10, 5)(BinomialSampler<double>(0x1p53, 0.5), CountTheory::Binomial(0x1p53, 0.5));
  within(1e-10, 5)(PoissonSampler<double>(9e15), CountTheory::Poisson(9e15));
}

TEST(Samplers, EveryMassLiesBetweenTheSqueezeAndTheHat) {
  const auto check = [](const auto& sampler, const CountTheory& theory) {
    constexpr double kRoom = 5e-4;  // For the parameters between those that are tried.
    const CountHat hat = sampler.Hat();
    ForEachLikelyCount(theory, 10, [&](double k) {
      const long double left = InverseOfHat(hat, k), right = InverseOfHat(hat, k + 1.0L);
      const long double nearest = left * right < 0 ? 0 : std::min(std::abs(left), std::abs(right));
      ASSERT_LT(LevelOfMass(hat, std::max(-left, right), theory.Mass(k)), 1 - kRoom) << k;
      if (nearest > CountHat::kEdgeOfSqueeze) return;
      ASSERT_GT(LevelOfMass(hat, nearest, theory.Mass(k)), hat.Squeeze() / hat.Height() + kRoom)
          << k;
    });
  };
  ForEachCount(kLeastMeanOfHat, 25, 4000, check);
  ForEachCount(25, 2e3, 3000, check);
  ForEachCount(2e3, 1e7, 300, check);
  ForEachCount(1e12, 0x1p52, 300, check);
}

TEST(Samplers, AnAttemptUnderTheHatIsAcceptedUpToTheMass) {
  const auto check = [](const auto& sampler, const CountTheory& theory) {
    const CountHat hat = sampler.Hat();
    ForEachLikelyCount(theory, 4, [&](double k) {
      const long double u = InverseOfHat(hat, k + 0.5L),
                        level = LevelOfMass(hat, u, theory.Mass(k));
      const Trial<double> below = sampler.Try(WordsFor(u + 0.5L, level * (1 - 1e-9)).at);
      ASSERT_TRUE(below.accepted && below.value == k) << k;
      const Words<4> above = WordsFor(u + 0.5L, level * (1 + 1e-9));
      ASSERT_FALSE(sampler.Try(above.at).accepted || sampler.TryQuickly(above.at).accepted) << k;
    });
  };
  ForEachCount(kLeastMeanOfHat, 1e8, 200, check);
  ForEachCount(1e14, 0x1p52, 50, check);
}

TEST(Samplers, TheWalksChangeTheirCountAtEachSumOfMasses) {
  ForEachCount(
      1e-3, kLeastMeanOfHat * (1 - 1e-9), 20000,
      [](const auto& sampler, const CountTheory& theory) {
        const auto exact = [&](long double u) { return sampler.Try(WordsFor(u).at).value; };
        const auto rough = [&](long double u) { return sampler.TryQuickly(WordsFor(u).at); };
        for (int k = 0; theory.Cdf(k) < 1 - 1e-12; ++k) {
          const long double sum = theory.Cdf(k);
          ASSERT_EQ(exact(sum - 2e-14), k);
          ASSERT_GT(exact(sum + 2e-14), k);
          // So the rough walk's error is under a quarter of its margin.
          for (const long double near : {sum - 0.75 * kRoughMargin, sum + 0.75 * kRoughMargin})
            ASSERT_FALSE(near > 0 && near < 1 && rough(near).accepted) << k;
          if (theory.Mass(k) < 3 * kRoughMargin) continue;
          const Trial<double> inside = rough(sum - 1.25 * kRoughMargin);
          ASSERT_TRUE(inside.accepted && inside.value == k) << k;
        }
      });
}

TEST(Samplers, AShortcutAcceptsOnlyWhatTheFullAttemptDoes) {
  EXPECT_EQ(CountWrongShortcuts<float>(0, 300000) + CountWrongShortcuts<double>(1, 300000), 0);
  // In float, this product rounds up to the mean at which the method changes.
  const BinomialSampler<float> sampler(2000, 0.01F);
  ASSERT_TRUE(sampler.Walks() && !sampler.SurelyWalks());
  EXPECT_FALSE(sampler.TryQuickly(WordsFor(0.5, 0.01).at).accepted);
}

TEST(Samplers, ExtremeWordsEndWithinRange) {
  constexpr double kEndless = std::numeric_limits<double>::infinity();
  for (const uint32 word : {0U, 1U, 0x7fffffffU, 0x80000000U, ~0U}) {
    const auto expect_in = [word](double low, double high, const auto& draw) {
      StuckGenerator generator{word};
      const auto value = static_cast<double>(draw(&generator));
      EXPECT_TRUE(value >= low && value <= high)
          << value << " for " << low << " to " << high << " from " << word;
      EXPECT_LE(generator.calls, 16 * kMostAttempts);
    };
    for (const double n : {0.0, 1.0, 2.0, 40.0, 1.6e7, 0x1p53}) {
      for (const double p : {0.0, 5e-324, 3e-10, 0.5, 0.9, 1 - 0x1p-53, 1.0})
        expect_in(p == 1 ? n : 0, p == 0 ? 0 : n,
                  [=](auto* g) { return sample::Binomial(g, n, p); });
    }
    for (const double mean : {0.0, 19.99, 20.0, 9e15})
      expect_in(0, 100 * mean, [=](auto* g) { return sample::Poisson(g, mean); });
    InBothPrecisions([&]<class Real>(Real) {
      constexpr Real kMost = std::numeric_limits<Real>::max();
      for (const Real a :
           {std::numeric_limits<Real>::denorm_min(), Real{0.01}, Real{1}, kMost / 2}) {
        expect_in(0, kMost, [=](auto* g) { return sample::Gamma<Real>(g, a); });
        for (const Real b : {a, Real{1}})
          expect_in(0, 1, [=](auto* g) { return sample::Beta<Real>(g, a, b); });
        expect_in(-a, a, [=](auto* g) { return sample::TruncatedNormal<Real>(g, 1, a, -a, a); });
        expect_in(a, kMost,
                  [=](auto* g) { return sample::TruncatedNormal<Real>(g, 0, 1, a, kEndless); });
      }
      expect_in(1e-30, 37, [](auto* g) { return sample::Exponential<Real>(g); });
      const Real weights[] = {0, 1, 2, 0};
      expect_in(1, 2, [&](auto* g) { return sample::Categorical(g, weights, 4); });
    });
    expect_in(-1, 1, [](auto* g) { return sample::Integer(g, -1, 1); });
  }
}

TEST(Samplers, GammasAcceptanceIsThePapers) {
  InBothPrecisions([]<class Real>(Real) {
    for (const Real shape : {0.001, 0.999, 1.0, 2.5, 40.0, 999.0, 2e4, 1e6, 1e9}) {
      const StandardGamma<Real> gamma{shape};
      const long double d = gamma.Centre();
      for (int step = -600; step <= 600; ++step) {
        const auto w = static_cast<Real>(step / 100.0 / std::sqrt(9 * d));
        if (w < -0.9) continue;
        const long double x = w * std::sqrt(9 * d), growth = w * (3 + w * (3.0L + w));
        const long double exact =
            x * x / 2 - d * growth + 3 * d * std::log1p(static_cast<long double>(w));
        ASSERT_NEAR(std::exp(gamma.LogOfAcceptance(w, 1 + w)), std::exp(exact),
                    sizeof(Real) == 4 ? 1e-6 * (1 + 4 * x * x) : 1e-11)
            << shape << ' ' << x;
      }
    }
  });
}

TEST(Samplers, ASlicesProposalTimesItsAcceptanceIsTheNormalDensity) {
  for (const double near : {-1.2, -0.01, 0.0, 0.7, 5.0, 90.0}) {
    const NormalSlice slice{near, 2.4};
    const auto log_density = [](long double z) { return -z * z / 2; };
    const double peak = std::max(near, 0.0), rate = slice.Rate();
    for (const double depth : {0.0, 0.01, 0.5, 1.2, 2.4}) {
      EXPECT_NEAR(slice.LogOfUniformAcceptance(depth),
                  log_density(near + depth) - log_density(peak), 1e-11);
      if (near < 0) continue;
      // The exponential touches the density at z = rate.
      EXPECT_NEAR(slice.LogOfExponentialAcceptance(depth) - rate * (near + depth - rate),
                  log_density(near + depth) - log_density(rate), 1e-11);
    }
  }
}

TEST(Samplers, NoParametersMakeAttemptsFailMuchMoreThanHalfTheTime) {
  RandStream stream(1, 2, 3);
  const auto rate_of = [&]<class Sampler>(const Sampler& sampler) {
    int accepted = 0;
    for (int i = 0; i < 4000; ++i)
      accepted += sampler.Try(NextWords<Sampler::kWords>(&stream).at).accepted ? 1 : 0;
    return accepted / 4000.0;
  };
  for (const double low : {-3.0, -1.0, -1e-9, 0.0, 0.5, 2.0, 1e3, 1e200}) {
    for (const double width : {0.0, 1e-3, 0.49, 0.5, 1.19, 1.21, 2.49, 2.5, 1e300})
      EXPECT_GT(rate_of(TruncatedNormalSampler{0, 1, low, low + width}), 0.46)
          << low << ' ' << width;
  }
  EXPECT_GT(rate_of(BinomialSampler<double>(40, 0.5)), 0.7);
  EXPECT_GT(rate_of(BetaSampler<float>{1, 1}), 0.88);
  EXPECT_GT(rate_of(IntegerSampler(int64{-1}, INT64_MAX)), 0.46);
}

TEST(Samplers, EveryIntegerHasTheSameNumberOfWords) {
  // Four words fall on every three values here, so one in four must go.
  const IntegerSampler sampler(INT64_MIN, (int64{1} << 62) - 1);
  std::vector<int64> kept;
  for (uint32 low = 0; low < 400; ++low) {
    const uint32 words[] = {0, low};
    if (const Trial<int64> trial = sampler.Try(words); trial.accepted) kept.push_back(trial.value);
  }
  std::vector<int64> each_once(300);
  std::iota(each_once.begin(), each_once.end(), INT64_MIN);
  EXPECT_EQ(kept, each_once);
  StuckGenerator ones{~0U};
  EXPECT_EQ(sample::Integer(&ones, INT64_MIN, INT64_MAX), INT64_MAX);
}

}  // namespace
}  // namespace kaldi::test
