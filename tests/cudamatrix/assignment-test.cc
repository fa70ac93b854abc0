// Linear assignment, and the operations on tensors.
#include <numeric>
#include <random>

#include "cudamatrix/assignment/assignment-lib.h"
#include "tests/support/support.h"

namespace kaldi::test {
namespace {

constexpr double kForbidden = INFINITY;
constexpr auto kMinimize = AssignmentGoal::kMinimize, kMaximize = AssignmentGoal::kMaximize;

/// With `levels` they are whole numbers below it, so that there are ties.
Matrix<double> DrawCosts(int32 rows, int32 cols, int levels, double forbidden,
                         std::mt19937* random) {
  std::uniform_real_distribution<float> uniform;
  Matrix<double> costs(rows, cols);
  for (int32 r = 0; r < rows; ++r) {
    for (int32 c = 0; c < cols; ++c) {
      const float x = levels > 0 ? (*random)() % levels : 2 * uniform(*random) - 1;
      costs(r, c) = uniform(*random) < forbidden ? kForbidden : x;
    }
  }
  return costs;
}

/// The least of sign times the cost.
double LeastByBruteForce(const MatrixBase<double>& costs, double sign) {
  std::vector<int32> columns(std::max(costs.NumRows(), costs.NumCols()));
  std::iota(columns.begin(), columns.end(), 0);
  double least = kForbidden;
  do {
    double total = 0;
    for (int32 r = 0; r < costs.NumRows(); ++r) {
      const double x = columns[r] < costs.NumCols() ? costs(r, columns[r]) : 0;
      total += x == kForbidden ? x : sign * x;
    }
    least = std::min(least, total);
  } while (std::next_permutation(columns.begin(), columns.end()));
  return least;
}

/// A complete matching, and feasible duals of the same total, prove each other optimal.
void ExpectProvedOptimal(const MatrixBase<double>& costs, const Assignment& answer, double sign) {
  ASSERT_EQ(answer.status, AssignmentStatus::kOptimal);
  std::set<int32> used;
  double total = 0, worst = 0, duals = 0;
  for (int32 r = 0; r < costs.NumRows(); ++r) {
    if (answer.columns.at(r) >= 0) total += costs(r, *used.insert(answer.columns[r]).first);
    for (int32 c = 0; c < costs.NumCols(); ++c) {
      if (costs(r, c) < kForbidden)
        worst =
            std::max(worst, sign * (answer.row_duals.at(r) + answer.col_duals.at(c) - costs(r, c)));
    }
  }
  for (const auto* side : {&answer.row_duals, &answer.col_duals}) {
    const bool may_be_left = std::ssize(*side) > std::ssize(used);
    for (const double dual : *side) {
      duals += dual;
      if (may_be_left) worst = std::max(worst, sign * dual);
    }
  }
  EXPECT_EQ(used.size(), std::min(costs.NumRows(), costs.NumCols()));
  EXPECT_NEAR(total, answer.cost, 1e-10);
  EXPECT_NEAR(duals, answer.cost, 1e-10);
  EXPECT_LT(worst, 1e-12);
}

CUMATRIX_DEVICE_SUITE(LinearAssignment);

TEST_P(LinearAssignment, BatchesEqualBruteForce) {
  constexpr int32 kBatch = 6;
  std::mt19937 random(1);
  int infeasible = 0;
  for (int trial = 0; trial < 144; ++trial) {
    const int32 rows = 1 + trial % 6, cols = 1 + trial / 6 % 6;
    const AssignmentGoal goal = random() % 2 == 0 ? kMinimize : kMaximize;
    const double sign = goal == kMinimize ? 1 : -1;
    const Matrix<double> costs =
        DrawCosts(kBatch * rows, cols, trial < 72 ? 3 : 0, trial / 36 % 2 * 0.5, &random);
    const auto answers = random() % 2 == 0 ? SolveAssignments(CuMatrix<float>(costs), rows, goal)
                                           : SolveAssignments(CuMatrix<double>(costs), rows, goal);
    ASSERT_EQ(answers.size(), kBatch);
    for (int32 n = 0; n < kBatch; ++n) {
      SCOPED_TRACE(trial * kBatch + n);
      const double least = LeastByBruteForce(costs.RowRange(n * rows, rows), sign);
      if (least == kForbidden) {
        ++infeasible;
        EXPECT_EQ(answers[n].status, AssignmentStatus::kInfeasible);
        EXPECT_EQ(answers[n].columns, std::vector<int32>(rows, -1));
      } else {
        EXPECT_NEAR(sign * answers[n].cost, least, 1e-13);
        ExpectProvedOptimal(costs.RowRange(n * rows, rows), answers[n], sign);
      }
    }
  }
  EXPECT_GT(infeasible, 20);
}

// The widths need one warp, several, a second round of loads, and more than shared memory.
TEST_P(LinearAssignment, LargeViewsAreProvedOptimalAndTiesBreakAsOnTheHost) {
  std::mt19937 random(2);
  for (const auto& [rows, cols] :
       {std::pair(33, 33), {300, 300}, {600, 129}, {20, 4100}, {30, 9000}}) {
    for (const int levels : {0, 40}) {
      const Matrix<double> whole = DrawCosts(rows, cols + 3, levels, 0.1, &random);
      const Assignment answer = SolveAssignment(CuMatrix<double>(whole).ColRange(1, cols));
      ExpectProvedOptimal(whole.ColRange(1, cols), answer, 1);
      const Assignment on_host = SolveAssignment(whole.ColRange(1, cols));
      EXPECT_EQ(answer.columns, on_host.columns);
      EXPECT_EQ(answer.row_duals, on_host.row_duals);
    }
  }
}

/// A matching's cost in each level of size, the largest first. Comparing those in turn is exact.
std::vector<double> LevelsOf(const std::vector<Matrix<double>>& levels,
                             const std::vector<int32>& columns, double sign) {
  std::vector<double> totals;
  for (const Matrix<double>& level : levels) {
    double& total = totals.emplace_back();
    for (int32 r = 0; r < level.NumRows(); ++r)
      total += columns[r] >= 0 && columns[r] < level.NumCols() ? sign * level(r, columns[r]) : 0;
  }
  return totals;
}

TEST_P(LinearAssignment, LargeCostsHideNoSmallOnes) {
  std::mt19937 random(5);
  const std::vector<double> scales[] = {
      {0x1p60, 0x1p60, 1}, {0x1p900, 0x1p100, 0x1p-900}, {0x1p150, 1, 0x1p-70}};
  for (int trial = 0; trial < 1500; ++trial) {
    const int32 rows = 1 + random() % 5, cols = 1 + random() % 5;
    const std::vector<double>& scale = scales[trial % 3];
    std::vector<Matrix<double>> levels(3, Matrix<double>(rows, cols));
    Matrix<double> costs(rows, cols);
    // Whole rows are large, or whole columns, or entries anywhere.
    const auto pattern = random() % 3, large_lines = random();
    for (int32 r = 0; r < rows; ++r) {
      for (int32 c = 0; c < cols; ++c) {
        const bool is_large =
            pattern == 2 ? random() % 2 == 0 : (large_lines >> (pattern == 0 ? r : c) & 1) != 0;
        const auto level = !is_large ? 2 : scale[0] == scale[1] || pattern < 2 ? 0 : random() % 2;
        levels[level](r, c) =
            is_large ? (trial % 2 == 0 ? 1 : -1) : static_cast<int>(random() % 7) - 2;
        costs(r, c) = levels[level](r, c) * scale[level];
      }
    }
    const double sign = random() % 2 == 0 ? 1 : -1;
    std::vector<int32> columns(std::max(rows, cols));
    std::iota(columns.begin(), columns.end(), 0);
    std::vector<double> least = LevelsOf(levels, columns, sign);
    while (std::next_permutation(columns.begin(), columns.end()))
      least = std::min(least, LevelsOf(levels, columns, sign));
    const Assignment answer =
        SolveAssignment(CuMatrix<double>(costs), sign > 0 ? kMinimize : kMaximize);
    ASSERT_EQ(LevelsOf(levels, answer.columns, sign), least) << sign << costs;
  }
}

TEST_P(LinearAssignment, ALargeRowLeavesTheOthersTheirOptimumInEachOfABatch) {
  constexpr int32 kSide = 60;
  std::mt19937 random(6);
  Matrix<float> costs(DrawCosts(3 * kSide, kSide, 0, 0, &random));
  costs.Row(kSide + 7).Set(1e30F);
  const std::vector<Assignment> answers = SolveAssignments(CuMatrix<float>(costs), kSide);
  costs.Row(kSide + 7).SetZero();
  for (int32 n = 0; n < 3; ++n)
    EXPECT_EQ(answers[n].columns, SolveAssignment(costs.RowRange(n * kSide, kSide)).columns);
  EXPECT_EQ(answers[1].cost, 1e30F);
}

TEST_P(LinearAssignment, ExtremeCostsGiveTheOptimumOrAStatus) {
  const auto solve = [](const std::vector<double>& costs, AssignmentGoal goal = kMinimize) {
    return SolveAssignment(CuMatrix<double>(AsMatrix(costs, std::lround(std::sqrt(costs.size())))),
                           goal);
  };
  using Columns = std::vector<int32>;
  EXPECT_EQ(solve({3e300, 1e300, 2e300, 5e300}).columns, (Columns{1, 0}));
  EXPECT_EQ(solve({1.7e308, -1.7e308, 1.6e308, -1.7e308}).cost, 1.6e308 - 1.7e308);
  EXPECT_EQ(solve({1e300, 2, 1, 1, 1e300, 3, 3, 1, 1e300}).cost, 3);
  EXPECT_EQ(solve({1, 1, 1, 1 + 0x1p-52}).columns, (Columns{1, 0}));
  EXPECT_EQ(solve({3e-300, 1e-300, 2e-300, 5e-300}, kMaximize).columns, (Columns{0, 1}));
  EXPECT_EQ(solve({1e308, 1.5e308, 1.5e308, 1e308}).status, AssignmentStatus::kOverflow);
  EXPECT_EQ(solve({-kForbidden, 1, 2, kForbidden}, kMaximize).cost, 3);
  EXPECT_EQ(solve({kForbidden}).status, AssignmentStatus::kInfeasible);
  EXPECT_EQ(solve({}).columns, Columns{});
  Columns identity(200);
  std::iota(identity.begin(), identity.end(), 0);
  EXPECT_EQ(solve(std::vector<double>(200 * 200, 7)).columns, identity);

  EXPECT_TRUE(FailsWith([&] { solve({1, 2, NAN, 4}); }, {"row 2, column 1", "NaN"}));
  EXPECT_TRUE(FailsWith([&] { solve({1, -kForbidden, 3, 4}); }, {"row 1, column 2", "-inf"}));
  const CuMatrix<double> batch(AsMatrix<double>({1, NAN, 2, 1}, 2));
  EXPECT_EQ(SolveAssignments(batch, 1)[0].status, AssignmentStatus::kInvalid);
  EXPECT_EQ(SolveAssignments(batch, 1)[1].columns, Columns{1});
  EXPECT_TRUE(FailsWith([&] { SolveAssignments(batch, 3); }, {"2 x 2", "3 rows"}));
}

/// Where (i, j, k) of a slice is in a stack of matrices that lacks an axis.
std::pair<int32, int32> PlaceWithout(int axis, int32 side, int32 row, int32 k) {
  const int32 slice = row / side / side, i = row / side % side, j = row % side;
  return {slice * side + (axis == 0 ? j : i), axis == 2 ? j : k};
}

template <class Real>
void CheckAxes(int32 side, int32 offset, std::mt19937* random) {
  constexpr double kTemperature = 0.25;
  const Matrix<double> wide = DrawCosts(2 * side * side, side + offset, 9, 0.3, random);
  const Matrix<double> addend = DrawCosts(2 * side, side, 5, 0, random);
  const SubMatrix<double> y = wide.ColRange(offset, side);
  const CuMatrix<Real> placed(wide), matrices(addend);
  const CuSubMatrix<Real> tensor = placed.ColRange(offset, side);
  for (int axis = 0; axis < 3; ++axis) {
    for (int repeated = -1; repeated < 3; ++repeated) {
      SCOPED_TRACE(testing::Message() << "side " << side << ", axes " << axis << ' ' << repeated);
      std::vector<Real> least(2 * side * side, kForbidden), sums;
      std::vector<int32> indexes(least.size(), -1), found;
      std::vector<long double> weights(least.size());
      for (int32 row = 0; row < y.NumRows(); ++row) {
        for (int32 k = 0; k < side; ++k) {
          const auto [r, c] = PlaceWithout(repeated, side, row, k);
          const Real z = sums.emplace_back(y(row, k) + (repeated < 0 ? 0 : addend(r, c)));
          const auto [out_row, out_col] = PlaceWithout(axis, side, row, k);
          const int32 out = out_row * side + out_col;
          weights[out] += std::exp(-z / kTemperature);
          if (z < least[out]) indexes[out] = std::array{row / side % side, row % side, k}[axis];
          least[out] = std::min(least[out], z);
        }
      }
      const TensorAddend<Real> added{repeated < 0 ? nullptr : &matrices, TensorAxis{repeated}};
      CuMatrix<Real> minima(2 * side, side);
      TensorMin(tensor, TensorAxis{axis}, &minima, added);
      EXPECT_EQ(ValuesOf(minima), least);
      CuArray<int32> argmins;
      TensorArgMin(tensor, TensorAxis{axis}, &argmins, added);
      argmins.CopyToVec(&found);
      EXPECT_EQ(found, indexes);
      TensorSoftMin(tensor, TensorAxis{axis}, kTemperature, &minima, added);
      const std::vector<Real> soft = ValuesOf(minima);
      for (size_t n = 0; n < soft.size(); ++n) {
        const double exact = -kTemperature * std::log(weights[n]);
        ASSERT_TRUE(soft[n] == exact ||
                    std::abs(soft[n] - exact) < 20 * std::numeric_limits<Real>::epsilon())
            << soft[n] << " is not " << exact;
      }
      if (repeated != axis) continue;
      const CuMatrix<Real> copy(wide);
      CuSubMatrix<Real> changed = copy.ColRange(offset, side);
      TensorAdd(matrices, TensorAxis{axis}, &changed);
      EXPECT_EQ(ValuesOf(changed), sums);
      TensorSubtract(matrices, TensorAxis{axis}, &changed);
      EXPECT_EQ(ValuesOf(copy), ValuesOf(placed));
    }
  }
}

CUMATRIX_DEVICE_SUITE(TensorOps);

TEST_P(TensorOps, EveryAxisAndAddendMatchesPlainLoops) {
  std::mt19937 random(3);
  InBothPrecisions([&]<class Real>(Real) {
    for (const auto& [side, offset] : {std::pair(1, 0), {2, 0}, {7, 0}, {8, 1}, {36, 4}})
      CheckAxes<Real>(side, offset, &random);
  });
}

TEST_P(TensorOps, MisfitsAreNamed) {
  CuMatrix<float> tensor(18, 3), ragged(10, 3), two(6, 3), three(9, 3);
  EXPECT_TRUE(FailsWith([&] { TensorMin(ragged, TensorAxis::kI, &two); }, {"TensorMin", "10 x 3"}));
  EXPECT_TRUE(FailsWith([&] { TensorAdd(three, TensorAxis::kJ, &tensor); }, {"18 x 3", "9 x 3"}));
  EXPECT_TRUE(FailsWith([&] { ReduceCosts(&tensor, &two); }, {"one more"}));
  EXPECT_TRUE(FailsWith([&] { TensorSoftMin(tensor, TensorAxis::kK, -1, &two); }, {"temperature"}));
  EXPECT_TRUE(FailsWith([&] { TensorMin(tensor, TensorAxis::kK, &two, {&two}); }, {"TensorMin"}));
}

TEST_P(TensorOps, ClassicStepsKeepEverySolutionsCost) {
  constexpr int32 kSide = 4, kSlices = 5;
  std::mt19937 random(4);
  const CuMatrix<double> pairs(DrawCosts((kSlices + 1) * kSide, kSide, 0, 0.01, &random));
  const CuMatrix<double> triplets(DrawCosts(kSlices * kSide * kSide, kSide, 0, 0.02, &random));
  CuMatrix<double> slacks(pairs), y(triplets), before(kSlices * kSide, kSide), after(before);
  TransferCosts(slacks, &y);
  UpdateMultipliers(&y);
  TensorMin(y, TensorAxis::kI, &before);
  TensorMin(y, TensorAxis::kK, &after);
  const std::vector<double> firsts = ValuesOf(before), seconds = ValuesOf(after);
  for (const int32 p : {1, 3}) {
    for (int32 n = p * 16; n < (p + 1) * 16; ++n) {
      if (firsts[n] == kForbidden) continue;
      EXPECT_NEAR(0.44 * firsts[n], 0.56 * seconds[n + 16], 1e-14);
    }
  }
  ReduceCosts(&y, &slacks);
  EXPECT_EQ(y.Min(), 0);
  Permutations solution(kSlices + 1, {0, 1, 2, 3});
  for (int trial = 0; trial < 40; ++trial) {
    for (auto& permutation : solution) std::shuffle(permutation.begin(), permutation.end(), random);
    const double cost = PriceSolution(StoredCosts(pairs, triplets), solution);
    const double moved = PriceSolution(StoredCosts(slacks, y), solution);
    EXPECT_TRUE(cost == moved || std::abs(cost - moved) < 1e-12) << cost << ' ' << moved;
  }
}

using TensorOpsGpu = GpuTest;

TEST_F(TensorOpsGpu, SoftMinimaHaveTheBitsOfTheCpu) {
  std::mt19937 random(5);
  InBothPrecisions([&]<class Real>(Real) {
    for (const int32 side : {37, 136}) {
      const Matrix<double> y = DrawCosts(side * side, side, 0, 0.1, &random);
      for (const TensorAxis axis : {TensorAxis::kI, TensorAxis::kJ, TensorAxis::kK}) {
        const auto reduce_on = [&](const char* use_gpu) {
          CuDevice::Instantiate().SelectGpuId(use_gpu);
          CuMatrix<Real> minima(side, side);
          TensorSoftMin(CuMatrix<Real>(y), axis, 0.3, &minima);
          return ValuesOf(minima);
        };
        EXPECT_TRUE(reduce_on("no") == reduce_on("yes")) << side;
      }
    }
  });
}

}  // namespace
}  // namespace kaldi::test
