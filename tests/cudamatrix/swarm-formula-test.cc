// Objectives and constraints that are given as text.
#include "cudamatrix/swarm/formula-model.h"
#include "tests/support/same-bits.h"
#include "tests/support/swarms.h"

namespace kaldi::test {
namespace {

using internal::swarm::FitSeries, internal::swarm::FormulaModel, internal::swarm::FormulaText;
using Numbers = std::vector<double>;

Numbers Wave(int32 count, double phase) {
  Numbers values(count);
  for (int32 i = 0; i < count; ++i) values[i] = 1.25 + std::sin(phase + 0.7 * i);
  return values;
}

template <class Real>
Matrix<Real> WavyPoints(int32 rows, int32 dim) {
  return Matrix<Real>(AsMatrix(Wave(rows * dim, 0.3), dim));
}

FormulaModel OfVector(const std::string& objective, int32 dim,
                      const std::string& constraints = "") {
  const Numbers w = Wave(dim, 2);
  return FormulaModel({objective, constraints, {}, dim, {{"w", w}}});
}

/// Of a, b and c, with the columns t, y and s.
FormulaModel OfData(const std::string& objective, int32 rows, const std::string& constraints = "") {
  const Numbers t = Wave(rows, 0), y = Wave(rows, 1), s = Wave(rows, 2);
  return FormulaModel({objective, constraints, {"a", "b", "c"}, 3, {{"t", t}, {"y", y}, {"s", s}}});
}

template <class Real>
std::vector<Real> ValuesAt(const SwarmObjective<Real>& objective, const Matrix<Real>& points) {
  CuVector<Real> values(points.NumRows());
  objective.Evaluate(CuMatrix<Real>(points), &values);
  return ValuesOf(values);
}

testing::AssertionResult AreClose(const Numbers& got, const Numbers& wanted, double tolerance) {
  if (got.size() != wanted.size()) return testing::AssertionFailure() << "the sizes differ";
  for (size_t i = 0; i < got.size(); ++i) {
    if (!(std::abs(got[i] - wanted[i]) <= tolerance * (1 + std::abs(wanted[i]))))
      return testing::AssertionFailure() << "at " << i << ", " << got[i] << " is not " << wanted[i];
  }
  return testing::AssertionSuccess();
}

/// Central differences of the values that f gives, with a row for each.
Numbers Slopes(const std::function<Numbers(const Matrix<double>&)>& f, const Numbers& point) {
  constexpr double kStep = 1e-6;
  const auto dim = static_cast<int32>(point.size());
  Numbers slopes;
  for (int32 i = 0; i < dim; ++i) {
    Matrix<double> moved(AsMatrix(point, dim));
    moved(0, i) = point[i] + kStep;
    const Numbers above = f(moved);
    moved(0, i) = point[i] - kStep;
    const Numbers below = f(moved);
    slopes.resize(above.size() * dim);
    for (size_t r = 0; r < above.size(); ++r)
      slopes[r * dim + i] = (above[r] - below[r]) / (2 * kStep);
  }
  return slopes;
}

Numbers GradientAt(const FormulaModel& model, const Numbers& point) {
  Vector<double> gradient(static_cast<int32>(point.size()));
  gradient.Set(NAN);
  model.Gradient(VectorWith<double>(point), &gradient);
  return ValuesOf(gradient);
}

testing::AssertionResult HasTrueGradient(const FormulaModel& model, const Numbers& point) {
  const SwarmObjective<double> objective = model.Objective<double>();
  return AreClose(GradientAt(model, point),
                  Slopes([&](const auto& at) { return ValuesAt(objective, at); }, point), 1e-6);
}

constexpr const char* kNestedTotals =
    "sum((x - mean(x))^2 * w) + max(abs(x[1:] - x[:-1] * x[0])) + prod(1 + x[::2] / 1000) - "
    "min(x / w) + sum(x[-1] / (1 + col() + x))";
constexpr const char* kGrowthFit = "sum(((y - a * (1 - exp(-b * t))) / s)^2) + (c - 1)^2";

double NestedTotals(const double* x, int32 dim) {
  const Numbers w = Wave(dim, 2);
  double mean = 0, sum = 0, most = 0, product = 1, least = HUGE_VAL;
  for (int32 i = 0; i < dim; ++i) mean += x[i] / dim;
  for (int32 i = 0; i < dim; ++i) {
    sum += (x[i] - mean) * (x[i] - mean) * w[i] + x[dim - 1] / (1 + i + x[i]);
    if (i > 0) most = std::max(most, std::abs(x[i] - x[i - 1] * x[0]));
    if (i % 2 == 0) product *= 1 + x[i] / 1000;
    least = std::min(least, x[i] / w[i]);
  }
  return sum + most + product - least;
}

CUMATRIX_DEVICE_SUITE(SwarmFormulas);

TEST_P(SwarmFormulas, GiveWhatPlainLoopsGive) {
  for (const auto& [rows, dim] : {std::pair{1, 2}, {300, 3}, {9, 50}, {3, 257}, {2, 2500}}) {
    const Matrix<double> points = WavyPoints<double>(rows, dim);
    Numbers wanted(rows);
    for (int32 r = 0; r < rows; ++r) wanted[r] = NestedTotals(points.RowData(r), dim);
    EXPECT_TRUE(
        AreClose(ValuesAt(OfVector(kNestedTotals, dim).Objective<double>(), points), wanted, 1e-12))
        << dim;
  }
  for (const int32 count : {1, 7, 3000}) {
    const Numbers t = Wave(count, 0), y = Wave(count, 1), s = Wave(count, 2);
    const Matrix<float> points = WavyPoints<float>(40, 3);
    Numbers wanted(40);
    for (int32 r = 0; r < 40; ++r) {
      wanted[r] = std::pow(points(r, 2) - 1, 2);
      for (int32 k = 0; k < count; ++k)
        wanted[r] +=
            std::pow((y[k] - points(r, 0) * (1 - std::exp(-points(r, 1) * t[k]))) / s[k], 2);
    }
    const std::vector<float> got = ValuesAt(OfData(kGrowthFit, count).Objective<float>(), points);
    EXPECT_TRUE(AreClose({got.begin(), got.end()}, wanted, 1e-5)) << count;
  }
}

TEST_P(SwarmFormulas, FlyAsTheBuiltInSphereDoes) {
  InBothPrecisions([]<class Real>(Real) {
    for (const int32 dim : {5, 50, 301, 2100}) {
      Swarm<Real> of_text({dim, -3, 3}, SwarmOf(37), {6}), built_in({dim, -3, 3}, SwarmOf(37), {6});
      of_text.Minimize(OfVector("sum(x^2)", dim).Objective<Real>());
      built_in.Minimize(BuiltInObjective<Real>(SwarmFunction::kSphere));
      EXPECT_TRUE(SavedSwarm(of_text) == SavedSwarm(built_in)) << dim;
    }
  });
}

TEST_P(SwarmFormulas, KeepTheirOwnCopyOfTheData) {
  CuVector<float> t(VectorWith<float>({1, 2, 3}));
  const auto model = [&] {
    return FormulaModel({"k * sum(t * e) + f + gamma * beta",
                         "",
                         {"e", "f", "gamma", "beta"},
                         4,
                         {{"t", t}, {"k", 2.0}}});
  };
  const uint64 digest = model().DataDigest();
  const SwarmObjective<double> objective = model().Objective<double>();
  EXPECT_EQ(model().DataDigest(), digest);
  t.Scale(2);
  EXPECT_NE(model().DataDigest(), digest);
  EXPECT_EQ(ValuesAt(objective, Matrix<double>(AsMatrix(Numbers{1, 2, 3, 4}, 4))), Numbers{26});
  EXPECT_TRUE(FailsWith([&] { ValuesAt(objective, Matrix<double>(1, 3)); }, {"4 dimensions"}));
}

using SwarmFormulasOnGpu = GpuTest;

template <class Real>
void ExpectSameFlight(const FormulaModel& model, int32 dim, const SwarmOptions& options) {
  const SwarmObjective<Real> objective = model.Objective<Real>();
  const auto fly = [&] {
    Swarm<Real> swarm({dim, -2, 3}, options, {12});
    swarm.Minimize(objective);
    return SavedSwarm(swarm);
  };
  const std::string on_gpu = fly();
  const CuScope cpu(CuScope::kCpu);
  EXPECT_TRUE(on_gpu == fly()) << dim << " dimensions, " << options.num_particles << " particles";
}

// The sizes reach one block, a cluster, warps in memory, and whole blocks in memory.
TEST_F(SwarmFormulasOnGpu, FlyAsOnTheCpu) {
  const std::string in_registers = "sum(x^2) / 4000 - prod(cos(x / sqrt(w))) + mean(sqrt(abs(x)))";
  for (const auto& [particles, size] : {std::pair{10, 6}, {400, 50}, {37, 301}, {5, 2500}}) {
    ExpectSameFlight<float>(OfVector(in_registers, size), size, SwarmOf(particles));
    ExpectSameFlight<double>(OfData(kGrowthFit, size), 3, SwarmOf(particles, 2));
    ExpectSameFlight<float>(OfVector(kNestedTotals, size), size,
                            SwarmOf(particles, 1, SwarmTopology::kGlobal));
  }
  ExpectSameFlight<double>(OfVector(kNestedTotals, 50), 50, SwarmOf(9001));
  ExpectSameFlight<float>(OfData("(1 - a)^2 + 100 * (b - a^2)^2 + c / 3", 1), 3, SwarmOf(33));
}

TEST_F(SwarmFormulasOnGpu, GiveTheCpusBitsForRareValues) {
  InBothPrecisions([]<class Real>(Real) {
    using Limits = std::numeric_limits<Real>;
    const Real rare[] = {
        0,  Real{-0.0}, Limits::denorm_min(), Limits::min(),      Real{1e-30},
        -7, Real{1e20}, Limits::max(),        Limits::infinity(), Limits::quiet_NaN()};
    Matrix<Real> points(100, 5);
    for (int32 r = 0; r < 100; ++r) {
      points.Row(r).Set(rare[r % 10]);
      points(r, 0) = rare[r / 10];
    }
    for (const char* text : {"sum(x[1:] / x[0]) + x[0] / 3", "max(x / w) + min(x / 1e-36)",
                             "sum(sin(x) + sqrt(x) % 3)"}) {
      const SwarmObjective<Real> objective = OfVector(text, 5).Objective<Real>();
      const std::vector<Real> on_gpu = ValuesAt(objective, points);
      const CuScope cpu(CuScope::kCpu);
      EXPECT_TRUE(HaveSameBits(on_gpu, ValuesAt(objective, points))) << text;
    }
  });
}

TEST_F(SwarmFormulasOnGpu, FlyEvenIfTooLongToCompile) {
  std::string text = "0";
  for (int i = 1; i <= 600; ++i) text += " + (x[0] - x[1] / " + std::to_string(i) + ")^2";
  ExpectSameFlight<float>(OfVector(text, 2), 2, SwarmOf(9, 2));
  ExpectSameFlight<double>(OfVector(text, 2), 2, SwarmOf(9, 2, SwarmTopology::kGlobal));
}

TEST(SwarmFormula, HasTheDerivativeOfEveryFunction) {
  const auto expect = [](const std::string& call) {
    for (const std::string& text : {"u = x[0]; v = x[1]; u * v + " + call,
                                    "u = x[:2]; v = x[1:]; sum(u * v + w[1:] * " + call + ")"})
      EXPECT_TRUE(HasTrueGradient(OfVector(text, 3), {0.83, 0.31, 0.57})) << text;
  };
  for (const std::string name :
       {"negative", "abs",     "sign",     "sqrt",  "cbrt", "exp",   "exp2",  "expm1",
        "log",      "log2",    "log10",    "log1p", "sin",  "cos",   "tan",   "asin",
        "acos",     "atan",    "sinh",     "cosh",  "tanh", "asinh", "atanh", "erf",
        "erfc",     "sigmoid", "softplus", "floor", "ceil", "rint",  "trunc"})
    expect(name + "(u)");
  for (const std::string name : {"floor_divide", "mod", "fmod", "power", "atan2", "hypot",
                                 "logaddexp", "minimum", "maximum", "copysign", "nextafter"}) {
    expect(name + "(u, v)");
    expect(name + "(v, -u)");
  }
  for (const char* call : {"acosh(1 + u)", "u / v", "abs(v - u)", "where(u < v or v == 2, u, v^2)"})
    expect(call);
  EXPECT_TRUE(HasTrueGradient(OfVector(kNestedTotals, 7), Wave(7, 0.4)));
  EXPECT_TRUE(
      HasTrueGradient(OfVector("std(x * w) + sum(x[1:] * x[:-1]) / 99", 300), Wave(300, 1)));
  EXPECT_EQ(GradientAt(FormulaModel({"sum(3 * a^2)", "", {"a"}, 1, {}}), {2}), Numbers{12});
  EXPECT_TRUE(HasTrueGradient(OfData(kGrowthFit, 600), {2, 0.5, 3}));
}

TEST(SwarmFormula, HasDerivativesAtZerosAndTies) {
  const auto at = [](const char* text, const Numbers& x) {
    return GradientAt(OfVector(text, 3), x);
  };
  EXPECT_EQ(at("sum(where(x > 0, sqrt(x), 0))", {-1, 0, 4}), (Numbers{0, 0, 0.25}));
  EXPECT_EQ(at("sqrt(sum(x^2)) + hypot(x[0], x[1])", {0, 0, 0}), (Numbers{0, 0, 0}));
  EXPECT_EQ(at("sum(0^x) + x[2]^0", {1, 2, 0}), (Numbers{0, 0, 0}));
  EXPECT_EQ(at("prod(x)", {2, 0, 3}), (Numbers{0, 6, 0}));
  EXPECT_EQ(at("prod(x)", {2, 0, 0}), (Numbers{0, 0, 0}));
  EXPECT_EQ(at("max(x)", {2, 1, 2}), (Numbers{0.5, 0, 0.5}));
}

// Where the residuals are linear, Gauss and Newton's matrix is the Hessian.
TEST(SwarmFormula, FindsTheCurvatureOfSumsOfSquares) {
  const Numbers point{2, 0.5, 3};
  const auto model_of = [](const std::string& text) {
    return OfData("r = y - a * t - b - c * t^2;" + text, 300);
  };
  const auto curvature_of = [&](const FormulaModel& model) {
    Vector<double> gradient(3);
    Matrix<double> curvature(3, 3);
    model.Gradient(VectorWith<double>(point), &gradient, &curvature);
    EXPECT_EQ(ValuesOf(gradient), GradientAt(model, point));
    return curvature;
  };
  for (const char* text : {"sum(r^2)", "mean(abs(r)^2)", "sum(s * r * r) / 2", "sum(r^2 / s^2) + 5",
                           "sum((r / s)^2) + 0.1 * (a^2 + (b - c)^2)", "-sum(-0.5 * r^2 - log(s))",
                           "sum(where(t > 1, r^2, 0) + s * a^2)", "var(r) + sum(r)^2"}) {
    const FormulaModel model = model_of(text);
    ASSERT_TRUE(model.IsSumOfSquares()) << text;
    const Numbers hessian =
        Slopes([&](const auto& at) { return GradientAt(model, ValuesOf(at)); }, point);
    EXPECT_TRUE(AreClose(ValuesOf(curvature_of(model)), hessian, 1e-5)) << text;
  }
  const FormulaModel plain = model_of("sum(r^2)"), outer = model_of("3 * log(sqrt(mean(r^2))) - 1");
  ASSERT_TRUE(outer.IsSumOfSquares());
  Matrix<double> wanted = curvature_of(plain);
  wanted.Scale(GradientAt(outer, point)[0] / GradientAt(plain, point)[0]);
  EXPECT_TRUE(AreClose(ValuesOf(curvature_of(outer)), ValuesOf(wanted), 1e-12));
  for (const char* text :
       {"sum(abs(r))", "-sum(r^2)", "sum((s - 1) * r^2)", "sum(r^2) + a", "max(r^2)", "sum(r^3)",
        "sum(a * r^2)", "1 / sum(r^2)", "1 - log(sum(r^2))"})
    EXPECT_FALSE(model_of(text).IsSumOfSquares()) << text;
}

TEST(SwarmFormula, HasARowForEachConstraint) {
  const FormulaModel model =
      OfVector("d = x[0] - x[1]; sum(x)", 3,
               "0 <= d < 1, x[2]^2 == 4\n p = prod(x); x[1:] >= p and (d > 2) & (p <= 7)");
  ASSERT_EQ(model.NumInequalities(), 6);
  ASSERT_EQ(model.NumEqualities(), 1);
  const auto values_at = [&](const Matrix<double>& points) {
    Matrix<double> values(points.NumRows(), 7);
    model.Constraints(points, &values);
    return ValuesOf(values);
  };
  EXPECT_EQ(values_at(Matrix<double>(AsMatrix(Numbers{5, 2, 3, 1, 1, 2}, 3))),
            (Numbers{-3, 2, 28, 27, -1, 23, 5, 0, -1, 1, 0, 2, -5, 0}));
  Matrix<double> gradients(7, 3);
  model.ConstraintGradients(VectorWith<double>({5, 2, 3}), &gradients);
  EXPECT_TRUE(AreClose(ValuesOf(gradients), Slopes(values_at, {5, 2, 3}), 1e-7));
  EXPECT_FALSE(OfData("", 2, "a <= 1").HasObjective());
  EXPECT_EQ(OfData("sum(a * t) + b", 9, "c <= t").Weight(), 9);
}

TEST(SwarmFormula, FindsTheDataAndTheModel) {
  const Numbers t = Wave(4, 0), y = Wave(4, 1);
  const auto fit = [](const char* text) {
    return OfData(text, 4).FitAt(VectorWith<double>({2, 3, 0}));
  };
  Numbers line = t;
  for (double& value : line) value = 2 + 3 * value;
  for (const char* text : {"sum((y - a - b * t - c)^2)", "mean(abs(a + b * (t - c) - y) / s)",
                           "sum(log(1 + (y - (a + b * t))^2)) + c"}) {
    const FitSeries series = fit(text);
    EXPECT_EQ(series.measured_name + " " + series.across_name, "y t") << text;
    EXPECT_EQ(series.across, t);
    EXPECT_EQ(series.measured, y);
    EXPECT_TRUE(AreClose(series.fitted, line, 1e-15)) << text;
  }
  EXPECT_EQ(fit("sum((y - a * t - b * s - c)^2)").across, (Numbers{1, 2, 3, 4}));
  EXPECT_EQ(fit("sum((y - a - b - c)^2)").fitted, Numbers(4, 5));
  EXPECT_TRUE(FailsWith([&] { fit("sum((a * exp(t - b) / y - 1)^2) + c"); }, {"no difference"}));
}

TEST(SwarmFormula, SaysWhatIsWrong) {
  const Numbers t{1, 2, 3}, gaps{1, NAN, 3};
  const auto expect = [&](const char* objective, const char* constraints, const char* message,
                          const std::vector<std::string>& names = {"a", "b"}) {
    const FormulaText text{
        objective,
        constraints,
        names,
        2,
        {{"t", t}, {"gaps", gaps}, {"x", t}, {"m", expr::View(t).Reshaped({3, 1})}}};
    EXPECT_TRUE(FailsWith([&] { FormulaModel{text}; }, {message})) << objective << constraints;
  };
  expect("a * t + b", "", "put it in sum(...)");
  expect("a, b", "", "2 results");
  expect("a + b + normal()", "", "of the formula, at 'a + b + <HERE>normal()': normal draws");
  expect("sum(a * t[:, None]) + b", "", "makes a matrix");
  expect("sum(a * m) + b", "", "'m' is a matrix");
  expect("sum(x)", "", "vector x unless you name them", {});
  expect("a + t", "", "'t' is both a variable and data", {"a", "t"});
  expect("a", "", "two variables are called 'a'", {"a", "a"});
  for (const char* name : {"", "2b", "b c", "if", "b#"})
    expect("a", "", "cannot name", {"a", name});
  expect("a", "", "2 dimensions and 1 named variable", {"a"});
  expect("sum(t)", "", "uses no variable");
  expect("a", "a > 0", "'b' is in neither");
  expect("sum(a * gaps) + b", "", "'gaps' has nan in row 2");
  expect("sum(a * gapz) + b", "", "did you mean 'gaps'");
  expect("d = a; a + b", "", "nothing uses 'd'");
  expect("a = 2; a + b", "", "'a' is a variable");
  expect("a + b", "a = 1", "for a constraint write ==");
  expect("d = a; d + b", "d = 1; d < a", "has a value in the formula");
  expect("a + b", "d = a; b < 1", "'d' is never used");
  expect("a + b", "a < 1; a + b", "character 8 of the constraints");
  expect("a + b", "a + b = 1", "write ==");
  expect("a + b", "a != b", "abs(a - b) >= gap");
  expect("a + b", "a < 0 or b < 0", "minimum(f, g)");
  expect("a + b", "a < 1; t < 2", "t <HERE>< 2': this comparison uses no variable");
  expect("a + b", "a < z", "of the constraints, at 'a < <HERE>z'");
  expect("a + b", "a < arange(100001)", "at most 100000");

  const FormulaModel skipping({"sum(where(isnan(y), 0, (y - x)^2))", "", {}, 1, {{"y", gaps}}});
  Vector<double> gradient(1);
  Matrix<double> curvature(1, 1);
  skipping.Gradient(Vector<double>(1), &gradient, &curvature);
  EXPECT_EQ(gradient(0), -8);
  EXPECT_EQ(curvature(0, 0), 4);
}

}  // namespace
}  // namespace kaldi::test
