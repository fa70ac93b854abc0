// Each function of a formula, against the C library's in long double.
#include <random>

#include "tests/support/expressions.h"

namespace kaldi::test {
namespace {

using Long = long double;

struct Reference {
  const char* formula;
  double most_ulps;
  Long (*exact)(Long x, Long y);
};

#define CUMATRIX_EXACT(value) \
  []([[maybe_unused]] Long x, [[maybe_unused]] Long y) -> Long { return value; }

Long FlooredRemainder(Long x, Long y) {
  const Long rest = fmodl(x, y);
  return rest == 0 ? copysignl(0, y) : ((rest < 0) != (y < 0) ? rest + y : rest);
}

Long LogOfSumOfExps(Long x, Long y) {
  return fmaxl(x, y) + log1pl(expl(x == y ? 0 : -fabsl(x - y)));
}

const Reference kReferences[] = {
    {"abs(x)", 0, CUMATRIX_EXACT(fabsl(x))},
    {"sign(x)", 0, CUMATRIX_EXACT(x == 0 ? 0 : (x == x ? copysignl(1, x) : x))},
    {"floor(x)", 0, CUMATRIX_EXACT(floorl(x))},
    {"ceil(x)", 0, CUMATRIX_EXACT(ceill(x))},
    {"trunc(x)", 0, CUMATRIX_EXACT(truncl(x))},
    {"rint(x)", 0, CUMATRIX_EXACT(rintl(x))},
    {"fmod(x, y)", 0, CUMATRIX_EXACT(fmodl(x, y))},
    {"x % y", 0.501, FlooredRemainder},
    {"copysign(x, y)", 0,
     CUMATRIX_EXACT(y < 0 || (y == 0 && std::signbit(y)) ? -fabsl(x) : fabsl(x))},
    {"isnan(x) + 2 * isinf(x) + 4 * isfinite(x)", 0,
     CUMATRIX_EXACT(std::isnan(x) ? 1 : (std::isinf(x) ? 2 : 4))},
    {"(x < y) + 2 * (x <= y) + 4 * (x > y) + 8 * (x >= y) + 16 * (x == y) + 32 * (x != y)", 0,
     CUMATRIX_EXACT(x < y ? 35 : (x > y ? 44 : (x == y ? 26 : 32)))},
    {"minimum(x, y) + 0", 0, CUMATRIX_EXACT(std::isunordered(x, y) ? NAN : fminl(x, y) + 0)},
    {"maximum(x, y) + 0", 0, CUMATRIX_EXACT(std::isunordered(x, y) ? NAN : fmaxl(x, y) + 0)},
    {"sqrt(x)", 0.501, CUMATRIX_EXACT(sqrtl(x))},
    {"cbrt(x)", 1, CUMATRIX_EXACT(cbrtl(x))},
    {"x ** y", 1, CUMATRIX_EXACT(powl(x, y))},
    {"x ** 3", 2, CUMATRIX_EXACT(powl(x, 3))},
    {"x ** 4", 3, CUMATRIX_EXACT(powl(x, 4))},
    {"hypot(x, y)", 2, CUMATRIX_EXACT(hypotl(x, y))},
    {"exp(x)", 2, CUMATRIX_EXACT(expl(x))},
    {"exp2(x)", 1, CUMATRIX_EXACT(exp2l(x))},
    {"expm1(x)", 3, CUMATRIX_EXACT(expm1l(x))},
    {"log(x)", 2, CUMATRIX_EXACT(logl(x))},
    {"log2(x)", 1, CUMATRIX_EXACT(log2l(x))},
    {"log10(x)", 1, CUMATRIX_EXACT(log10l(x))},
    {"log1p(x)", 2, CUMATRIX_EXACT(log1pl(x))},
    {"logaddexp(abs(x), abs(y))", 3, CUMATRIX_EXACT(LogOfSumOfExps(fabsl(x), fabsl(y)))},
    {"sin(x)", 2, CUMATRIX_EXACT(sinl(x))},
    {"cos(x)", 2, CUMATRIX_EXACT(cosl(x))},
    {"tan(x)", 4, CUMATRIX_EXACT(tanl(x))},
    {"arcsin(x)", 3, CUMATRIX_EXACT(asinl(x))},
    {"arccos(x)", 3, CUMATRIX_EXACT(acosl(x))},
    {"arctan(x)", 2, CUMATRIX_EXACT(atanl(x))},
    {"arctan2(x, y)", 2, CUMATRIX_EXACT(atan2l(x, y))},
    {"sinh(x)", 3, CUMATRIX_EXACT(sinhl(x))},
    {"cosh(x)", 2, CUMATRIX_EXACT(coshl(x))},
    {"tanh(x)", 4, CUMATRIX_EXACT(tanhl(x))},
    {"arcsinh(x)", 3, CUMATRIX_EXACT(asinhl(x))},
    {"arccosh(x)", 3, CUMATRIX_EXACT(acoshl(x))},
    {"arctanh(x)", 3, CUMATRIX_EXACT(atanhl(x))},
    {"erf(x)", 2, CUMATRIX_EXACT(erfl(x))},
    {"erfc(x)", 5, CUMATRIX_EXACT(erfcl(x))},
    {"sigmoid(x)", 4, CUMATRIX_EXACT(1 / (1 + expl(-x)))},
    {"softplus(x)", 4, CUMATRIX_EXACT((x > 0 ? x : 0) + log1pl(expl(-fabsl(x))))}};

/// A zero must have its sign, and infinity is the number after the largest.
template <class Real>
double UlpsBetween(Real got, Long exact) {
  using Limits = std::numeric_limits<Real>;
  if (std::isnan(exact) || std::isnan(got))
    return std::isnan(exact) == std::isnan(got) ? 0 : HUGE_VAL;
  if (exact == 0) return got == 0 && std::signbit(got) == std::signbit(exact) ? 0 : HUGE_VAL;
  const Long end = ldexpl(1, Limits::max_exponent);
  exact = std::clamp(exact, -end, end);
  const int exponent = std::max(std::ilogb(exact), Limits::min_exponent - 1);
  return static_cast<double>(fabsl(std::clamp<Long>(got, -end, end) - exact) /
                             ldexpl(1, exponent - Limits::digits + 1));
}

/// Every pair of special values, and then pairs of all sizes.
template <class Real>
std::array<std::vector<Real>, 2> TestArguments() {
  using Limits = std::numeric_limits<Real>;
  std::vector<Real> special{0,
                            0.5,
                            1,
                            2,
                            3,
                            89,
                            710.25,
                            Limits::denorm_min(),
                            Limits::min(),
                            Limits::max(),
                            Limits::infinity(),
                            Limits::quiet_NaN()};
  for (const Real x : std::vector(special)) special.push_back(-x);
  std::array<std::vector<Real>, 2> arguments;
  for (const Real x : special) {
    arguments[0].insert(arguments[0].end(), special.size(), x);
    arguments[1].insert(arguments[1].end(), special.begin(), special.end());
  }
  std::mt19937_64 engine(1);
  std::uniform_real_distribution<Real> unit(-1, 1);
  for (int i = 0; i < 60000; ++i) {
    const auto power = static_cast<int>(engine() % (2 * Limits::max_exponent));
    const Real kinds[] = {unit(engine), 7 * unit(engine), std::ldexp(unit(engine), power % 34),
                          1 + std::ldexp(unit(engine), -power % 20),
                          std::ldexp(unit(engine), power - Limits::max_exponent)};
    arguments[i % 2].push_back(kinds[engine() % 5]);
  }
  return arguments;
}

TEST(ExprFunctions, AreWithinAFewUnitsInTheLastPlace) {
  InBothPrecisions([]<class Real>(Real) {
    const auto [x, y] = TestArguments<Real>();
    for (const Reference& reference : kReferences) {
      const auto got = Evaluated<Real>(expr::Formula(reference.formula)({{"x", x}, {"y", y}}));
      for (size_t i = 0; i < x.size(); ++i) {
        if (UlpsBetween(got[i], reference.exact(x[i], y[i])) <= reference.most_ulps) continue;
        ADD_FAILURE() << std::setprecision(17) << reference.formula << " at " << x[i] << ", "
                      << y[i] << " is " << got[i] << ", not " << reference.exact(x[i], y[i]);
        break;
      }
    }
  });
}

TEST(ExprFunctions, AreExactWhereTheResultIsWhole) {
  InBothPrecisions([]<class Real>(Real) {
    std::vector<Real> bases, powers, results;
    for (int base = 2; base <= 40; ++base) {
      Long result = 1;
      for (int power = 0; static_cast<Real>(result) == result && power < 60;
           ++power, result *= base) {
        if (result > 0x1p63L) break;
        bases.push_back(base);
        powers.push_back(power);
        results.push_back(static_cast<Real>(result));
      }
    }
    EXPECT_EQ(Evaluated<Real>(expr::Power(bases, powers)), results);
    const expr::Expr n = expr::Arange(11);
    EXPECT_EQ(Evaluated<Real>(Log10(Power(10, n))), Evaluated<Real>(n));
    EXPECT_EQ(Evaluated<Real>(Log2(Exp2(-7 * n))), Evaluated<Real>(-7 * n));
    EXPECT_EQ(Evaluated<Real>(Cbrt(n * n * n)), Evaluated<Real>(n));
  });
}

TEST(ExprFunctions, KeepTheirDigitsNearMultiplesOfPi) {
  InBothPrecisions([]<class Real>(Real) {
    // The last is the double that is nearest to such a multiple.
    std::vector<Real> x;
    for (Long n = 1; n < 1e15; n = floorl(n * 1.002L) + 1)
      x.push_back(static_cast<Real>(n * acosl(0)));
    if (sizeof(Real) == 8) x.push_back(static_cast<Real>(std::ldexp(6381956970095103.0, 797)));
    const auto sines = Evaluated<Real>(expr::Sin(x)), cosines = Evaluated<Real>(expr::Cos(x));
    for (size_t i = 0; i < x.size(); ++i) {
      ASSERT_LE(UlpsBetween(sines[i], sinl(x[i])), 2) << x[i];
      ASSERT_LE(UlpsBetween(cosines[i], cosl(x[i])), 2) << x[i];
    }
  });
}

// The results are Python's, and NumPy's where Python would raise an error.
TEST(ExprFunctions, DivideFlooringAndFindNeighbours) {
  const std::vector<double> x{7, -7, 7, -7, 1, 0.0, -1, 1, -1, HUGE_VAL, 1e300},
      y{2, 2, -2, -2, 0.1, -3, HUGE_VAL, 0, -3, 2, 7};
  EXPECT_TRUE(HaveSameBits(Evaluated<double>(expr::FloorDivide(x, y)),
                           {3, -4, -4, 3, 9, -0.0, -1, HUGE_VAL, 0, NAN, 1.4285714285714286e+299}));
  InBothPrecisions([]<class Real>(Real) {
    const auto [from, to] = TestArguments<Real>();
    std::vector<Real> next(from.size());
    for (size_t i = 0; i < from.size(); ++i) next[i] = std::nextafter(from[i], to[i]);
    EXPECT_TRUE(HaveSameBits(Evaluated<Real>(expr::NextAfter(from, to)), next));
  });
}

TEST(ExprFunctions, GiveTheBitsOfTheMembersThatTheyStandFor) {
  Matrix<float> x(7, 61), wanted(7, 61);
  CuRand<float>(1).RandGaussian(&x);
  wanted.Sigmoid(x);
  EXPECT_EQ(Evaluated<float>(expr::Sigmoid(x)), ValuesOf(wanted));
  wanted.Tanh(x);
  EXPECT_EQ(Evaluated<float>(expr::Tanh(x)), ValuesOf(wanted));
  wanted.Exp(x);
  EXPECT_EQ(Evaluated<float>(expr::Exp(x)), ValuesOf(wanted));
}

TEST(ExprFunctions, GiveEveryNanTheSameBits) {
  const std::vector<float> x{-1, -NAN, std::bit_cast<float>(0x7fc12345)};
  for (const float nan : Evaluated<float>(-expr::Sqrt(x)))
    EXPECT_EQ(std::bit_cast<uint32>(nan), 0x7fc00000U);
}

TEST(ExprFunctions, WorkOutPlainNumbersInDouble) {
  const std::vector<float> one{1};
  EXPECT_EQ(Evaluated<float>(expr::Formula("(1 - b) * x")({{"b", 0.999999}, {"x", one}}))[0],
            static_cast<float>(1 - 0.999999));
}

}  // namespace
}  // namespace kaldi::test
