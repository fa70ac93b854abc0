// Multi-frame assignment, and tracking.
#include <map>
#include <numeric>
#include <random>

#include "cudamatrix/assignment/assignment-lib.h"
#include "cudamatrix/assignment/primal.h"
#include "tests/support/support.h"
#include "util/array-files.h"

namespace kaldi::test {
namespace {

constexpr MultiframeMethod kMethods[] = {MultiframeMethod::kBlockAscent,
                                         MultiframeMethod::kClassic};

/// A problem small enough to enumerate.
struct SmallProblem {
  double X(int32 p, int32 i, int32 j) const { return x[(p * side + i) * side + j]; }
  double Y(int32 p, int32 i, int32 j, int32 k) const {
    return y[((p * side + i) * side + j) * side + k];
  }

  /// Of link p, and of the triplets that end with it.
  double CostOfLink(const Permutations& links, int32 p) const {
    double cost = 0;
    for (int32 i = 0; i < side; ++i) {
      cost += X(p, i, links[p][i]);
      if (p > 0) cost += Y(p - 1, i, links[p - 1][i], links[p][links[p - 1][i]]);
    }
    return cost;
  }
  double Cost(const Permutations& links) const {
    double cost = 0;
    for (int32 p = 0; p + 1 < frames; ++p) cost += CostOfLink(links, p);
    return cost;
  }

  double Optimum(Permutations links = {}) const {
    const auto p = static_cast<int32>(links.size());
    if (p + 1 == frames) return 0;
    links.emplace_back(side);
    std::iota(links[p].begin(), links[p].end(), 0);
    double least = INFINITY;
    do {
      least = std::min(least, CostOfLink(links, p) + Optimum(links));
    } while (std::next_permutation(links[p].begin(), links[p].end()));
    return least;
  }

  /// By enumerating the single tracks.
  double BoundOf(const Matrix<double>& multipliers) const {
    double least = INFINITY;
    std::vector<int32> at(frames);
    for (int32 code = 0; code < std::pow(side, frames); ++code) {
      double cost = 0;
      for (int32 t = 0, rest = code; t < frames; ++t, rest /= side) {
        cost -= multipliers(t, at[t] = rest % side);
        if (t > 0) cost += X(t - 1, at[t - 1], at[t]);
        if (t > 1) cost += Y(t - 2, at[t - 2], at[t - 1], at[t]);
      }
      least = std::min(least, cost);
    }
    return multipliers.Sum() + side * least;
  }

  template <class Real>
  MultiframeSolution Solve(const MultiframeOptions& options) const {
    const CuMatrix<Real> pairs(AsMatrix(x, side)), triplets(AsMatrix(y, y.empty() ? 0 : side));
    return SolveMultiframe(StoredCosts(pairs, triplets), options);
  }

