// Linear assignment that is large or sparse, or has a limit.
#include <numeric>
#include <random>
#include <set>

#include "base/interruption.h"
#include "cudamatrix/assignment/assignment-lib.h"
#include "cudamatrix/assignment/large-matching.h"
#include "tests/support/support.h"

namespace kaldi::test {
namespace {

enum class CostKind { kUniform, kDistances, kProducts, kFewLevels, kGated, kHugeOffset, kSums };
constexpr CostKind kCostKinds[] = {
    CostKind::kUniform, CostKind::kDistances,  CostKind::kProducts, CostKind::kFewLevels,
    CostKind::kGated,   CostKind::kHugeOffset, CostKind::kSums};

/// They are whole numbers, so that sums are exact. The diagonal is never forbidden.
Matrix<double> WholeCosts(CostKind kind, int32 rows, int32 cols, uint32 percent_forbidden = 0) {
  std::mt19937 random(rows + cols);
  std::vector<std::array<double, 2>> points(rows + cols);
  for (auto& [x, y] : points) std::tie(x, y) = std::pair{random() % 1000, random() % 1000};
  Matrix<double> costs(rows, cols);
  for (int32 r = 0; r < rows; ++r) {
    for (int32 c = 0; c < cols; ++c) {
      const auto &a = points[r], &b = points[rows + c];
      const double draw = static_cast<int>(random() % 10000),
                   far = std::floor(std::hypot(a[0] - b[0], a[1] - b[1]));
      const double of_kind[] = {
          draw - 5000,          far,           a[0] * b[0], std::fmod(draw, 5),
          far < 70 ? far : 1e5, 0x1p44 + draw, a[0] + b[0]};
      const bool is_forbidden = random() % 100 < percent_forbidden && r != c;
      costs(r, c) = is_forbidden ? INFINITY : of_kind[static_cast<int>(kind)];
    }
  }
  return costs;
}

SparseEntries FiniteEntries(const Matrix<double>& costs) {
  SparseEntries list{costs.NumRows(), costs.NumCols(), {}};
  for (int32 c = list.cols - 1; c >= 0; --c) {
    for (int32 r = 0; r < list.rows; ++r) {
      if (std::isfinite(costs(r, c))) list.entries.push_back({r, c, costs(r, c)});
    }
  }
  return list;
}

/// The duals are feasible, and tight for every pair and for all that is left over.
void ExpectDualsProve(const Matrix<double>& costs, const AssignmentOptions& options,
                      const Assignment& answer) {
  ASSERT_EQ(answer.status, AssignmentStatus::kOptimal);
  const int32 rows = costs.NumRows(), cols = costs.NumCols();
  const double sign = options.goal == AssignmentGoal::kMinimize ? 1 : -1;
  std::vector<bool> is_taken(cols);
  double total = 0, worst = 0;
  const auto check = [&](double slack, bool is_tight) {
    worst = std::max(worst, is_tight ? std::abs(slack) : -sign * slack);
  };
  const auto check_lone = [&](double dual, bool is_matched, bool is_shorter_side) {
    if (options.cost_limit || (!is_shorter_side && rows != cols)) {
      check((is_shorter_side ? *options.cost_limit : 0) - dual, !is_matched);
    } else {
      EXPECT_TRUE(is_matched);
    }
  };
  for (int32 r = 0; r < rows; ++r) {
    const int32 chosen = answer.columns.at(r);
    for (int32 c = 0; c < cols; ++c) {
      if (std::isfinite(costs(r, c)) || c == chosen)
        check(costs(r, c) - answer.row_duals.at(r) - answer.col_duals.at(c), c == chosen);
    }
    check_lone(answer.row_duals[r], chosen >= 0, rows <= cols);
    if (chosen < 0) continue;
    ASSERT_FALSE(is_taken[chosen]);
    is_taken[chosen] = true;
    total += costs(r, chosen);
  }
  for (int32 c = 0; c < cols; ++c) check_lone(answer.col_duals[c], is_taken[c], rows > cols);
  EXPECT_EQ(total, answer.cost);
  EXPECT_LT(worst, 1e-6);
}

CUMATRIX_DEVICE_SUITE(LargeAssignment);

TEST_P(LargeAssignment, DenseAndSparseAreProvedOptimalAndHaveTheBitsOfTheHost) {
  int trial = 0;
  for (const auto& [rows, cols] :
       {std::pair(6, 6), {5, 8}, {8, 5}, {264, 264}, {270, 311}, {330, 257}}) {
    for (const CostKind kind : kCostKinds) {
      for (const bool has_limit : {false, true}) {
        SCOPED_TRACE(++trial);
        const Matrix<double> costs = WholeCosts(kind, rows, cols, std::array{0, 30, 96}[trial % 3]);
        AssignmentOptions options{trial % 5 < 2 ? AssignmentGoal::kMaximize
                                                : AssignmentGoal::kMinimize};
        if (has_limit) options.cost_limit = costs(trial % 4, trial % 4);
        const Assignment on_host = SolveAssignment(costs, options);
        ExpectDualsProve(costs, options, on_host);
        ExpectDualsProve(costs, options, SolveAssignment(FiniteEntries(costs), options));

        CuMatrix<double> wider(rows, cols + 3);
        wider.ColRange(1, cols).CopyFromMat(costs);
        const Assignment placed = kind != CostKind::kHugeOffset && trial % 4 < 2
                                      ? SolveAssignment(CuMatrix<float>(costs), options)
                                      : SolveAssignment(wider.ColRange(1, cols), options);
        EXPECT_EQ(placed.columns, on_host.columns);
        EXPECT_EQ(placed.row_duals, on_host.row_duals);
        EXPECT_EQ(placed.col_duals, on_host.col_duals);
      }
    }
  }
}

// If the core gave up, the answers above would still be right, but slow.
TEST_P(LargeAssignment, TheCoreSuffices) {
  using namespace internal::assign;
  for (const CostKind kind : {CostKind::kUniform, CostKind::kDistances, CostKind::kProducts,
                              CostKind::kFewLevels, CostKind::kGated}) {
    for (const int32 cols : {400, 450}) {
      const CuMatrix<float> costs(WholeCosts(kind, 400, cols));
      const auto span = SpanOf(costs);
      DenseShortlister<float> shortlister(*span.device, Stack<float>::Of(span, 400), cols);
      Pairing pairing(400, cols);
      EXPECT_TRUE(MatchOnCore(&shortlister, 12, &pairing)) << static_cast<int>(kind) << ' ' << cols;
    }
  }
}

TEST_P(LargeAssignment, ABatchTakesALimitAndKeepsItsFaultsApart) {
  for (const int32 side : {7, 450}) {
    Matrix<double> costs = WholeCosts(CostKind::kUniform, 3 * side, side);
    costs(side + 2, side - 1) = NAN;
    const AssignmentOptions options{.cost_limit = -5000 + 10000.0 / side};
    const std::vector<Assignment> answers = SolveAssignments(CuMatrix<float>(costs), side, options);
    EXPECT_EQ(answers.at(1).status, AssignmentStatus::kInvalid);
    for (const int32 n : {0, 2})
      ExpectDualsProve(Matrix<double>(costs.RowRange(n * side, side)), options, answers.at(n));
  }
}

TEST_P(LargeAssignment, AHugeRowOrLimitHidesNoSmallCosts) {
  for (const int32 side : {20, 260}) {
    Matrix<double> costs = WholeCosts(CostKind::kUniform, side, side);
    costs.Row(7).SetZero();
    const double best = SolveAssignment(costs).cost;
    const auto total_of_rest = [&](const Assignment& answer) {
      double total = 0;
      for (int32 r = 0; r < side; ++r) total += r == 7 ? 0 : costs(r, answer.columns.at(r));
      return total;
    };
    for (const double huge : {1e30, -1.7e308, double{INFINITY}}) {
      costs.Row(7).Set(huge);
      AssignmentOptions options;
      if (std::isinf(huge)) options.cost_limit = 1e40;
      EXPECT_EQ(total_of_rest(SolveAssignment(CuMatrix<double>(costs), options)), best) << huge;
      EXPECT_EQ(total_of_rest(SolveAssignment(FiniteEntries(costs), options)), best) << huge;
    }
  }
}

TEST_P(LargeAssignment, AnInfeasibleProblemNamesItsBottleneck) {
  using Indexes = std::vector<int32>;
  for (const int32 side : {12, 300}) {
    Matrix<double> costs = WholeCosts(CostKind::kDistances, side, side + 1, 20);
    for (const int32 row : {2, 5, 9}) {
      costs.Row(row).Set(INFINITY);
      costs(row, 4) = costs(row, 7) = row;
    }
    for (const Assignment& answer :
         {SolveAssignment(CuMatrix<float>(costs)), SolveAssignment(FiniteEntries(costs))}) {
      EXPECT_EQ(answer.status, AssignmentStatus::kInfeasible);
      EXPECT_EQ(answer.columns, Indexes(side, -1));
      EXPECT_EQ(answer.BottleneckText(0), "rows 2, 5 and 9 have only columns 4 and 7 between them");
    }
    const Assignment tall = SolveAssignment(CuMatrix<double>(costs, kTrans));
    EXPECT_EQ(tall.bottleneck_cols, (Indexes{2, 5, 9}));
    EXPECT_EQ(tall.bottleneck_rows, (Indexes{4, 7}));
  }
}

TEST_P(LargeAssignment, KaldisSparseMatricesKeepAStoredZero) {
  SparseMatrix<float> costs(3, {{{0, 1}, {2, 9}}, {{0, 2}, {1, 7}}});
  costs.Data()[0].Data()[1].second = 0;
  EXPECT_EQ(SolveAssignment(costs).columns, (std::vector{2, 0}));
  EXPECT_EQ(SolveAssignment(CuSparseMatrix<float>(costs)).columns, (std::vector{2, 0}));
  EXPECT_EQ(SolveAssignment(costs, AssignmentGoal::kMaximize).cost, 8);
  EXPECT_TRUE(FailsWith(
      [] {
        SolveAssignment(SparseEntries{2, 2, {{0, 2, 1}}});
      },
      {"(0, 2)", "2 x 2"}));
}

TEST(AssignmentTime, ALimitStopsItAndProgressIsShown) {
  Matrix<double> slow = WholeCosts(CostKind::kProducts, 1500, 1500);
  slow.Scale(1e290);  // Costs so near overflow get no warm start.
  int reports = 0;
  AssignmentOptions options{.time_limit = 0, .progress = [&](const auto& /*now*/) { ++reports; }};
  EXPECT_EQ(SolveAssignment(slow, options).status, AssignmentStatus::kTimeLimit);
  EXPECT_EQ(reports, 1);
  options = {.progress = [](const auto& /*now*/) { throw std::range_error("enough"); }};
  EXPECT_THROW(SolveAssignment(slow, options), std::range_error);
  const internal::InterruptionScope outer([] { return true; });
  EXPECT_THROW(SolveAssignment(slow, {.time_limit = 1000}), internal::Interrupted);
}

}  // namespace
}  // namespace kaldi::test
