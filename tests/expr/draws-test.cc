// Draws in expressions, against the fills that they stand for.
#include "tests/support/expressions.h"
#include "tests/support/hashes.h"

namespace kaldi::test {
namespace {

using expr::Formula;

template <class Real>
struct Fill {
  const char* formula;
  /// p is from 0 to 1, and n is whole.
  void (*call)(CuRand<Real>& rand, Matrix<Real>* y, const Matrix<Real>& p, const Matrix<Real>& n);
};

#define CUMATRIX_FILL(...) \
  [](auto& rand, auto* y, [[maybe_unused]] auto& p, [[maybe_unused]] auto& n) { __VA_ARGS__; }

template <class Real>
const Fill<Real> kFills[] = {
    {"uniform()", CUMATRIX_FILL(rand.RandUniform(y))},
    {"np.random.random()", CUMATRIX_FILL(rand.RandUniform(y))},
    {"uniform(-2, high=0.3)", CUMATRIX_FILL(rand.RandUniform(y, -2, Real(0.3)))},
    {"normal()", CUMATRIX_FILL(rand.RandGaussian(y))},
    {"normal(p, 0.1)", CUMATRIX_FILL(y->CopyFromMat(p); rand.AddGaussNoise(y, Real(0.1)))},
    {"bernoulli(p)", CUMATRIX_FILL(rand.BinarizeProbs(p, y))},
    {"bernoulli(0.25)", CUMATRIX_FILL(y->Set(0.25); rand.BinarizeProbs(*y, y))},
    {"dropout_mask(p)", CUMATRIX_FILL(rand.RandDropoutMask(y, p))},
    {"binomial(n, p)", CUMATRIX_FILL(rand.RandBinomial(y, n, p))},
    {"binomial(1e7, 0.9999999)", CUMATRIX_FILL(rand.RandBinomial(y, 1e7, 0.9999999))},
    {"poisson(n)", CUMATRIX_FILL(rand.RandPoisson(y, n))},
    {"integers(-3, n + 1)", CUMATRIX_FILL(rand.RandInteger(y, -3, n))},
    {"integers(6)", CUMATRIX_FILL(rand.RandInteger(y, 0, 5))},
    {"exponential(n)", CUMATRIX_FILL(rand.RandExponential(y, n))},
    {"gamma(p, scale=3)", CUMATRIX_FILL(rand.RandGamma(y, p, 3))},
    {"gamma(n)", CUMATRIX_FILL(rand.RandGamma(y, n))},
    {"beta(p, 2)", CUMATRIX_FILL(rand.RandBeta(y, p, 2))},
    {"lognormal(sigma=p)", CUMATRIX_FILL(rand.RandLogNormal(y, 0, p))},
    {"truncated_normal(low=p)", CUMATRIX_FILL(rand.RandTruncatedNormal(y, 0, 1, p, HUGE_VAL))},
    {"multinomial(50, p)", CUMATRIX_FILL(rand.RandMultinomial(y, 50, p))},
    {"multinomial(max(n, axis=1), p)",
     CUMATRIX_FILL(Vector<Real> most(n.NumRows());
                   for (int32 r = 0; r < n.NumRows(); ++r) most(r) = n.Row(r).Max();
                   rand.RandMultinomial(y, most, p))},
    {"permutation(p.shape[1], size=p.shape[0])", CUMATRIX_FILL(rand.RandPermutation(y))},
    {"categorical(p)[:, None]",
     CUMATRIX_FILL(std::vector<int32> picks; rand.RandCategorical(&picks, p);
                   for (int32 r = 0; r < p.NumRows(); ++r) y->Row(r).Set(picks[r]))}};

TEST(ExprDraws, HaveTheValuesOfTheirFills) {
  InBothPrecisions([]<class Real>(Real) {
    for (const RandEngine engine : kEngines) {
      CuRand<Real> rand({5, engine, 600}), reference({5, engine, 600});
      if (engine == RandEngine::kPhilox) {
        rand.SetFirstElement(7);
        reference.SetFirstElement(7);
      }
      Matrix<Real> p(7, 301), n(7, 301), y(7, 301), wanted(7, 301);
      CuRand<Real>(1).RandUniform(&p);
      CuRand<Real>(2).RandInteger(&n, 0, 90);
      for (const Fill<Real>& fill : kFills<Real>) {
        Evaluate(&y, Formula(fill.formula)({{"p", p}, {"n", n}}), &rand);
        fill.call(reference, &wanted, p, n);
        EXPECT_TRUE(HaveSameBits(ValuesOf(y), ValuesOf(wanted))) << fill.formula;
      }
    }
  });
}

TEST(ExprDraws, AreFilledInTheOrderOfTheText) {
  for (const RandEngine engine : kEngines) {
    CuRand<float> rand(3, engine), reference(3, engine);
    Vector<float> a(9), b(9), y(9);
    reference.RandGaussian(&a);
    reference.RandUniform(&b);
    b.AddVecVec(-1, a, a, 1);
    Evaluate(&y, Formula("a = normal(); b = uniform(); b - a * a")(), &rand);
    EXPECT_TRUE(y.ApproxEqual(b, 1e-6));
  }
}

TEST(ExprDraws, TakeTheShapeThatIsNeeded) {
  const Vector<float> zeros(4);
  CuRand<float> rand(3), reference(3);
  Matrix<float> y(3, 4), wanted(3, 4);
  Evaluate(&y, zeros + expr::Normal(), &rand);
  reference.RandGaussian(&wanted);
  EXPECT_EQ(ValuesOf(y), ValuesOf(wanted));

  Evaluate(&y, expr::Normal(expr::Shape(4)), &rand);
  Vector<float> row(4);
  reference.RandGaussian(&row);
  wanted.CopyRowsFromVec(row);
  EXPECT_EQ(ValuesOf(y), ValuesOf(wanted));

  const std::vector<float> weights{0, 1, 0, 1};
  Evaluate(&y, expr::Categorical(weights), &rand);
  EXPECT_EQ(EvaluateNumber(All(y == expr::Expr(1) || y == expr::Expr(3))), 1);
  EXPECT_NE(y.Min(), y.Max());

  const expr::Expr noisy = zeros + expr::Normal();
  EXPECT_TRUE(FailsWith([&] { Evaluate(&y, noisy - Mean(noisy)); }, {"(3, 4)", "(1, 4)", "size"}));
  EXPECT_TRUE(FailsWith([] { Mean(expr::Normal()); }, {"give its draw a size"}));
}

TEST(ExprDraws, AreSummedWithoutBeingStored) {
  constexpr int32 kCount = 1300003;
  for (const RandEngine engine : kEngines) {
    CuRand<double> rand(8, engine), reference(8, engine);
    Vector<double> a(kCount), b(kCount);
    reference.RandGaussian(&a);
    reference.RandUniform(&b);
    const Formula spread("var(a * b)");
    EXPECT_EQ(
        EvaluateNumber(spread({{"a", expr::Normal(expr::Shape(kCount))}, {"b", expr::Uniform()}}),
                       &rand),
        EvaluateNumber(spread({{"a", a}, {"b", b}})));
    EXPECT_EQ(Evaluated<double>(expr::Uniform(expr::Shape(kCount)), &rand),
              (reference.RandUniform(&a), ValuesOf(a)));
  }
}

TEST(ExprDraws, RefuseBadNumbersAndLeaveTheGeneratorAlone) {
  CuRand<float> rand(1);
  Vector<float> y(3);
  const auto fails = [&](const char* formula, std::initializer_list<std::string> parts) {
    EXPECT_TRUE(FailsWith([&] { Evaluate(&y, Formula(formula)({{"y", y}}), &rand); }, parts));
  };
  fails("normal() + binomial(5, 1.5)", {"<HERE>binomial", "p must be from 0 to 1, not 1.5"});
  fails("normal() + binomial(2^24 + 1, 0.5)", {"16777217", "use double"});
  fails("uniform(2, 1)", {"high (1) is below low (2)"});
  fails("uniform(1, 1 + 1e-9)", {"a number between them"});
  fails("normal(0, -1)", {"0 or more"});
  fails("poisson(y, size=2)", {"(3,)", "size (2,)"});
  fails("categorical(2)", {"weights must be a vector"});
  EXPECT_EQ(Evaluated<float>(expr::Normal(expr::Shape(3)), &rand),
            (CuRand<float>(1).RandGaussian(&y), ValuesOf(y)));

  const std::vector<float> bad{-1, NAN, HUGE_VALF};
  for (const expr::Expr& draw : {expr::Normal(0, bad), expr::Uniform(0, bad), expr::Poisson(bad)})
    EXPECT_EQ(EvaluateNumber(All(IsNan(draw))), 1);
}

TEST(ExprDraws, RecordedBitsNeverChange) {
  const std::pair<const char*, const char*> formulas[] = {
      {"powers",
       "u^x + cbrt(x) + exp2(x) + expm1(x) + log2(u) + log10(u) + log1p(u) + hypot(x, u)"},
      {"angles", "sin(x / u^9) + cos(x) + tan(u) + arcsin(u) + arccos(u) + arctan2(x, u - 0.5)"},
      {"hyperbolic",
       "sinh(x) + cosh(x) + arcsinh(x) + arccosh(1 + u) + arctanh(u) + logaddexp(x, u)"},
      {"errors", "erf(x) + erfc(3 * x) + x % u + x // u"},
      {"totals", "x - mean(x * u, axis=0) + var(x, axis=1, keepdims=True) * sum(x / u)"}};
  ExpectRecordedHashes("formula-hashes.txt", [&](RandEngine engine, NamedHashes* hashes) {
    InBothPrecisions([&]<class Real>(Real) {
      CuRand<Real> rand(9, engine);
      const expr::Shape shape(150, 601);
      for (const auto& [name, text] : formulas) {
        const expr::Expr value =
            Formula(text)({{"x", expr::Normal(shape)}, {"u", expr::Uniform(shape)}});
        AddToHash(Evaluated<Real>(value, &rand), &HashFor<Real>(engine, name, hashes));
      }
    });
  });
}

}  // namespace
}  // namespace kaldi::test