  int32 frames, side;
  std::vector<double> x, y;
};

SmallProblem DrawProblem(int32 frames, int32 side, bool has_ties, double forbidden,
                         std::mt19937* random) {
  std::uniform_real_distribution<float> uniform;
  const auto draw = [&](int32 count) {
    std::vector<double> costs(count);
    for (double& cost : costs) {
      cost = has_ties ? (*random)() % 3 : uniform(*random) - 0.25F;
      if (uniform(*random) < forbidden) cost = INFINITY;
    }
    return costs;
  };
  return {frames, side, draw((frames - 1) * side * side), draw((frames - 2) * side * side * side)};
}

Matrix<double> ReadInstance(const std::string& name) {
  return ReadArray(FixturePath("assignment/" + name)).As<double>();
}

SmallProblem StoredInstance(const std::string& name, int32 side, int32 frames) {
  return {frames, side, ValuesOf(ReadInstance(name + "-pairs.npy")),
          ValuesOf(ReadInstance(name + "-triplets.npy"))};
}

CUMATRIX_DEVICE_SUITE(Multiframe);

TEST_P(Multiframe, BoundsEncloseTheOptimum) {
  std::mt19937 random(1);
  int infeasible = 0, feasible = 0, solved = 0;
  for (int trial = 0; trial < 240; ++trial) {
    const int32 side = 1 + trial % 4, frames = 2 + trial / 4 % (side == 4 ? 3 : 5);
    const SmallProblem problem =
        DrawProblem(frames, side, trial % 3 == 0, trial < 160 ? 0 : 0.25, &random);
    const double optimum = problem.Optimum();
    for (const MultiframeMethod method : kMethods) {
      SCOPED_TRACE(testing::Message()
                   << "trial " << trial << ", method " << static_cast<int>(method));
      const MultiframeOptions options{method, 1e-9, 40};
      const auto found =
          random() % 2 == 0 ? problem.Solve<float>(options) : problem.Solve<double>(options);
      if (found.stopped_by == MultiframeStop::kInfeasible) {
        ++infeasible;
        EXPECT_EQ(optimum, INFINITY);
        continue;
      }
      const double cost = problem.Cost(found.permutations);
      EXPECT_LE(found.lower_bound, optimum + 1e-13);
      EXPECT_TRUE(found.upper_bound == cost || std::abs(found.upper_bound - cost) < 1e-12);
      EXPECT_NEAR(found.lower_bound, problem.BoundOf(found.certificate), 1e-9);
      EXPECT_EQ(std::isfinite(cost), std::isfinite(optimum));
      feasible += std::isfinite(optimum) ? 1 : 0;
      solved += cost < optimum + 1e-9 ? 1 : 0;
    }
  }
  EXPECT_GT(infeasible, 20);
  EXPECT_GT(solved, 0.9 * feasible);
}

// Shifting only the least entry of each line claims a bound of 3.44 here.
TEST_P(Multiframe, TheCounterexampleHasATrueBound) {
  const SmallProblem problem{
      4, 2, std::vector<double>(12), {1, 2, 1, 2, 1, 1, 2, 1, 0, 2, 3, 2, 2, 2, 3, 1}};
  ASSERT_EQ(problem.Optimum(), 3);
  for (const MultiframeMethod method : kMethods) {
    const MultiframeSolution found = problem.Solve<double>({method, 0});
    EXPECT_LE(found.lower_bound, 3);
    EXPECT_GT(found.lower_bound, 2.999);
    EXPECT_EQ(found.upper_bound, 3);
  }
}

TEST_P(Multiframe, KnownInstancesReachTheirGaps) {
  const MultiframeSolution uniform = StoredInstance("uniform-5x6", 5, 6).Solve<double>({});
  EXPECT_NEAR(uniform.upper_bound, 11.446025, 1e-6);
  EXPECT_NEAR(uniform.lower_bound, 11.3906, 0.005);
  const MultiframeSolution tracking = StoredInstance("tracking-10x8", 10, 8).Solve<double>({});
  EXPECT_NEAR(tracking.upper_bound, 37.605244, 1e-6);
  EXPECT_LE(tracking.Gap(), 1e-6);

  for (const auto& [name, gap, cost] : {std::tuple("easy", 1e-11, 65.0514),
                                        {"medium", 0.002, 320.4478},
                                        {"hard", 0.04, 713.0442}}) {
    const Matrix<double> table = ReadInstance(std::string(name) + "-60x20.csv");
    const MultiframeCosts<float> costs = PointCosts<float>(table.ColRange(1, 2), 60);
    const MultiframeSolution found = SolveMultiframe(costs, {.gap = gap});
    EXPECT_LE(found.Gap(), gap) << name;
    EXPECT_NEAR(found.upper_bound, cost, gap * cost + 1e-4);
    EXPECT_EQ(PriceSolution(costs, found.permutations), found.upper_bound);
    EXPECT_EQ(CheckCertificate(costs, found.certificate), found.lower_bound);
  }
}

TEST_P(Multiframe, PointsCostTheirSecondDifference) {
  std::mt19937 random(2);
  Matrix<double> at(12, 3);
  for (int32 n = 0; n < 36; ++n) at(n / 3, n % 3) = 1e9 + random() % 1000 / 8.0;
  SmallProblem problem{4, 3, std::vector<double>(27), {}};
  for (int32 n = 0; n < 54; ++n) {
    const int32 first = n / 27 * 3;
    const auto bend = [&](int32 axis) {
      return at(first + n / 9 % 3, axis) - 2 * at(first + 3 + n / 3 % 3, axis) +
             at(first + 6 + n % 3, axis);
    };
    problem.y.push_back(std::hypot(bend(0), bend(1), bend(2)));
  }
  for (const MultiframeMethod method : kMethods) {
    const MultiframeSolution found = SolveMultiframe(PointCosts<float>(at, 3), {method});
    EXPECT_NEAR(found.upper_bound, problem.Optimum(), 1e-9);
    EXPECT_NEAR(found.lower_bound, problem.BoundOf(found.certificate), 1e-9);
  }
}

TEST_P(Multiframe, EachLimitStopsItWithASolution) {
  const SmallProblem problem = StoredInstance("uniform-5x6", 5, 6);
  std::map<int32, double> gaps;  // A slow sweep is reported more than once.
  MultiframeOptions options{.max_passes = 31, .progress = [&](const MultiframeBounds& bounds) {
                              if (bounds.passes > 0) gaps[bounds.passes] = bounds.Gap();
                            }};
  const auto expect = [&](MultiframeStop stop, int32 passes) {
    const MultiframeSolution found = problem.Solve<double>(options);
    EXPECT_EQ(found.stopped_by, stop);
    EXPECT_EQ(found.passes, passes);
    EXPECT_NEAR(problem.Cost(found.permutations), found.upper_bound, 1e-12);
    EXPECT_NEAR(problem.BoundOf(found.certificate), found.lower_bound, 1e-9);
  };
  expect(MultiframeStop::kPasses, 30);
  ASSERT_EQ(gaps.size(), 15);
  for (int32 passes = 4; passes <= 30; passes += 2) EXPECT_LE(gaps[passes], gaps[passes - 2]);
  EXPECT_LT(gaps[30], gaps[2]);
  options.gap = 0.9;
  expect(MultiframeStop::kGap, 2);
}

TEST_P(Multiframe, StallsOnceTheBoundsHaveSettled) {
  const MultiframeSolution found =
      StoredInstance("uniform-5x6", 5, 6).Solve<double>({.max_passes = 1000});
  EXPECT_EQ(found.stopped_by, MultiframeStop::kStall);
  EXPECT_NEAR(found.upper_bound, 11.446025, 1e-6);
  EXPECT_GT(found.lower_bound, 11.3906);
}

TEST_P(Multiframe, WithNoTimeItMakesNoSweepAndClaimsNoBound) {
  std::mt19937 random(5);
  for (const MultiframeMethod method : kMethods) {
    for (const double forbidden : {0.0, 0.9}) {
      const SmallProblem problem = DrawProblem(5, 6, true, forbidden, &random);
      const MultiframeSolution found = problem.Solve<double>({.method = method, .time_limit = 0});
      EXPECT_EQ(found.stopped_by, MultiframeStop::kTime);
      EXPECT_EQ(found.passes, 0);
      EXPECT_EQ(found.lower_bound, -INFINITY);
      for (const std::vector<int32>& link : found.permutations)
        ASSERT_TRUE(std::ranges::is_permutation(link, std::vector{0, 1, 2, 3, 4, 5}));
      EXPECT_EQ(found.upper_bound, problem.Cost(found.permutations));
    }
  }
}

TEST_P(Multiframe, TheFirstGuessLinksTheNearestPoints) {
  const auto costs =
      PointCosts<float>(AsMatrix(std::vector<double>{0, 10, 20, 21, 1, 11, 2, 22, 12}, 1), 3);
  std::vector<int32> successors(6);
  internal::assign::GuessLinks(SourceOf(costs), &successors);
  EXPECT_EQ(successors, (std::vector{1, 2, 0, 1, 0, 2}));
}

TEST_P(Multiframe, ExtremeCostsKeepTheBoundsTrue) {
  std::mt19937 random(3);
  for (const MultiframeMethod method : kMethods) {
    for (const int huge_every : {1, 2, 5}) {
      SmallProblem problem = DrawProblem(5, 3, false, 0, &random);
      for (double& cost : problem.y)
        cost = random() % huge_every == 0 ? std::abs(cost) * 1e300 : cost;
      const MultiframeSolution found = problem.Solve<double>({method});
      const double optimum = problem.Optimum();
      EXPECT_LE(found.lower_bound, optimum + 1e-13 * std::abs(optimum));
      EXPECT_NEAR(found.upper_bound / problem.Cost(found.permutations), 1, 1e-13);
    }
    for (const double same : {0, 2}) {
      const SmallProblem flat{4, 5, std::vector(75, same), std::vector(250, same)};
      const MultiframeSolution found = flat.Solve<float>({method});
      EXPECT_EQ(found.upper_bound, 25 * same);
      EXPECT_LE(found.Gap(), 1e-12);
    }
  }
}

TEST_P(Multiframe, BadProblemsAreNamed) {
  const auto fails = [](int32 pair, int32 triplet, double cost, const std::string& message) {
    SmallProblem problem{4, 3, std::vector<double>(27), std::vector<double>(54)};
    (pair >= 0 ? problem.x[pair] : problem.y[triplet]) = problem.y[53] = cost;
    return FailsWith([&] { problem.Solve<float>({}); }, {message});
  };
  EXPECT_TRUE(
      fails(-1, 27 + 2 * 9 + 1, NAN, "triplet cost at (2, 3, 1, 2), counting from 1, is NaN"));
  EXPECT_TRUE(fails(18 + 3, -1, -INFINITY, "pair cost at (3, 2, 1), counting from 1, is -inf"));
  EXPECT_TRUE(fails(-1, 0, 3e38, "larger in size than 1e+32"));

  const CuMatrix<float> none, pairs(6, 3), triplets(18, 3);
  EXPECT_TRUE(FailsWith([&] { StoredCosts(pairs, triplets); }, {"6 x 3", "4 frames", "9 x 3"}));
  EXPECT_TRUE(FailsWith([&] { StoredCosts(none, pairs); }, {"6 x 3", "N^2 rows"}));
  const MultiframeCosts<float> costs = StoredCosts(none, triplets);
  EXPECT_TRUE(FailsWith([&] { PriceSolution(costs, {{0, 1, 2}, {0, 1, 1}, {0, 1, 2}}); }, {"[1]"}));
  EXPECT_TRUE(FailsWith([&] { CheckCertificate(costs, Matrix<double>(3, 3)); }, {"3 x 3"}));
  EXPECT_TRUE(FailsWith([&] { SolveMultiframe(costs, {.max_passes = 1}); }, {"max_passes"}));
  const MultiframeCosts<double> vast = PointCosts<double>(Matrix<double>(4000 * 50, 1), 4000);
  EXPECT_TRUE(FailsWith([&] { SolveMultiframe(vast, {MultiframeMethod::kClassic}); },
                        {"50 frames of 4000 points needs 22.4 TiB"}));
}

/// Detections, and which of them belong together.
struct Sightings {
  void Add(int64 frame, double x, double y, int32 target) {
    frames.push_back(frame);
    coordinates.insert(coordinates.end(), {x, y});
    targets.push_back(target);
  }
  Tracking Track(const TrackingOptions& options = {}) const {
    return TrackPoints(frames, AsMatrix(coordinates, frames.empty() ? 0 : 2), options);
  }
  /// How many pairs of detections the tracks and the targets disagree on.
  int Mistakes(const TrackingOptions& options = {}) const {
    const std::vector<int32> tracks = Track(options).tracks;
    int mistakes = 0;
    for (size_t a = 0; a < targets.size(); ++a) {
      for (size_t b = 0; b < a; ++b)
        mistakes += (tracks.at(a) == tracks[b]) != (targets[a] == targets[b]);
    }
    return mistakes;
  }

