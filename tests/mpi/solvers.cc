// Each solver over ranks, beside the same call in one process.
#include "cudamatrix/assignment/multiframe.h"
#include "cudamatrix/comm/collectives.h"
#include "cudamatrix/rbm/rbm-lib.h"
#include "tests/mpi/ranks.h"
#include "tests/support/minimize.h"

namespace kaldi::test {
namespace {

namespace comm = internal::comm;

CUMATRIX_RANKS_SUITE(SolversOnRanks);

/// What run(ranks, a checkpoint's path) reports, and what it saves, are the same alone and
/// together.
void ExpectSame(const Communicator& world,
                const std::function<std::string(const Communicator&, const std::string&)>& run) {
  const TempFolder folder;
  const std::string path = comm::OfFirstRank(world, folder / "together");
  const std::string together = run(world, path);
  std::string alone;
  if (world.Rank() == 0) {
    const CuScope host(CuScope::kCpu);
    alone = run({}, folder / "alone");
    EXPECT_TRUE(folder.Names().empty() || ReadFile(path) == ReadFile(folder / "alone"));
  }
  EXPECT_TRUE(together == comm::OfFirstRank(world, alone)) << together.substr(0, 200);
}

template <class Real>
struct SomeCosts {
  SomeCosts(int32 num_frames, int32 num_points)
      : frames(num_frames),
        points(num_points),
        pairs((frames - 1) * points, points),
        triplets((frames - 2) * points * points, frames > 2 ? points : 0) {
    CuRand<Real> rand(frames, RandEngine::kPhilox);
    rand.RandUniform(&pairs);
    rand.RandUniform(&triplets);
    for (int32 row = 0; row < triplets.NumRows(); row += 3) triplets(row, row % points) = INFINITY;
  }

  template <class Use>
  auto With(const Communicator& ranks, const Use& use) const {
    const FrameShare share = FrameShareOf(ranks, frames);
    const auto part = [](const Matrix<Real>& all, Stripe own, int32 rows_each) {
      return CuMatrix<Real>(all.RowRange(static_cast<int32>(own.first) * rows_each,
                                         static_cast<int32>(own.count) * rows_each));
    };
    const CuMatrix<Real> x = part(pairs, share.pairs, points);
    const CuMatrix<Real> y = part(triplets, share.triplets, points * points);
    return use(StoredCosts(ranks, frames, points, x, y));
  }

