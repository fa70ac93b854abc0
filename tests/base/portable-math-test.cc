#include "base/portable-math.h"

#include <numbers>
#include <random>

#include "tests/support/support.h"

namespace kaldi::test {
namespace {

/// The largest of error(x) over random x in [low, high].
template <class Real, class Error>
double Worst(double low, double high, const Error& error) {
  std::mt19937_64 twister(1);
  std::uniform_real_distribution<double> uniform(low, high);
  double worst = 0;
  for (int i = 0; i < 200000; ++i) {
    const double next = error(static_cast<Real>(uniform(twister)));
    if (!(next <= worst)) worst = std::isnan(next) ? INFINITY : next;
  }
  return worst;
}

template <class Real>
double Ulps(Real value, long double exact) {
  const Real rounded = std::abs(static_cast<Real>(exact));
  return static_cast<double>(std::abs(value - exact) /
                             (std::nextafter(rounded, Real{INFINITY}) - rounded));
}

TEST(PortableMath, ExpFromUnderflowToOverflow) {
  InBothPrecisions([]<class Real>(Real) {
    using Limits = std::numeric_limits<Real>;
    const auto error = [](Real x) { return Ulps(portable::ExpUpToLimit(x), expl(x)); };
    EXPECT_LT(Worst<Real>(-2, 2, error), 2);
    EXPECT_LT(
        Worst<Real>(std::log(Limits::denorm_min()) - 9, std::log(Limits::max()) - 1e-3, error), 2);
    EXPECT_EQ(portable::ExpUpToLimit(Real{0}), 1);
    EXPECT_EQ(portable::ExpUpToLimit(-Limits::infinity()), 0);
    EXPECT_EQ(portable::ExpUpToLimit(portable::kExpLimit<Real>), Limits::infinity());
    EXPECT_TRUE(std::isnan(portable::ExpUpToLimit(Limits::quiet_NaN())));
  });
}

TEST(PortableMath, DecayHasTheBitsOfExp) {
  InBothPrecisions([]<class Real>(Real) {
    const auto differs = [](Real x) {
      return portable::Decay(x) == portable::ExpUpToLimit(-std::abs(x)) ? 0.0 : 1.0;
    };
    const Real beyond_underflow = portable::kExpLimit<Real> + 9;
    EXPECT_EQ(Worst<Real>(-beyond_underflow, beyond_underflow, differs), 0);
    EXPECT_TRUE(std::isnan(portable::Decay(Real{NAN})));
  });
}

TEST(PortableMath, Exp2) {
  InBothPrecisions([]<class Real>(Real) {
    const auto error = [](Real x) { return Ulps(portable::Exp2OfModest(x), exp2l(x)); };
    EXPECT_LT(Worst<Real>(-120, 120, error), 3);
    EXPECT_LT(Worst<Real>(-2, 2, error), 3);
    EXPECT_EQ(portable::Exp2OfModest(Real{0}), 1);
  });
}

TEST(PortableMath, Log) {
  InBothPrecisions([]<class Real>(Real) {
    const auto error = [](Real x) { return Ulps(portable::LogOfPositive(x), logl(x)); };
    EXPECT_LT(Worst<Real>(0.25, 4, error), 2);
    EXPECT_LT(Worst<Real>(0.9999, 0.9999999, error), 2);
    EXPECT_LT(Worst<Real>(-87, 87, [&](Real x) { return error(std::exp(x)); }), 2);
  });
}

TEST(PortableMath, SineAndCosine) {
  InBothPrecisions([]<class Real>(Real) {
    const auto error = [](Real x) {
      const auto [sine, cosine] = portable::SinCosOfQuarterTurns(x);
      const long double angle = x * std::numbers::pi_v<long double> / 2;
      return static_cast<double>(
          std::max(std::abs(sine - sinl(angle)), std::abs(cosine - cosl(angle))));
    };
    EXPECT_LT(Worst<Real>(-1, 1, error), 2 * std::numeric_limits<Real>::epsilon());
  });
}

TEST(PortableMath, Sigmoid) {
  InBothPrecisions([]<class Real>(Real) {
    const auto error = [](Real x) { return Ulps(portable::Sigmoid(x), 1 / (1 + expl(-x))); };
    EXPECT_LT(Worst<Real>(-100, 100, error), 4);
    EXPECT_EQ(portable::Sigmoid(Real{INFINITY}), 1);
    EXPECT_EQ(portable::Sigmoid(-Real{INFINITY}), 0);
    EXPECT_TRUE(std::isnan(portable::Sigmoid(Real{NAN})));
  });
}

}  // namespace
}  // namespace kaldi::test
