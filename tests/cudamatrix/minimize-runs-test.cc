// The course of a search: its bits, its limits and its checkpoints.
#include "tests/support/hashes.h"
#include "tests/support/minimize.h"

namespace kaldi::test {
namespace {

CUMATRIX_DEVICE_SUITE(MinimizeRuns);

constexpr const char* kRipples = "sum((x - 1)^2 - 3 * cos(4 * x)) + (x[0] * x[1] - 1)^2";

/// Between them they reach every kind of attempt, and every way to take derivatives.
std::vector<MinimizeProblem<double>> ProblemsOfEachKind() {
  std::vector problems{FormulaInCube(2, 5, kRipples),
                       FormulaInCube(2, 5, "(sin(x[0]) - 0.3 * x[1])^2 + sum((x - 1)^2) / 50"),
                       FormulaInCube(3, 5, kRipples, "x[0] * x[1] == 2; sum(x) <= 3"),
                       FormulaInCube(2, 5, "")};
  problems[2].integers = {2};
  problems[3].objective = [](const VectorBase<double>& x) {
    return std::abs(x(0) - x(1) * x(1)) + std::abs(x(0) - 2);
  };
  return problems;
}

MinimizeOptions SideBySide(int32 runs, int32 population, int64 iterations) {
  return {.method = MinimizeMethod::kCma,
          .runs = runs,
          .population = population,
          .limits = {.iterations = iterations},
          .seed = 4};
}

// The shapes have a GPU keep a run in shared memory and out of it, with and without a full matrix.
TEST_P(MinimizeRuns, GiveTheRecordedBits) {
  ExpectRecordedHashes("minimize-hashes.txt", {1, 3}, [](NamedHashes* hashes) {
    const auto add = [&]<class Real>(const std::string& name, const MinimizeProblem<Real>& problem,
                                     const MinimizeOptions& options) {
      const std::string report = ReportAfterRun(problem, options);
      AddToHash(std::vector(report.begin(), report.end()), &HashFor<Real>(name, hashes));
    };
    for (const MinimizeProblem<double>& problem : ProblemsOfEachKind())
      add("auto", problem, Spending(12000));
    add("auto", FormulaInCube<float>(5, 5, kRipples), Spending(20000));
    add("runs that end", FormulaInCube(3, 5, kRipples), SideBySide(150, 0, 250));
    add("runs", FormulaInCube<float>(13, 5, kRipples), SideBySide(40, 0, 30));
    add("a large population", FormulaInCube(7, 5, kRipples), SideBySide(1, 701, 12));
    add("a large matrix", FormulaInCube(150, 5, kRipples), SideBySide(2, 0, 25));
    add("a diagonal", FormulaInCube(301, 5, kRipples), SideBySide(2, 0, 25));
    add("a long diagonal", FormulaInCube(5001, 5, kRipples), SideBySide(1, 8, 5));
    add("constrained runs", ProblemsOfEachKind()[2], SideBySide(120, 0, 20));
  });
}

using MinimizeRunsOnGpu = GpuTest;

// Those shapes again, with few enough generations for racecheck. Each matrix is factored, the flat
// function's runs end, and a generation is too large to stay on the host.
TEST_F(MinimizeRunsOnGpu, ShortRunsAreTheCpus) {
  const std::pair<MinimizeProblem<double>, MinimizeOptions> searches[] = {
      {FormulaInCube(3, 5, "maximum(x[0], 9)"), SideBySide(100, 0, 15)},
      {FormulaInCube(13, 5, kRipples), SideBySide(16, 0, 5)},
      {FormulaInCube(7, 5, kRipples), SideBySide(1, 701, 3)},
      {FormulaInCube(150, 5, kRipples), SideBySide(1, 0, 9)},
      {FormulaInCube(301, 5, kRipples), SideBySide(1, 0, 3)},
      {FormulaInCube(5001, 5, kRipples), SideBySide(1, 8, 3)},
      {ProblemsOfEachKind()[2], SideBySide(100, 0, 4)}};
  for (const auto& [problem, options] : searches) {
    const std::string on_gpu = ReportAfterRun(problem, options);
    const CuScope host(CuScope::kCpu);
    EXPECT_EQ(on_gpu, ReportAfterRun(problem, options)) << problem.lower.Dim() << " variables";
  }
}

// A formula's generations are queued with no wait, and a callback's go through the host.
TEST_P(MinimizeRuns, StopAtTheSamePointHoweverTheyAreEvaluated) {
  MinimizeProblem<double> built_in = FormulaInCube(8, 5, "");
  MinimizeProblem<double> called = built_in;
  built_in.function = SwarmFunction::kRastrigin;
  called.objective = Unfused(BuiltInObjective<double>(SwarmFunction::kRastrigin));
  for (const SwarmLimits& limits :
       {SwarmLimits{.evaluations = 54321}, SwarmLimits{.iterations = 70}, SwarmLimits{.target = 9},
        SwarmLimits{.stall_iterations = 9}}) {
    MinimizeOptions options = SideBySide(30, 0, 0);
    options.limits = limits;
    EXPECT_EQ(ReportAfterRun(built_in, options), ReportAfterRun(called, options));
    const MinimizeResult<double> result = Minimize(built_in, options);
    EXPECT_TRUE(result.evaluations == limits.evaluations ||
                result.iterations == limits.iterations || result.best_value <= limits.target ||
                (limits.stall_iterations > 0 && result.stop == SwarmStop::kStall));
  }
}

TEST_P(MinimizeRuns, GoOnFromAnyCheckpointToTheBitsOfAnUnbrokenRun) {
  for (const MinimizeMethod method : kMinimizeMethods) {
    for (const MinimizeProblem<double>& problem : ProblemsOfEachKind()) {
      const TempFolder folder;
      MinimizeOptions options = Spending(0, method);
      options.checkpoint.path = folder / "saved";
      for (int64 limit = 43; limit < 11000; limit += method == MinimizeMethod::kAuto ? 97 : 1999) {
        options.limits.evaluations = limit;
        Minimizer<double>(problem, options).Run();
        options.seed.reset();
        options.method.reset();
      }
      options.limits.evaluations = 12000;
      EXPECT_EQ(ReportAfterRun(problem, options), ReportAfterRun(problem, Spending(12000, method)));
    }
  }
}

TEST_P(MinimizeRuns, RunsSideBySideGoOnOnAnotherDevice) {
  const TempFolder folder;
  const auto problem = FormulaInCube(4, 5, kRipples);
  MinimizeOptions options = SideBySide(90, 0, 160);
  options.checkpoint.path = folder / "saved";
  Minimize(problem, options);
  const CuScope host(CuScope::kCpu);
  options.limits.iterations = 300;
  EXPECT_EQ(ReportAfterRun(problem, options), ReportAfterRun(problem, SideBySide(90, 0, 300)));
  EXPECT_GT(Minimize(problem, options).starts, 80);
}

TEST_P(MinimizeRuns, GoOnAfterACancelOrAFailure) {
  MinimizeProblem<double> problem = ProblemsOfEachKind()[3];
  const std::string unbroken = ReportAfterRun(problem, Spending(900));
  int calls = 0;
  problem.objective = [&, plain = *problem.objective](const CuMatrixBase<double>& points,
                                                      CuVectorBase<double>* values) {
    if (++calls % 23 == 0) CUMATRIX_THROW << "no licence";
    plain.Evaluate(points, values);
  };
  Minimizer<double> search(problem, Spending(900));
  EXPECT_EQ(search.Run([](const auto& so_far) { return so_far.NumIterations() < 2; }),
            SwarmStop::kNotYet);
  int failures = 0;
  while (FailsWith([&] { search.Run(); }, {"no licence"})) ++failures;
  EXPECT_GT(failures, 3);
  EXPECT_EQ(ReportOf(search), unbroken);
}

TEST_P(MinimizeRuns, ASwarmsCheckpointTakesNoNewConstraints) {
  const TempFolder folder;
  MinimizeOptions options = Spending(400, MinimizeMethod::kSwarm);
  options.checkpoint.path = folder / "saved";
  MinimizeProblem<double> problem = ProblemsOfEachKind()[3];
  Minimize(problem, options);
  problem.constraints = "x[0] <= 4";
  EXPECT_TRUE(FailsWith([&] { Minimize(problem, options); }, {"other constraints"}));
}

TEST_P(MinimizeRuns, RefuseTheCheckpointOfAnotherProblem) {
  const TempFolder folder;
  MinimizeOptions options = Spending(500);
  options.checkpoint.path = folder / "saved";
  double centre = 3;
  MinimizeProblem<double> problem = FormulaInCube(2, 9, "");
  problem.objective = [&](const VectorBase<double>& x) { return std::hypot(x(0) - centre, x(1)); };
  Minimize(problem, options);
  const std::string saved = ReadFile(folder / "saved");
  const auto refuses = [&](const auto& change, const std::string& why) {
    MinimizeProblem<double> other = problem;
    MinimizeOptions settings = options;
    change(other, settings);
    return FailsWith([&] { Minimize(other, settings); }, {why});
  };
  EXPECT_TRUE(refuses([](auto& p, auto&) { p.upper.Set(1); }, "other upper-bounds"));
  EXPECT_TRUE(refuses([](auto& p, auto&) { p.integers = {0}; }, "other integers"));
  EXPECT_TRUE(refuses([](auto& p, auto&) { p.constraints = "x[0] <= 8"; }, "other constraints"));
  EXPECT_TRUE(refuses([](auto&, auto& o) { o.runs = 2; }, "runs=1"));
  EXPECT_TRUE(refuses([](auto&, auto& o) { o.method = MinimizeMethod::kSwarm; }, "method=auto"));
  centre = -5;
  EXPECT_TRUE(refuses([](auto&, auto&) {}, "another objective"));
  EXPECT_TRUE(ReadFile(folder / "saved") == saved);

  options.checkpoint.resume = Resume::kWithChanges;
  options.limits.evaluations = 2500;
  EXPECT_NEAR(Minimize(problem, options).best_position(0), -5, 1e-6);
  WriteFile(folder / "saved", saved.substr(0, saved.size() / 2));
  EXPECT_TRUE(refuses([](auto&, auto&) {}, "cannot go on from the checkpoint"));
}

}  // namespace
}  // namespace kaldi::test