  int32 frames, points;
  Matrix<Real> pairs, triplets;
};

TEST_P(SolversOnRanks, AssignAsOneProcessDoes) {
  InBothPrecisions([&]<class Real>(Real) {
    for (const int32 frames : {2, 3, 5, 9, 18}) {
      const SomeCosts<Real> given(frames, frames == 5 ? 37 : 7);
      for (const auto method : {MultiframeMethod::kBlockAscent, MultiframeMethod::kClassic}) {
        SCOPED_TRACE(frames);
        ExpectSame(world, [&](const Communicator& ranks, const std::string& /*path*/) {
          return given.With(ranks, [&](const MultiframeCosts<Real>& costs) {
            const MultiframeSolution found = SolveMultiframe(costs, {method, 0, 20});
            EXPECT_EQ(PriceSolution(costs, found.permutations), found.upper_bound);
            EXPECT_GE(CheckCertificate(costs, found.certificate), found.lower_bound);
            std::ostringstream os;
            os << std::hexfloat << found.lower_bound << found.upper_bound << found.passes
               << testing::PrintToString(found.permutations);
            found.certificate.Write(os, true);
            return os.str();
          });
        });
      }
    }
  });
}

TEST_P(SolversOnRanks, AssignWithinAnyTimeLimit) {
  SomeCosts<float>(12, 40).With(world, [&](const MultiframeCosts<float>& costs) {
    for (const double seconds : {0.0, 0.15}) {
      const MultiframeSolution found =
          SolveMultiframe(costs, {MultiframeMethod::kBlockAscent, 0, 1000000, seconds});
      EXPECT_EQ(found.stopped_by, MultiframeStop::kTime);
      EXPECT_EQ(PriceSolution(costs, found.permutations), found.upper_bound);
    }
  });
}

TEST_P(SolversOnRanks, FindTheFaultOfAnyFrame) {
  SomeCosts<float> given(9, 4);
  const auto solve = [&] {
    return given.With(world, [](const auto& costs) { return SolveMultiframe(costs).stopped_by; });
  };
  given.pairs.Row(6 * 4).Set(INFINITY);
  EXPECT_EQ(solve(), MultiframeStop::kInfeasible);
  given.triplets(5 * 16 + 2 * 4 + 1, 3) = NAN;
  EXPECT_TRUE(FailsWith(solve, {"triplet cost at (6, 3, 2, 4)", "NaN"}));
}

template <class Real>
void ExpectSameSearch(const Communicator& world, const MinimizeProblem<Real>& problem,
                      MinimizeOptions options) {
  ExpectSame(world, [&](const Communicator& ranks, const std::string& path) {
    options.ranks = ranks;
    options.checkpoint.path = path;
    return ReportAfterRun(problem, options);
  });
}

TEST_P(SolversOnRanks, ShareWholeSwarmsOrTheirPoints) {
  MinimizeProblem<float> sphere = FormulaInCube<float>(7, 5, "");
  sphere.function = SwarmFunction::kSphere;
  for (const auto topology : {SwarmTopology::kGlobal, SwarmTopology::kRandom}) {
    for (const int32 swarms : {1, 5, 9}) {
      MinimizeOptions options = Spending(200000, MinimizeMethod::kSwarm);
      options.swarm = {swarms == 5 ? 333 : 21, swarms, topology, 3, SwarmWall::kRestart};
      options.limits.target = swarms == 9 ? 1e-4 : -HUGE_VAL;
      options.limits.iterations = 150;
      ExpectSameSearch(world, sphere, options);
    }
  }
  MinimizeOptions options = Spending(4000, MinimizeMethod::kSwarm);
  options.swarm = {.num_particles = 401};
  ExpectSameSearch(world, FormulaInCube(200, 5, "sum(x^2 - cos(x))"), options);
  options.swarm = {.num_particles = 20, .num_swarms = 7};
  ExpectSameSearch(world, FormulaInCube(3, 5, "sum(x^2 - cos(x))"), options);
  ExpectSameSearch(world, FormulaInCube(3, 5, "sum(x^2)", "sum(x) >= 1"), options);
}

TEST_P(SolversOnRanks, ShareRunsOfCmaOrTheirPoints) {
  const std::string rastrigin = "sum(x^2 - 10 * cos(6 * x))";
  MinimizeOptions options = Spending(30001);
  options.runs = 9;
  ExpectSameSearch(world, FormulaInCube(5, 5, rastrigin), options);
  options.method = MinimizeMethod::kCma;
  options.limits.target = 1e-6;
  options.population = 60;  // So that a GPU takes them.
  ExpectSameSearch(world, FormulaInCube(5, 5, "sum(x^2)"), options);
  options = Spending(2000);
  options.population = 250;
  ExpectSameSearch(world, FormulaInCube(100, 5, rastrigin), options);
  ExpectSameSearch(world, FormulaInCube(2, 5, rastrigin), Spending(2000));
}

TEST_P(SolversOnRanks, CallAFunctionOnceForEachPoint) {
  for (const auto method : {MinimizeMethod::kAuto, MinimizeMethod::kSwarm}) {
    std::vector<int64> calls = {0};
    MinimizeProblem<double> problem = FormulaInCube(3, 5, "");
    problem.objective = [&](const VectorBase<double>& x) {
      ++calls[0];
      return x(0) > 3 ? NAN : std::abs(x(0) - 1) + x(1) * x(1) + x(2) * x(2);
    };
    if (method == MinimizeMethod::kAuto)
      problem.inequalities = [](const VectorBase<double>& x) { return std::vector{1 - x(1)}; };
    MinimizeOptions options = Spending(400, method);
    ExpectSameSearch(world, problem, options);
    calls = {0};
    options.ranks = world;
    options.seed.reset();
    const MinimizeResult<double> found = Minimize(problem, options);
    EXPECT_LE(calls[0], 400 / size * 2);
    comm::Sum(world, calls);
    EXPECT_EQ(calls[0], found.evaluations);
    EXPECT_EQ(comm::Joined(world, std::vector{found.seed}), std::vector(size, found.seed));
  }
}

TEST_P(SolversOnRanks, EndASearchTogether) {
  for (const auto method : {MinimizeMethod::kCma, MinimizeMethod::kSwarm}) {
    MinimizeProblem<double> problem = FormulaInCube(4, 5, "sum(x^2)");
    MinimizeOptions options = Spending(INT64_MAX, method);
    options.ranks = world;
    options.limits.seconds = 0.1;
    EXPECT_EQ(Minimize(problem, options).stop, SwarmStop::kTime);
    options.limits.seconds = 1000;
    int32 calls = 0;
    EXPECT_EQ(
        Minimizer(problem, options).Run([&](auto&) { return rank < size - 1 || ++calls < 3; }),
        SwarmStop::kNotYet);
    problem.formula.clear();
    problem.objective = [&](const VectorBase<double>& x) {
      if (rank == size - 1 && ++calls > 30) CUMATRIX_THROW << "the model broke";
      return x(0);
    };
    EXPECT_TRUE(FailsWith([&] { Minimize(problem, options); }, {"the model broke"}));
    options.seed = rank;
    if (size > 1) {
      EXPECT_TRUE(FailsWith([&] { Minimize(problem, options); }, {"--seed=", "unlike rank 0"}));
    }
  }
}

/// Real values, or their signs, or three classes of them. Far apart, the two halves are modes.
Matrix<float> SomeRows(int32 rows, RbmUnits units, float apart = 0) {
  CuRand<float> rand(7, RandEngine::kPhilox);
  Matrix<float> values(rows, 21), causes(rows, 1);
  rand.RandGaussian(&values);
  rand.RandGaussian(&causes);
  for (int32 r = 0; r < rows; ++r) {
    for (int32 c = 0; c < values.NumCols(); ++c) {
      const float x =
          values(r, c) + (apart > 0 ? ((r + c) % 2 == 0 ? apart : -apart) : causes(r, 0));
      const int32 level = int32{x > 0} + int32{x > 1 && units == RbmUnits::kCategorical};
      values(r, c) = units == RbmUnits::kGaussian ? x : static_cast<float>(level);
    }
  }
  return values;
}

RbmFitOptions Briefly(RbmUnits visible, RbmUnits hidden, int32 units, int32 batch_size) {
  RbmFitOptions options;
  options.visible_units = visible;
  options.hidden_units = hidden;
  options.num_hidden = units;
  options.batch_size = batch_size;
  options.num_epochs = 2;
  options.num_temperatures = 3;
  options.seed = 3;
  return options;
}

std::string BytesOf(const Rbm& model) {
  std::ostringstream os;
  model.Write(os, true);
  return os.str();
}

/// It trains, and then measures the likelihood.
void ExpectSameRbm(const Communicator& world, const Matrix<float>& rows, RbmFitOptions options,
                   LogZMethod method = LogZMethod::kAis, int32 modes = 1) {
  SCOPED_TRACE(testing::Message() << options.num_hidden << " hidden units");
  ExpectSame(world, [&](const Communicator& ranks, const std::string& path) {
    options.ranks = ranks;
    options.checkpoint.path = path;
    const RbmFit fit = FitRbm(rows, options);
    EXPECT_EQ(fit.status.num_modes, modes);
    const RbmLikelihoodOptions measuring{
        method, modes == 1 ? 37 : 5, 60, RbmBinarizing::kSample, 1, {}, ranks};
    const RbmLikelihood found = MeasureRbmLikelihood(fit.model, rows, measuring).value();
    return (internal::Message() << std::hexfloat << found.log_z << found.log_likelihood).Text() +
           BytesOf(fit.model);
  });
}

TEST_P(SolversOnRanks, AnyRankCancelsALikelihood) {
  const Rbm model(30, 30);
  const Matrix<float> rows(5, 30);
  for (const LogZMethod method : {LogZMethod::kAis, LogZMethod::kExact}) {
    // Neither would end for minutes.
    const RbmLikelihoodOptions options{method, 1000, 1 << 24, RbmBinarizing::kSample, 1, {}, world};
    const auto observer = [&](double /*done*/) { return rank < size - 1; };
    EXPECT_FALSE(MeasureRbmLikelihood(model, rows, options, observer));
  }
  const RbmLikelihoodOptions brief{LogZMethod::kAis, 20, 5, RbmBinarizing::kSample, 1, {}, world};
  EXPECT_NEAR(MeasureRbmLikelihood(model, rows, brief).value().log_likelihood, -30 * M_LN2, 0.5);
  const auto broken = [&](double /*done*/) {
    if (rank == size - 1) CUMATRIX_THROW << "the observer broke";
    return true;
  };
  EXPECT_TRUE(
      FailsWith([&] { MeasureRbmLikelihood(model, rows, brief, broken); }, {"observer broke"}));
}

TEST_P(SolversOnRanks, TrainAndMeasureEachKindOfRbm) {
  using enum RbmUnits;
  // The first two have several blocks of a product, which the ranks' rows straddle.
  ExpectSameRbm(world, SomeRows(1500, kBernoulli, 3), Briefly(kBernoulli, kBernoulli, 150, 1301),
                LogZMethod::kReverseAis, 2);
  ExpectSameRbm(world, SomeRows(700, kGaussian), Briefly(kGaussian, kDrelu, 9, 600));
  ExpectSameRbm(world, SomeRows(200, kCategorical), Briefly(kCategorical, kBernoulli, 8, 50));
  ExpectSameRbm(world, SomeRows(4, kBernoulli), Briefly(kBernoulli, kBernoulli, 3, 100),
                LogZMethod::kExact);
  for (const RbmUnits visible : {kBernoulli, kGaussian}) {
    RbmFitOptions options = Briefly(visible, kBernoulli, 7, visible == kGaussian ? 5 : 45);
    options.method = RbmMethod::kPt;
    ExpectSameRbm(world, SomeRows(100, visible), options, LogZMethod::kExact);
  }
}

TEST_P(SolversOnRanks, SumTheStatesOfAnRbm) {
  Rbm model(19, 100);
  CuRand<float>(1, RandEngine::kPhilox).RandGaussian(&model.Weights());
  EXPECT_EQ(ExactLogZ(model, {}, world), ExactLogZ(model));
}

TEST_P(SolversOnRanks, GoOnFromTheCheckpointOfOtherRanks) {
  for (const auto method : {std::optional<RbmMethod>(), {RbmMethod::kPt}}) {
    const Matrix<float> rows = SomeRows(300, RbmUnits::kBernoulli, 3);
    RbmFitOptions options = Briefly(RbmUnits::kBernoulli, RbmUnits::kBernoulli, 6, 20);
    options.method = method;
    ExpectSame(world, [&](const Communicator& ranks, const std::string& path) {
      options.checkpoint.path = path;
      const auto run_until = [&](const Communicator& some, int64 updates) {
        options.ranks = some;
        return FitRbm(rows, options, [&](const RbmFitStatus& status, const Rbm& /*model*/) {
          return status.updates_done < updates || some.Rank() < some.Size() - 1;
        });
      };
      if (ranks.Size() > 1) {
        EXPECT_EQ(run_until(ranks, 5).status.updates_done, 5);
        RunOnAllRanks(ranks, [&] { ranks.Rank() == 0 ? void(run_until({}, 11)) : void(); });
      }
      const RbmFit fit = run_until(ranks, INT64_MAX);
      EXPECT_EQ(fit.status.is_resumed, ranks.Size() > 1);
      return BytesOf(fit.model);
    });
  }
}

}  // namespace
}  // namespace kaldi::test
