// Whole runs of a swarm.
#include "tests/support/hashes.h"
#include "tests/support/swarms.h"

namespace kaldi::test {
namespace {

CUMATRIX_DEVICE_SUITE(SwarmSolver);

template <class Real = float>
SwarmObjective<Real> SphereObjective() {
  return BuiltInObjective<Real>(SwarmFunction::kSphere);
}

template <class Real>
void ExpectFusedEqualsSteps(const SwarmOptions& options, int32 dim, SwarmFunction function,
                            int64 iterations) {
  SCOPED_TRACE(testing::Message() << SwarmFunctionName(function) << ' ' << options.NumRows()
                                  << " x " << dim << ' ' << SwarmTopologyName(options.topology)
                                  << ' ' << SwarmWallName(options.wall));
  const SwarmBox<Real> box(dim, -4, 5);
  const auto objective = BuiltInObjective<Real>(function);
  CuMatrix<Real> x(options.NumRows(), dim), v(x), bests(x);
  CuVector<Real> values(options.NumRows()), best_values(values);
  CuArray<int32> leaders;
  best_values.Set(INFINITY);
  ScatterSwarm(options, box, &x, &v);
  std::vector<double> lowest;
  for (int64 iteration = 0; iteration <= iterations; ++iteration) {
    if (iteration > 0) {
      FindNeighbourhoodBests(options, iteration, best_values, &leaders);
      MoveSwarm(options, iteration, box, bests, leaders, &x, &v);
    }
    objective.Evaluate(x, &values);
    UpdatePersonalBests(x, values, &bests, &best_values);
    lowest.push_back(best_values.Min());
  }

  Swarm<Real> swarm(box, options, {iterations});
  const SwarmResult<Real> result = swarm.Minimize(objective);
  EXPECT_TRUE(ValuesOf(swarm.Positions()) == ValuesOf(x));
  EXPECT_TRUE(ValuesOf(swarm.Velocities()) == ValuesOf(v));
  EXPECT_TRUE(ValuesOf(swarm.PersonalBests()) == ValuesOf(bests));
  EXPECT_TRUE(ValuesOf(swarm.PersonalBestValues()) == ValuesOf(best_values));
  EXPECT_EQ(result.best_value, lowest.back());
  EXPECT_EQ(result.evaluations, (iterations + 1) * options.NumRows());
  EXPECT_EQ(swarm.History().size(), std::set(lowest.begin(), lowest.end()).size());
  for (const SwarmGain& gain : swarm.History())
    EXPECT_EQ(std::find(lowest.begin(), lowest.end(), gain.value) - lowest.begin(), gain.iteration);
}

TEST_P(SwarmSolver, AgreesWithItsSteps) {
  InBothPrecisions([]<class Real>(Real) {
    int turn = 0;
    for (const SwarmTopology topology : kSwarmTopologies) {
      for (const SwarmWall wall : kSwarmWalls) {
        for (const int32 dim : {2, 13, 64, 129})
          ExpectFusedEqualsSteps<Real>(SwarmOf(19, 3, topology, wall), dim,
                                       kSwarmFunctions[turn++ % 5], 40);
      }
      // On a GPU: the largest cluster, one row more, and many clusters.
      for (const SwarmOptions& options :
           {SwarmOf(512, 1, topology), SwarmOf(513, 1, topology), SwarmOf(75, 40, topology)})
        ExpectFusedEqualsSteps<Real>(options, 50, kSwarmFunctions[turn++ % 5], OnGpu() ? 150 : 2);
      ExpectFusedEqualsSteps<Real>(SwarmOf(1, 1, topology), 1, SwarmFunction::kSchwefel, 9);
      ExpectFusedEqualsSteps<Real>(SwarmOf(5, 2, topology), 2051, SwarmFunction::kRosenbrock, 6);
      ExpectFusedEqualsSteps<Real>(SwarmOf(3000, 3, topology), 132, SwarmFunction::kSphere,
                                   OnGpu() ? 37 : 2);
    }
    ExpectFusedEqualsSteps<Real>(SwarmOf(4), 100000, SwarmFunction::kAckley, 4);
    ExpectFusedEqualsSteps<Real>(SwarmOf(3, 100000), 1, SwarmFunction::kRastrigin, 4);
  });
}

TEST_P(SwarmSolver, GivesTheRecordedBits) {
  ExpectRecordedHashes("swarm-hashes.txt", [](RandEngine engine, NamedHashes* hashes) {
    if (engine != RandEngine::kPhilox) return;
    InBothPrecisions([&]<class Real>(Real) {
      for (const SwarmFunction function : kSwarmFunctions) {
        uint64& hash = HashFor<Real>(engine, SwarmFunctionName(function), hashes);
        for (int kind = 0; kind < 4; ++kind) {
          const int32 dim = std::array{3, 30, 200, 2100}[kind];
          const auto bound = static_cast<Real>(UsualBound(function));
          Vector<Real> shift(dim * (kind % 2));
          shift.Set(0.3F);
          Swarm<Real> swarm({dim, -bound, bound},
                            SwarmOf(17, 2, kSwarmTopologies[kind], kSwarmWalls[kind]),
                            {2 + 3000 / dim});
          swarm.Minimize(BuiltInObjective(function, shift));
          AddToHash(ValuesOf(swarm.Positions()), &hash);
          AddToHash(ValuesOf(swarm.PersonalBestValues()), &hash);
        }
      }
    });
  });
}

TEST_P(SwarmSolver, SolvesTheSphereUnlessWallsReverse) {
  const auto best_with = [](SwarmWall wall) {
    return Swarm<float>({50, -100, 100}, SwarmOf(400, 1, SwarmTopology::kRing, wall), {2000})
        .Minimize(SphereObjective())
        .best_value;
  };
  EXPECT_LT(best_with(SwarmWall::kDamp), 1e-6);
  EXPECT_GT(best_with(SwarmWall::kReverse), 1000);
}

TEST_P(SwarmSolver, TakesEveryKindOfObjectiveAlike) {
  const auto fresh = [] { return Swarm<double>({2, -3, 3}, SwarmOf(10), {30}); };
  const auto on_host = [](const VectorBase<double>& x) { return x(0) * x(0) + x(1) * x(1); };
  Swarm<double> fused = fresh(), batch = fresh(), host = fresh(), asked = fresh();
  fused.Minimize(SphereObjective<double>());
  batch.Minimize([](const CuMatrixBase<double>& points, CuVectorBase<double>* values) {
    CuMatrix<double> squares(points);
    squares.MulElements(points);
    values->AddColSumMat(1, squares, 0);
  });
  host.Minimize(on_host);
  while (asked.Stop() == SwarmStop::kNotYet) {
    asked.Ask();
    const Matrix<double> points(asked.Ask());
    Vector<double> values(10);
    for (int32 r = 0; r < 10; ++r) values(r) = on_host(points.Row(r));
    asked.Tell(values);
  }
  for (const auto* other : {&batch, &host, &asked})
    EXPECT_TRUE(SavedSwarm(*other) == SavedSwarm(fused));
  EXPECT_TRUE(FailsWith([&] { asked.Tell(Vector<double>(10)); }, {"call Ask first"}));
  asked.Ask();
  EXPECT_TRUE(FailsWith([&] { asked.Tell(Vector<double>(9)); }, {"one element per row", "9"}));
}

TEST_P(SwarmSolver, StopsAtTheFirstIterationThatMeetsALimit) {
  for (const auto& [particles, swarms] : {std::pair{70, 1}, {70, 5}, {1500, 1}, {9000, 1}}) {
    const auto objective = BuiltInObjective<float>(SwarmFunction::kRastrigin);
    const SwarmOptions options = SwarmOf(particles, swarms);
    const double target = particles == 70 ? 1.5 : 0.1;
    const auto fresh = [&](const SwarmLimits& limits) {
      return Swarm<float>({3, -5, 5}, options, limits);
    };
    // What each swarm had after each iteration, and when one last gained over 0.01.
    int64 at_target = -1, stalled = -1, stirred = 0;
    std::vector<double> marks(swarms, HUGE_VAL);
    fresh({400}).Minimize(Unfused(objective), [&](const Swarm<float>& swarm) {
      bool are_all_low = true;
      for (int32 s = 0; s < options.num_swarms; ++s) {
        are_all_low = are_all_low && swarm.BestValue(s) <= target;
        if (swarm.BestValue(s) < marks[s] - 0.01)
          marks[s] = swarm.BestValue(s), stirred = swarm.NumIterations();
      }
      if (are_all_low && at_target < 0) at_target = swarm.NumIterations();
      if (swarm.NumIterations() - stirred == 25 && stalled < 0) stalled = swarm.NumIterations();
      return true;
    });
    const auto expect = [&](const SwarmLimits& limits, SwarmStop stop, int64 iterations) {
      Swarm<float> swarm = fresh(limits), plain = fresh({iterations});
      const auto result = swarm.Minimize(objective);
      EXPECT_EQ(result.stop, stop);
      EXPECT_EQ(result.iterations, iterations);
      EXPECT_EQ(ValuesOf(plain.Minimize(objective).best_position), ValuesOf(result.best_position));
      EXPECT_TRUE(ValuesOf(plain.Positions()) == ValuesOf(swarm.Positions()));
    };
    expect({.target = target}, SwarmStop::kTarget, at_target);
    expect({.target = 1000}, SwarmStop::kTarget, 0);
    expect({.stall_iterations = 25, .stall_tolerance = 0.01}, SwarmStop::kStall, stalled);
    expect({.evaluations = options.NumRows() * 51 - 1}, SwarmStop::kEvaluations, 49);
    expect({.iterations = 0}, SwarmStop::kIterations, 0);
    expect({.seconds = 0}, SwarmStop::kTime, 0);
    EXPECT_EQ(fresh({.iterations = INT64_MAX, .seconds = 0.02}).Minimize(objective).stop,
              SwarmStop::kTime);
  }
}

TEST_P(SwarmSolver, KeepsManySwarmsApart) {
  for (const SwarmTopology topology : kSwarmTopologies) {
    Swarm<float> one({4, -1, 1}, SwarmOf(9, 1, topology), {20}),
        three({4, -1, 1}, SwarmOf(9, 3, topology), {20});
    Matrix<float> start(Matrix<float>(three.Positions()).RowRange(0, 10));
    start.Row(9).SetZero();  // The second swarm starts at the minimum.
    three.StartFrom(start);
    EXPECT_EQ(three.Minimize(SphereObjective()).best_value, 0);
    EXPECT_EQ(ValuesOf(one.Minimize(SphereObjective()).best_position),
              ValuesOf(three.Result(0).best_position));
    EXPECT_EQ(three.BestValue(1), 0);
    EXPECT_GT(three.BestValue(2), 0);
    EXPECT_NE(three.BestValue(2), three.BestValue(0));
  }
}

TEST_P(SwarmSolver, NeverLetsNanWin) {
  for (const SwarmTopology topology : kSwarmTopologies) {
    const auto fresh = [&] { return Swarm<float>({2, -1, 1}, SwarmOf(12, 1, topology), {300}); };
    for (const float bad : {NAN, INFINITY, -INFINITY}) {
      const auto half = fresh().Minimize(
          [&](const VectorBase<float>& x) { return x(0) < 0 ? bad : x(0) + x(1); });
      EXPECT_NEAR(half.best_value, -1, 0.01);
      EXPECT_GE(half.best_position(0), 0);
      Swarm<float> swarm = fresh();
      EXPECT_TRUE(FailsWith([&] { swarm.Minimize([&](const VectorBase<float>&) { return bad; }); },
                            {"no finite value found in 3612 evaluations"}));
      EXPECT_EQ(swarm.BestValue(), INFINITY);
    }
    // Until a value is finite the swarm scatters, so it finds 1 part in 400 of the box.
    const auto corner = [](const VectorBase<float>& x) { return x.Min() > 0.9 ? -x.Sum() : NAN; };
    EXPECT_EQ(fresh().Minimize(corner).best_value, -2);

    // The squares overflow on most of this box, and on all of the next.
    Swarm<float> fused({3, -1e20F, 1e20F}, SwarmOf(5, 40, topology), {60}), steps = fused;
    EXPECT_EQ(fused.Minimize(SphereObjective()).best_value,
              steps.Minimize(Unfused(SphereObjective())).best_value);
    EXPECT_TRUE(SavedSwarm(fused) == SavedSwarm(steps));
    EXPECT_TRUE(FailsWith(
        [&] {
          Swarm<float>({3, 1e20F, 2e20F}, SwarmOf(5, 1, topology)).Minimize(SphereObjective());
        },
        {"no finite value found"}));
  }
}

TEST_P(SwarmSolver, NeverLeavesTheBox) {
  InBothPrecisions([]<class Real>(Real) {
    const double huge = std::numeric_limits<Real>::max() / 2;
    const auto lower = VectorWith<Real>({0.001, 5, 0.1, -huge}),
               upper = VectorWith<Real>({0.5, 30, 0.1, huge});
    for (const SwarmWall wall : kSwarmWalls) {
      for (const double constriction : {0.72984, 1000.0}) {
        SwarmOptions options = SwarmOf(20, 1, SwarmTopology::kRing, wall);
        options.constriction = constriction;
        Swarm<Real> swarm({lower, upper}, options, {100});
        int outside = 0;
        swarm.Minimize([&](const VectorBase<Real>& x) {
          for (int32 i = 0; i < 4; ++i) outside += x(i) >= lower(i) && x(i) <= upper(i) ? 0 : 1;
          return x(0) - x(1);
        });
        EXPECT_EQ(outside, 0);
        EXPECT_TRUE(std::isfinite(swarm.Velocities().LargestAbsElem()));
      }
    }
  });
}

TEST_P(SwarmSolver, RefusesBadProblems) {
  using Box = SwarmBox<float>;
  const auto refuses = [](const SwarmOptions& options, const SwarmLimits& limits,
                          const char* part) {
    return FailsWith([&] { Swarm<float>({2, 0, 1}, options, limits); }, {part});
  };
  EXPECT_TRUE(FailsWith(
      [] {
        Box(VectorWith<float>({0, 3}), VectorWith<float>({1, 2}));
      },
      {"dimension 2 are reversed: 3 to 2"}));
  EXPECT_TRUE(FailsWith([] { Box(2, 0, INFINITY); }, {"must be finite"}));
  EXPECT_TRUE(FailsWith([] { Box(2, NAN, 1); }, {"must be finite"}));
  EXPECT_TRUE(FailsWith([] { Box(2, -3e38F, 3e38F); }, {"further apart"}));
  EXPECT_TRUE(FailsWith([] { Box(0, 0, 1); }, {"dimensions, not 0"}));
  EXPECT_TRUE(FailsWith([] { Box(Vector<float>(2), Vector<float>(3)); }, {"2 lower", "3 upper"}));
  EXPECT_TRUE(refuses(SwarmOf(0), {}, "1 particle or more"));
  EXPECT_TRUE(refuses(SwarmOf(1 << 20, 1 << 20), {}, "2^30"));
  EXPECT_TRUE(refuses({.social = NAN}, {}, "social"));
  EXPECT_TRUE(refuses({.velocity_cap = 0}, {}, "velocity cap"));
  EXPECT_TRUE(refuses({}, {.evaluations = 39}, "number 40, not 39"));
  EXPECT_TRUE(refuses({}, {.target = NAN}, "target"));
  EXPECT_TRUE(FailsWith([] { Swarm<float>().Ask(); }, {"empty"}));
  EXPECT_THROW(Swarm<float>({1 << 20, 0, 1}, SwarmOf(1 << 30)), OutOfMemoryError);

  Swarm<float> swarm({2, 1, 2}, SwarmOf(3), {1});
  EXPECT_TRUE(
      FailsWith([&] { swarm.StartFrom(Matrix<float>(4, 2)); }, {"4 starting points for 3"}));
  EXPECT_TRUE(FailsWith([&] { swarm.StartFrom(Matrix<float>(1, 3)); }, {"3 dimensions"}));
  EXPECT_TRUE(
      FailsWith([&] { swarm.StartFrom(Matrix<float>(1, 2)); }, {"point 1 has 0 in dimension 1"}));
  swarm.Minimize(SphereObjective());
  EXPECT_TRUE(FailsWith([&] { swarm.StartFrom(Matrix<float>()); }, {"before any evaluation"}));
  EXPECT_TRUE(FailsWith([&] { swarm.Result(1); }, {"swarm"}));
}

TEST_P(SwarmSolver, ResumesExactly) {
  InBothPrecisions([]<class Real>(Real) {
    for (const bool binary : {false, true}) {
      const SwarmLimits limits{.iterations = 60, .stall_iterations = 50, .stall_tolerance = 0.1};
      Swarm<Real> whole({5, -2, 3}, SwarmOf(8, 2, SwarmTopology::kRandom, SwarmWall::kRestart),
                        limits);
      Swarm<Real> part = whole, resumed;
      whole.Minimize(SphereObjective<Real>());

      // It is saved once after a failure, with its points awaiting values, and once after a pause.
      const auto failing = [&](const CuMatrixBase<Real>& points, CuVectorBase<Real>* values) {
        if (part.NumIterations() == 7) throw std::range_error("failed");
        SphereObjective<Real>().Evaluate(points, values);
      };
      EXPECT_THROW(part.Minimize(failing), std::range_error);
      std::istringstream first(SavedSwarm(part, binary));
      resumed.Read(first, binary);
      EXPECT_EQ(resumed.Minimize(SphereObjective<Real>(), [](const auto&) { return false; }).stop,
                SwarmStop::kNotYet);
      std::istringstream second(SavedSwarm(resumed, binary));
      part.Read(second, binary);
      part.Minimize(SphereObjective<Real>());
      EXPECT_EQ(SavedSwarm(part, false), SavedSwarm(whole, false));
    }
  });
}

TEST_P(SwarmSolver, ALimitOfEvaluationsOrTimeLiftsTheUsualIterations) {
  const auto run = [](const SwarmLimits& limits) {
    return Swarm<float>({2, -1, 1}, {}, limits)
        .Minimize(BuiltInObjective<float>(SwarmFunction::kSphere));
  };
  EXPECT_EQ(run({}).iterations, 1000);
  EXPECT_EQ(run({.evaluations = 100000}).evaluations, 100000);
  EXPECT_EQ(run({.iterations = 1000, .evaluations = 100000}).iterations, 1000);
  EXPECT_EQ(SwarmLimits{.seconds = 60}.MostIterations(), INT64_MAX);
}

TEST_P(SwarmSolver, ASavedRunGoesOnWithAnotherObjectiveOnlyAfterRescoring) {
  Swarm<double> first({1, -9, 9}, {.num_swarms = 2}, {50}), swarm;
  first.Minimize([](const VectorBase<double>& x) { return std::pow(x(0) - 3, 2); });
  std::stringstream saved;
  first.Write(saved, true);
  swarm.Read(saved, true);
  const auto other = [](const VectorBase<double>& x) { return std::pow(x(0) + 5, 2) + 1; };
  EXPECT_TRUE(FailsWith([&] { swarm.Minimize(other); }, {"another objective", "Rescore"}));
  swarm.Rescore(other);
  const SwarmResult<double> result = swarm.Minimize(other);
  EXPECT_EQ(result.best_value, other(result.best_position));
  EXPECT_EQ(swarm.BestValue(1), other(swarm.Result(1).best_position));
  swarm.Write(saved, true);
  EXPECT_NO_THROW(swarm.Read(saved, true));
}

TEST_P(SwarmSolver, ReadsFormatVersion1) {
  Swarm<float> saved, unbroken({3, -100, 100}, {.num_particles = 4, .num_swarms = 2}, {12});
  unbroken.Minimize(SphereObjective());
  const std::string text = ReadFile(FixturePath("swarm/swarm-v1.txt"));
  std::istringstream is(text);
  saved.Read(is, false);
  EXPECT_EQ(saved.NumIterations(), 5);
  saved.SetLimits({12});
  saved.Minimize(SphereObjective());

  const auto refuses = [&](const std::string& from, const std::string& to, const char* part) {
    std::istringstream damaged(std::string(text).replace(text.find(from), from.size(), to));
    return FailsWith([&] { saved.Read(damaged, false); }, {part});
  };
  EXPECT_TRUE(refuses("<Version> 1", "<Version> 2", "format version 2"));
  EXPECT_TRUE(refuses("float", "double", "'double', not float"));
  EXPECT_TRUE(refuses("<Particles> 4", "<Particles> 400000000", "must be 800000000 x 3"));
  EXPECT_TRUE(refuses("[ -100", "[ 99", "saved point"));
  EXPECT_TRUE(refuses("<Iteration> 5", "<Iteration> -1", "history"));
  EXPECT_TRUE(refuses("</Swarm>", "", "cut off"));
  EXPECT_EQ(SavedSwarm(saved, false), SavedSwarm(unbroken, false));
}

TEST_F(GpuTest, ASwarmTakesUnderFourPopulationsOfMemory) {
  constexpr int32 kParticles = 1 << 16, kDim = 16;
  SynchronizeGpu();
  CuDevice::Instantiate().ReleaseCachedMemory();
  const size_t before = CuDevice::Instantiate().MemoryUsage().in_use;
  Swarm<float>({kDim, -1, 1}, SwarmOf(kParticles), {50}).Minimize(SphereObjective());
  const size_t most = CuDevice::Instantiate().MemoryUsage().peak_in_use - before;
  EXPECT_NEAR(most / (4.0 * kParticles * kDim), 3.5, 0.5);
}

}  // namespace
}  // namespace kaldi::test