  std::vector<int64> frames;
  std::vector<double> coordinates;
  std::vector<int32> targets;
};

CUMATRIX_DEVICE_SUITE(PointTracking);

TEST_P(PointTracking, FollowsCrossingsBirthsDeathsMissesAndFalseAlarms) {
  for (const double unit : {1e-7, 1.0, 1e6}) {
    Sightings seen;
    for (int t = 19; t >= 0; --t) {
      const auto add = [&](double x, double y, int32 target) {
        seen.Add(100 + 10 * t, unit * x, unit * y, target);
      };
      if (t == 15) continue;
      add(t, 0.4 * t, 0);
      add(19 - t, 0.4 * t + 0.1, 1);
      if (t >= 6 && t != 10) add(t, 30, 2);
      if (t <= 12 && (t < 4 || t > 6)) add(50, t, 3);
      if (t % 7 == 2) add(-60 - 10 * t, 80, 4 + t);
    }
    EXPECT_EQ(seen.Mistakes(), 0) << unit;
    EXPECT_EQ(seen.Track({.scale = unit, .max_missed = 1}).num_tracks, 8);
    EXPECT_EQ(seen.Track({.scale = unit, .max_missed = 0}).num_tracks, 12);
  }
}

TEST_P(PointTracking, TakesFewFramesAndRefusesBadScenes) {
  Sightings seen;
  EXPECT_EQ(seen.Track().num_tracks, 0);
  for (int frame = 0; frame < 4; ++frame) {
    for (int target = 0; target < 3; ++target)
      seen.Add(frame, 0.1 * frame * target, 9 * target, target);
    for (const bool closed : {false, true})
      EXPECT_EQ(seen.Mistakes({.closed = closed}), 0) << frame;
    EXPECT_EQ(seen.Track({.closed = true}).bounds.Gap(), 0);
  }
  seen.Add(1000000000000, 0, 0, 3);
  EXPECT_EQ(seen.Mistakes(), 0);
  EXPECT_TRUE(
      FailsWith([&] { seen.Track({.closed = true}); }, {"frame 0 has 3 and frame 4 has 0"}));
  EXPECT_TRUE(FailsWith([&] { seen.Track({.scale = 0}); }, {"scale"}));
  seen.Add(0, 1, NAN, 4);
  EXPECT_TRUE(FailsWith([&] { seen.Track(); }, {"coordinate 2 of point 14"}));
}

using MultiframeGpu = GpuTest;

TEST_F(MultiframeGpu, GivesTheBitsOfTheCpu) {
  const Matrix<double> table = ReadInstance("hard-60x20.csv");
  std::mt19937 random(4);
  const SmallProblem stored = DrawProblem(6, 36, false, 0.1, &random);
  InBothPrecisions([&]<class Real>(Real) {
    for (const MultiframeMethod method : kMethods) {
      for (const bool is_stored : {false, true}) {
        const auto solve_on = [&](const char* use_gpu) {
          CuDevice::Instantiate().SelectGpuId(use_gpu);
          const MultiframeOptions options{method, 0, 20};
          return is_stored ? stored.Solve<Real>(options)
                           : SolveMultiframe(PointCosts<Real>(table.ColRange(1, 2), 60), options);
        };
        const MultiframeSolution cpu = solve_on("no"), gpu = solve_on("yes");
        EXPECT_EQ(cpu.lower_bound, gpu.lower_bound);
        EXPECT_TRUE(cpu.permutations == gpu.permutations);
        EXPECT_TRUE(ValuesOf(cpu.certificate) == ValuesOf(gpu.certificate));
      }
    }
  });
}

}  // namespace
}  // namespace kaldi::test
