// Operands and targets that are not of the arithmetic's type.
#include "tests/support/expressions.h"

namespace kaldi::test {
namespace {

using expr::Expr;

template <class Short>
constexpr int kFraction = std::is_same_v<Short, Float16> ? 10 : 7;
template <class Short>
constexpr int kInfinityBits = 0x7fff >> kFraction<Short> << kFraction<Short>;

/// From the format's definition. Infinity's bits give the number after the largest.
template <class Short>
double ValueOf(int bits) {
  constexpr int kOne = 1 << kFraction<Short>, kBias = kInfinityBits<Short> / kOne / 2;
  const int exponent = (bits & 0x7fff) / kOne, digits = bits % kOne + (exponent > 0 ? kOne : 0);
  return std::ldexp(bits > 0x7fff ? -1.0 * digits : digits,
                    std::max(exponent, 1) - kBias - kFraction<Short>);
}

template <class Short, class Real>
void ExpectEveryValueConverts() {
  std::vector<Short> all;
  std::vector<Real> values, around;
  std::vector<uint16> nearest;
  for (int bits = 0; bits < 0x10000; ++bits) {
    const int size = bits & 0x7fff;
    const auto value = static_cast<Real>(size < kInfinityBits<Short> ? ValueOf<Short>(bits) : NAN);
    all.push_back({static_cast<uint16>(bits)});
    values.push_back(size == kInfinityBits<Short> ? (bits == size ? INFINITY : -INFINITY) : value);
    if (size >= kInfinityBits<Short>) continue;
    const auto tie = static_cast<Real>((ValueOf<Short>(bits) + ValueOf<Short>(bits + 1)) / 2);
    around.insert(around.end(),
                  {value, std::nextafter(tie, value), tie, std::nextafter(tie, 2 * tie)});
    for (const int step : {0, 0, bits % 2, 1}) nearest.push_back(static_cast<uint16>(bits + step));
  }
  around.insert(around.end(), {std::numeric_limits<Real>::max(), -INFINITY, -NAN});
  nearest.insert(nearest.end(), {kInfinityBits<Short>, kInfinityBits<Short> + 0x8000,
                                 kInfinityBits<Short> + (1 << (kFraction<Short> - 1))});
  EXPECT_TRUE(HaveSameBits(Evaluated<Real>(all), values));
  const std::vector<Short> narrowed = Evaluated<Short>(around);
  for (size_t i = 0; i < around.size(); ++i) ASSERT_EQ(narrowed[i].bits, nearest[i]) << around[i];
}

TEST(ExprTypes, EveryRealOf16BitsConvertsAndRoundsToNearest) {
  InBothPrecisions([]<class Real>(Real) {
    ExpectEveryValueConverts<Float16, Real>();
    ExpectEveryValueConverts<BFloat16, Real>();
  });
}

template <class... Integers>
void ExpectIntegersRoundAndStop() {
  const auto expect = []<class T>(T) {
    using Limits = std::numeric_limits<T>;
    const std::vector<T> wanted{
        0, 2, 2, 100, Limits::is_signed ? T(-2) : T(0), Limits::max(), Limits::min(), Limits::max(),
        0};
    InBothPrecisions([&]<class Real>(Real) {
      const std::vector<Real> x{
          0.5, 1.5, 2.5, 99.75, -2.25, 1e30, -INFINITY, std::ldexp(Real{1}, Limits::digits), NAN};
      expr::Options options;
      options.arithmetic = sizeof(Real) == 4 ? expr::Arithmetic::kFloat : expr::Arithmetic::kDouble;
      EXPECT_EQ(Evaluated<T>(x, options), wanted);
    });
    EXPECT_EQ(Evaluated<double>(wanted), std::vector<double>(wanted.begin(), wanted.end()));
    EXPECT_EQ(Evaluated<T>(wanted), wanted);
  };
  (expect(Integers{}), ...);
}

TEST(ExprTypes, IntegersRoundToNearestAndStopAtTheirEnds) {
  ExpectIntegersRoundAndStop<int8, uint8, int16, uint16, int32, uint32, int64, uint64>();
}

TEST(ExprTypes, BoolsAreWhetherAValueIsNotZero) {
  const std::vector<float> x{0, 0.25, -0.0F, NAN, -3, 0};
  bool flags[2][4] = {};
  const expr::View view(&flags[0][0], {2, 3}, 4);
  Evaluate(view, expr::View(x).Reshaped({2, 3}));
  EXPECT_EQ(std::vector<bool>(&flags[0][0], &flags[0][0] + 4), (std::vector<bool>{0, 1, 0, 0}));
  EXPECT_EQ(Evaluated<float>(expr::Formula("~m")({{"m", view}})),
            (std::vector<float>{1, 0, 1, 0, 0, 1}));
}

TEST(ExprTypes, TheArithmeticIsDoubleWhereAFloatWouldRound) {
  const std::vector<float> small{1e-10F};
  const auto gap = [](const Expr& x) { return (1 + x) - 1; };
  EXPECT_EQ(Evaluated<float>(gap(small))[0], 0);
  EXPECT_GT(Evaluated<double>(gap(small))[0], 0);
  const std::vector<int16> short_one{1};
  const std::vector<int32> long_one{1};
  EXPECT_EQ(Evaluated<float>(gap(Expr(small) * short_one))[0], 0);
  EXPECT_GT(Evaluated<float>(gap(Expr(small) * long_one))[0], 0);

  constexpr int64 kPastFloat = (1 << 24) + 3;
  const Expr last = Sum(expr::Arange(kPastFloat) == kPastFloat - 3);
  EXPECT_EQ(Evaluated<float>(last)[0], 1);
  expr::Options in_float;
  in_float.arithmetic = expr::Arithmetic::kFloat;
  EXPECT_TRUE(FailsWith([&] { Evaluated<float>(last, in_float); }, {"cannot number 16777219"}));
  EXPECT_EQ(EvaluateNumber(Sum(expr::Uniform(expr::Shape(kPastFloat)) > 0), in_float), kPastFloat);
}

template <class T>
void ExpectUnbiased(double below, double above) {
  constexpr int64 kCount = 200000;
  CuRand<float> rand(4);
  expr::Options options(&rand);
  options.rounding = expr::Rounding::kStochastic;
  std::vector<T> rounded(kCount);
  for (const double part : {0.0, 0.125, 0.75}) {
    const std::vector<double> x{below + part * (above - below)};
    Evaluate(&rounded, x, options);
    const double ups = EvaluateNumber(Sum(Expr(rounded) == above));
    EXPECT_EQ(EvaluateNumber(Sum(Expr(rounded) == below)), kCount - ups);
    EXPECT_NEAR(ups, kCount * part, 4.5 * std::sqrt(kCount * part * (1 - part))) << below;
  }
}

TEST(ExprTypes, StochasticRoundingHasNoBias) {
  ExpectUnbiased<Float16>(2 - 0x1p-10, 2);
  ExpectUnbiased<Float16>(-0x1p-24, 0);
  ExpectUnbiased<BFloat16>(-258, -256);
  ExpectUnbiased<float>(1, 1 + 0x1p-23);
  ExpectUnbiased<int8>(-4, -3);
  ExpectUnbiased<uint64>(0x1p40, 0x1p40 + 1);
}

TEST(ExprTypes, ANarrowedDrawStaysWithinItsBounds) {
  for (const auto rounding : {expr::Rounding::kNearest, expr::Rounding::kStochastic}) {
    CuRand<float> rand(6);
    expr::Options options(&rand);
    options.rounding = rounding;
    const auto range = [&]<class T>(T, const Expr& draw) {
      std::vector<T> y(100000);
      Evaluate(&y, draw, options);
      return std::pair{EvaluateNumber(expr::Min(y)), EvaluateNumber(expr::Max(y))};
    };
    EXPECT_EQ(range(Float16{}, expr::Uniform()).second, 1 - 0x1p-11);
    EXPECT_EQ(range(BFloat16{}, expr::Uniform()).second, 1 - 0x1p-8);
    EXPECT_EQ(range(Float16{}, expr::Uniform(0, 1e-5)).first, 0x1p-24);
    const std::vector<double> low{-2};
    EXPECT_EQ(range(BFloat16{}, expr::Uniform(low, -1)), std::pair(-2 + 0x1p-7, -1 - 0x1p-7));
    EXPECT_EQ(range(float{}, expr::Uniform(low, -2 + 0x1p-21)),
              std::pair(-2 + 0x1p-23, -2 + 0x3p-23));
    EXPECT_EQ(range(BFloat16{}, expr::TruncatedNormal(0, 1, 1.002, 2)), std::pair(1 + 0x1p-7, 2.0));
    EXPECT_LT(range(BFloat16{}, expr::TruncatedNormal(0, 1, -HUGE_VAL, 0)).first, -3);
    EXPECT_TRUE(
        FailsWith([&] { range(BFloat16{}, expr::Uniform(1, 1.001)); }, {"no value between"}));
  }
}

}  // namespace
}  // namespace kaldi::test
