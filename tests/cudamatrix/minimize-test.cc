// Minimize, against minima that are known.
#include "tests/support/minimize.h"

namespace kaldi::test {
namespace {

CUMATRIX_DEVICE_SUITE(Minimizing);

/// The same problem, with no formula to take derivatives from.
MinimizeProblem<double> AsCallback(int32 dim, double bound, SwarmObjective<double> objective) {
  MinimizeProblem<double> problem = FormulaInCube(dim, bound, "");
  problem.objective = std::move(objective);
  return problem;
}

void ExpectAt(const MinimizeResult<double>& result, const std::vector<double>& place,
              double tolerance) {
  ASSERT_EQ(result.best_position.Dim(), std::ssize(place));
  for (int32 i = 0; i < result.best_position.Dim(); ++i)
    EXPECT_NEAR(result.best_position(i), place[i], tolerance) << "dimension " << i;
}

TEST_P(Minimizing, SolvesEachBuiltInFunctionWhenItIsShifted) {
  for (const SwarmFunction function : kSwarmFunctions) {
    SCOPED_TRACE(SwarmFunctionName(function));
    MinimizeProblem<double> problem = FormulaInCube(6, UsualBound(function), "");
    problem.function = function;
    if (function != SwarmFunction::kSchwefel)
      problem.shift = VectorWith<double>({1, -2, 3, 0.5, -1, 2});
    MinimizeOptions options = Spending(200000);
    options.limits.target = 1e-9;
    const MinimizeResult<double> result = Minimize(problem, options);
    EXPECT_EQ(result.stop, SwarmStop::kTarget);
    std::vector<double> z = ValuesOf(result.best_position);
    for (int32 i = 0; i < problem.shift.Dim(); ++i) z[i] -= problem.shift(i);
    EXPECT_LT(TextbookValue(function, z), 1e-8);
  }
}

// Hansen's tutorial has about 5,000 evaluations for this. Learning no covariance takes millions.
TEST_P(Minimizing, CmaLearnsARotatedEllipsoid) {
  const Matrix<double> rotation = RandomSwarmRotation(10, 5);
  const auto ellipsoid = [&](const VectorBase<double>& x) {
    double sum = 0;
    for (int32 i = 0; i < 10; ++i)
      sum += std::pow(1e6, i / 9.0) * std::pow(VecVec(rotation.Row(i), x) - 1, 2);
    return sum;
  };
  MinimizeOptions options = Spending(6000, MinimizeMethod::kCma);
  options.limits.target = 1e-9;
  EXPECT_EQ(Minimize(AsCallback(10, 5, ellipsoid), options).stop, SwarmStop::kTarget);
}

TEST_P(Minimizing, CmaLearnsOnlyVariancesInManyDimensions) {
  MinimizeOptions options = Spending(150000, MinimizeMethod::kCma);
  options.limits.target = 1e-6;
  EXPECT_EQ(
      Minimize(FormulaInCube(300, 5, "sum(1e4^(arange(300) / 299) * (x - 1)^2)"), options).stop,
      SwarmStop::kTarget);
}

TEST_P(Minimizing, FitsToTheLastDigitsAndSaysThatStartsAgreed) {
  // The residuals are orthogonal to both derivatives at (200, 0.5), so that is the least squares.
  const int32 rows = 9;
  Matrix<double> slopes(rows, 2);
  Vector<double> x(rows), y(rows), residuals(rows), along(2);
  for (int32 r = 0; r < rows; ++r) {
    x(r) = r + 1;
    slopes(r, 0) = 1 - std::exp(-0.5 * x(r));
    slopes(r, 1) = 200 * x(r) * std::exp(-0.5 * x(r));
    residuals(r) = std::sin(r * r);
  }
  Matrix<double> normal(2, 2);
  normal.AddMatMat(1, slopes, kTrans, slopes, kNoTrans, 0);
  normal.Invert();
  Vector<double> shares(2);
  along.AddMatVec(1, slopes, kTrans, residuals, 0);
  shares.AddMatVec(1, normal, kNoTrans, along, 0);
  residuals.AddMatVec(-1, slopes, kNoTrans, shares, 1);
  for (int32 r = 0; r < rows; ++r) y(r) = 200 * slopes(r, 0) + residuals(r);

  MinimizeProblem<double> problem =
      FormulaWithin({0, 0}, {1e6, 100}, "sum((y - a * (1 - exp(-b * x)))^2)");
  problem.variables = {"a", "b"};
  problem.data = {{"x", x}, {"y", y}};
  const MinimizeResult<double> result = Minimize(problem, {.seed = 2});
  EXPECT_NEAR(result.best_position(0), 200, 1e-8);
  EXPECT_NEAR(result.best_position(1), 0.5, 1e-10);
  EXPECT_EQ(result.evaluations, 20000);
  EXPECT_TRUE(result.converged);
  EXPECT_GT(result.agreeing_starts, 10);
  EXPECT_LE(result.agreeing_starts, result.starts);
}

TEST_P(Minimizing, ClaimsNoConvergenceThatItHasNotSeen) {
  const std::string valley = "sum(100 * (x[1:] - x[:-1]^2)^2 + (1 - x[:-1])^2)";
  for (const MinimizeMethod method : kMinimizeMethods) {
    const MinimizeResult<double> cut =
        Minimize(FormulaInCube(20, 30, valley), Spending(40, method));
    EXPECT_FALSE(cut.converged);
    const MinimizeResult<double> bowl =
        Minimize(FormulaInCube(2, 5, "sum((x - 1)^2) + 3"), Spending(40000, method));
    EXPECT_TRUE(bowl.converged);
    EXPECT_GE(bowl.agreeing_starts, 1);
  }
  EXPECT_FALSE(Minimize(FormulaInCube(2, 5, "sum(x > 9)"), Spending(3000)).converged);
}

TEST_P(Minimizing, MeetsConstraintsFromEachSource) {
  // On the sphere and below the plane x0 = -0.8, the other two share what is left.
  const std::vector<double> place{-0.8, -std::sqrt(0.18), -std::sqrt(0.18)};
  const auto sum = [](const VectorBase<double>& x) { return x.Sum(); };
  const auto off_sphere = [](const VectorBase<double>& x) { return VecVec(x, x) - 1; };
  std::vector problems(3, AsCallback(3, 2, sum));
  problems[0] = FormulaInCube(3, 2, "sum(x)", "sum(x^2) == 1; x[0] <= -0.8");
  problems[1].constraints = "-0.8 >= x[0]";
  problems[1].equalities = [&](const VectorBase<double>& x) { return std::vector{off_sphere(x)}; };
  problems[2].objective.reset();
  problems[2].num_equalities = 1;
  problems[2].answers = [&](const MatrixBase<double>& points, Matrix<double>* answers) {
    answers->Resize(points.NumRows(), 3);
    for (int32 r = 0; r < points.NumRows(); ++r) {
      const SubVector<double> x = points.Row(r);
      answers->Row(r).CopyFromVec(VectorWith<double>({sum(x), x(0) + 0.8, off_sphere(x)}));
    }
  };
  for (const MinimizeProblem<double>& problem : problems) {
    for (const MinimizeMethod method : {MinimizeMethod::kAuto, MinimizeMethod::kCma}) {
      const MinimizeResult<double> result = Minimize(problem, Spending(8000, method));
      ExpectAt(result, place, 1e-4);
      EXPECT_NEAR(result.best_value, place[0] + 2 * place[1], 1e-8);
      EXPECT_LE(std::abs(off_sphere(result.best_position)), 1e-9);
      EXPECT_TRUE(result.feasible && result.converged);
    }
  }
}

TEST_P(Minimizing, EveryMethodKeepsToIntegersAndInequalities) {
  InBothPrecisions([]<class Real>(Real) {
    for (const MinimizeMethod method : kMinimizeMethods) {
      MinimizeProblem<Real> problem = FormulaWithin<Real>({-0.5, 2, -9, 1.5}, {7.5, 2, 9, 4}, "");
      problem.integers = {0, 3};
      int64 calls = 0;
      problem.objective = [&](const VectorBase<Real>& x) {
        ++calls;
        EXPECT_TRUE(x(0) == std::rint(x(0)) && x(0) >= 0 && x(0) <= 7 && x(1) == 2 &&
                    std::abs(x(2)) <= 9 && (x(3) == 2 || x(3) == 3 || x(3) == 4));
        return x(3) - 3 * x(0) - x(2) * x(1);
      };
      problem.inequalities = [](const VectorBase<Real>& x) {
        return std::vector<double>{x(0) * x(0) + x(2) * x(2) - 20};
      };
      const MinimizeResult<Real> result = Minimize(problem, Spending(6000, method));
      EXPECT_EQ(calls, 6000);
      EXPECT_EQ(result.best_position(0), 4);
      EXPECT_NEAR(result.best_position(2), 2, 1e-3);
      EXPECT_NEAR(result.best_value, 2 - 12 - 4, 2e-3);
    }
  });
}

TEST_P(Minimizing, FillsAKnapsackAsEnumerationDoes) {
  const std::vector<double> worth{92, 57, 49, 68, 60, 43, 67, 84, 87, 72, 11, 35},
      weight{23, 31, 29, 44, 53, 38, 63, 85, 89, 82, 7, 20};
  double most = 0;
  for (int chosen = 0; chosen < 1 << 12; ++chosen) {
    double sum = 0, load = 0;
    for (int i = 0; i < 12; ++i) {
      sum += (chosen >> i & 1) * worth[i];
      load += (chosen >> i & 1) * weight[i];
    }
    if (load <= 190) most = std::max(most, sum);
  }
  MinimizeProblem<double> problem = FormulaWithin(std::vector(12, 0.0), std::vector(12, 1.0),
                                                  "-sum(worth * x)", "sum(weight * x) <= 190");
  problem.data = {{"worth", worth}, {"weight", weight}};
  problem.integers = {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11};
  EXPECT_EQ(Minimize(problem, Spending(5000)).best_value, -most);
}

TEST_P(Minimizing, FailsWithNoFeasibleOrFinitePoint) {
  for (const MinimizeMethod method : kMinimizeMethods) {
    const auto apart = FormulaInCube(2, 1, "sum(x)", "x[0] + x[1] >= 3");
    EXPECT_TRUE(FailsWith([&] { Minimize(apart, Spending(4000, method)); },
                          {"no feasible point", "4000 evaluations", "by 1"}));
    Minimizer<double> search(apart, Spending(4000, method));
    search.Run();
    EXPECT_FALSE(search.Result().feasible || search.Result().converged);
    EXPECT_NEAR(search.Result().best_value, 2, 1e-6);
    EXPECT_EQ(search.BestValue(), HUGE_VAL);
    EXPECT_TRUE(
        FailsWith([&] { Minimize(FormulaInCube(2, 1, "sum(log(x - 2))"), Spending(2000, method)); },
                  {"no finite value found in 2000"}));
  }
}

TEST_P(Minimizing, FindsMinimaOnBoundsBesideNanAndInWideRanges) {
  ExpectAt(Minimize(FormulaWithin({1, -3}, {2, 4}, "x[0] - x[1]"), Spending(200)), {1, 4}, 0);
  ExpectAt(Minimize(FormulaInCube(2, 9, "sqrt(x[0] - 8) + (x[1] - 1)^2"), Spending(9000)), {8, 1},
           1e-3);
  const auto narrow = [](const VectorBase<double>& x) {
    return std::abs(x(0) - 1e-3) + std::abs(x(1) - x(0));
  };
  ExpectAt(Minimize(AsCallback(2, 1e9, narrow), Spending(9000)), {1e-3, 1e-3}, 1e-8);
  const MinimizeResult<double> fixed = Minimize(FormulaWithin({2, 3}, {2, 3}, "prod(x)"));
  EXPECT_TRUE(fixed.best_value == 6 && fixed.evaluations == 1 && fixed.converged);
}

TEST_P(Minimizing, StartsFromTheGivenPoint) {
  MinimizeProblem<double> problem = FormulaInCube(3, 100, "-exp(-1e4 * sum((x - 70)^2))");
  problem.start = AsMatrix<double>({0, 0, 0, 70.01, 69.99, 70}, 3);
  ExpectAt(Minimize(problem, Spending(300)), {70, 70, 70}, 1e-7);
}

TEST_P(Minimizing, ChoosesItsMethodAndRefusesBadProblems) {
  const auto bowl = FormulaInCube(2, 1, "sum(x^2)");
  const auto method_of = [&](MinimizeOptions options) {
    options.limits.evaluations = 80;
    return Minimize(bowl, options).method;
  };
  EXPECT_EQ(method_of({}), MinimizeMethod::kAuto);
  EXPECT_EQ(method_of({.swarm = SwarmOptions()}), MinimizeMethod::kSwarm);
  EXPECT_EQ(method_of({.limits = {.iterations = 1}}), MinimizeMethod::kSwarm);
  EXPECT_EQ(method_of({.runs = 2, .limits = {.iterations = 1}}), MinimizeMethod::kAuto);
  const auto refuses = [&](const MinimizeOptions& options, const std::string& why) {
    return FailsWith([&] { Minimize(bowl, options); }, {why});
  };
  EXPECT_TRUE(refuses({.method = MinimizeMethod::kCma, .swarm = SwarmOptions()}, "not cma"));
  EXPECT_TRUE(refuses({.swarm = SwarmOptions(), .runs = 2}, "not with a swarm"));
  EXPECT_TRUE(refuses({.runs = 0}, "from 1 to"));
  EXPECT_TRUE(refuses({.population = 3}, "from 4 to 8192"));
  EXPECT_TRUE(refuses({.runs = 1 << 20, .population = 8192}, "past the limit"));
  const auto refuses_with = [&](const auto& change, const std::string& why) {
    MinimizeProblem<double> problem = bowl;
    change(problem);
    return FailsWith([&] { Minimize(problem); }, {why});
  };
  EXPECT_TRUE(refuses_with([](auto& p) { p.function = SwarmFunction::kSphere; }, "needs one of"));
  EXPECT_TRUE(refuses_with([](auto& p) { p.integers = {2}; }, "integer dimension"));
  EXPECT_TRUE(refuses_with([](auto& p) { p.variables = {"a"}; }, "1 variable"));
  EXPECT_TRUE(refuses_with([](auto& p) { p.constraint_tolerance = -1; }, "tolerance"));
  EXPECT_TRUE(refuses_with(
      [](auto& p) {
        p.lower.Set(0.2);
        p.upper.Set(0.7);
        p.integers = {1};
      },
      "no integer lies within the bounds of dimension 2"));
  EXPECT_TRUE(refuses_with(
      [](auto& p) {
        p.inequalities = [](const auto& x) { return std::vector<double>(x(0) > 0 ? 1 : 2); };
      },
      "and another has"));
}

}  // namespace
}  // namespace kaldi::test
