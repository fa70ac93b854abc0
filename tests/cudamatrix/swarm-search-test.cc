#include "tests/bin/tools.h"
#include "tests/support/swarms.h"

namespace kaldi::test {
namespace {

CUMATRIX_DEVICE_SUITE(SwarmSearches);

SwarmProblem<double> ProblemOf(const SwarmObjective<double>& objective) {
  SwarmProblem<double> problem;
  problem.lower = VectorWith<double>({-4, -4});
  problem.upper = VectorWith<double>({4, 4});
  problem.objective = objective;
  return problem;
}

SwarmProblem<double> BowlAround(double centre) {
  return ProblemOf([=](const VectorBase<double>& x) { return std::hypot(x(0) - centre, x(1)); });
}

SwarmSearchOptions TwelveIterations(const std::string& checkpoint = "") {
  SwarmSearchOptions options;
  options.swarm.num_particles = 5;
  options.limits.iterations = 12;
  options.seed = 3;
  options.checkpoint.path = checkpoint;
  return options;
}

std::string StateAfterRun(const SwarmProblem<double>& problem, const SwarmSearchOptions& options) {
  SwarmSearch search(problem, options);
  EXPECT_EQ(search.Run(), SwarmStop::kIterations);
  return SavedSwarm(search.State());
}

TEST_P(SwarmSearches, ShowEachIterationOfThePlainSwarm) {
  const SwarmProblem<double> problem = BowlAround(1);
  SwarmSearch search(problem, TwelveIterations());
  int64 expected = 0;
  search.Run([&](const Swarm<double>& swarm) {
    EXPECT_EQ(swarm.NumEvaluations(), std::exchange(expected, expected + 5));
    return true;
  });
  EXPECT_EQ(expected, 14 * 5);
  Swarm<double> plain({problem.lower, problem.upper}, {.num_particles = 5, .seed = 3}, {12});
  plain.Minimize(*problem.objective);
  EXPECT_EQ(SavedSwarm(search.State()), SavedSwarm(plain));
}

TEST_P(SwarmSearches, GoOnAfterACancelOrAFailureToTheBitsOfAnUnbrokenOne) {
  const TempFolder folder;
  SwarmSearchOptions options = TwelveIterations(folder / "saved");
  for (const int64 evaluations : {0, 20}) {
    SwarmSearch search(BowlAround(1), options);
    EXPECT_EQ(search.IsResumed(), evaluations > 0);
    EXPECT_EQ(search.Run([&](const auto& swarm) { return swarm.NumEvaluations() < evaluations; }),
              SwarmStop::kNotYet);
    EXPECT_EQ(search.State().NumEvaluations(), evaluations);
    options.seed.reset();  // It comes from the checkpoint.
  }
  int calls = 0;
  const auto failing = [&](const VectorBase<double>& x) {
    if (++calls == 14) throw std::domain_error("no licence");
    return std::hypot(x(0) - 1, x(1));
  };
  EXPECT_THROW(SwarmSearch(ProblemOf(failing), options).Run(), std::domain_error);
  EXPECT_EQ(SwarmSearch(BowlAround(1), options).State().NumEvaluations(), 30);
  EXPECT_EQ(StateAfterRun(BowlAround(1), options),
            StateAfterRun(BowlAround(1), TwelveIterations()));
}

TEST_P(SwarmSearches, CanBeCancelledBeforeAnyValueIsFinite) {
  SwarmSearch search(ProblemOf([](const VectorBase<double>& /*x*/) { return HUGE_VAL; }));
  EXPECT_EQ(search.Run([](const auto& swarm) { return swarm.NumIterations() < 2; }),
            SwarmStop::kNotYet);
  EXPECT_TRUE(FailsWith([&] { search.Run(); }, {"no finite value"}));
}

TEST_P(SwarmSearches, DoNotTrustTheValuesOfAnotherObjective) {
  const TempFolder folder;
  SwarmSearchOptions options = TwelveIterations(folder / "saved");
  StateAfterRun(BowlAround(1), options);
  const std::string saved = ReadFile(folder / "saved");
  SwarmProblem<double> moved = BowlAround(-2);
  EXPECT_TRUE(FailsWith([&] { StateAfterRun(moved, options); }, {"another objective"}));
  moved.objective_name = "moved";
  EXPECT_THROW(SwarmSearch(moved, options), CheckpointError);
  EXPECT_TRUE(ReadFile(folder / "saved") == saved);

  options.checkpoint.resume = Resume::kWithChanges;
  SwarmSearch search(moved, options);
  search.Run();
  const SwarmResult<double> best = search.State().Result();
  EXPECT_EQ(best.best_value, std::hypot(best.best_position(0) + 2, best.best_position(1)));
}

TEST_P(SwarmSearches, DrawAFreshSeedAndRefuseAnUnclearProblem) {
  SwarmProblem<double> problem = BowlAround(1);
  EXPECT_NE(SwarmSearch(problem).State().Options().seed,
            SwarmSearch(problem).State().Options().seed);
  SwarmSearchOptions options;
  options.swarm.seed = 1;
  EXPECT_TRUE(FailsWith([&] { StateAfterRun(problem, options); }, {"swarm.seed"}));
  problem.shift = problem.lower;
  EXPECT_TRUE(FailsWith([&] { StateAfterRun(problem, {}); }, {"shift"}));
  problem.function = SwarmFunction::kSphere;
  EXPECT_TRUE(FailsWith([&] { StateAfterRun(problem, {}); }, {"either"}));
}

TEST_F(Tools, GiveWhatASwarmSearchGives) {
  SwarmProblem<double> problem = BowlAround(0);
  problem.objective.reset();
  problem.function = SwarmFunction::kAckley;
  problem.shift = RandomSwarmShift(problem.lower, problem.upper, 8);
  problem.rotation = RandomSwarmRotation(2, 8);
  SwarmSearch search(problem, TwelveIterations(folder / "call"));
  search.Run();
  Printed(
      "pso-minimize --use-gpu=no --function=ackley --dim=2 --lower=-4 --upper=4 --shift=random "
      "--rotation=random --problem-seed=8 --particles=5 --iterations=12 --seed=3 "
      "--checkpoint=tool --history=h.csv");
  EXPECT_TRUE(ReadFile(folder / "tool") == ReadFile(folder / "call"));
  std::ostringstream history;
  WriteSwarmHistory(history, search.State());
  EXPECT_EQ(ReadFile(folder / "h.csv"), history.str());
}

}  // namespace
}  // namespace kaldi::test
