// A linear assignment that is cut into short launches gives what an unbroken one does.
#include <random>

#include "cudamatrix/assignment/assignment-lib.h"
#include "cudamatrix/assignment/cpu-loops.h"
#include "cudamatrix/assignment/ops/hiding-terms.h"
#include "cudamatrix/assignment/workspace.h"
#include "tests/support/support.h"

namespace kaldi::test {
namespace {

namespace assign = internal::assign;

auto SolveInStints(const Matrix<double>& costs, int32 steps) {
  const int32 rows = costs.NumRows(), cols = costs.NumCols();
  const assign::OwnedMatchings found(internal::CpuDevice(), 1, rows, cols);
  const assign::MatchEach<double> match{assign::Stack<double>::Of(SpanOf(costs), rows), rows, cols,
                                        false, found.View()};
  const assign::FindHidingTerms<double> find{match};
  assign::CpuLoops::ThreadGroups(match.Shape(1), match, steps);
  assign::CpuLoops::ThreadGroups(find.Shape(1), find, steps);
  const assign::Outcome outcome = found.outcomes.Download()[0];
  return std::tuple(outcome.status, outcome.hiding_term, outcome.cost, found.columns.Download(),
                    found.u.Download(), found.v.Download());
}

TEST(AssignmentStints, AnyLengthGivesTheSameAnswer) {
  const std::vector<std::vector<double>> kinds_of_cost{{0, 1, 2, 3, 4, 5, 6},
                                                       {0, 0, 1, -1e-12, 1e9},
                                                       {1e300, -1e300, 3e299, 1},
                                                       {1, 2, INFINITY, INFINITY, INFINITY},
                                                       {1, 2, 3, 4, 5, 6, 7, 8, 9, NAN}};
  std::mt19937 random(1);
  std::set<AssignmentStatus> seen;
  int hidden = 0;
  for (size_t trial = 0; trial < 500; ++trial) {
    const std::vector<double>& choices = kinds_of_cost[trial % kinds_of_cost.size()];
    const auto rows = static_cast<int32>(1 + random() % 12);
    Matrix<double> costs(rows, rows + static_cast<int32>(random() % 3));
    std::generate_n(costs.Data(), rows * costs.NumCols(),
                    [&] { return choices[random() % choices.size()]; });
    const auto whole = SolveInStints(costs, INT32_MAX);
    seen.insert(std::get<0>(whole));
    hidden += std::get<1>(whole) > 0 ? 1 : 0;
    for (const int32 steps : {1, 2, 3, 7, rows})
      ASSERT_EQ(SolveInStints(costs, steps), whole) << steps << " steps on " << costs;
  }
  EXPECT_EQ(seen.size(), 3);
  EXPECT_GT(hidden, 0);
}

/// With costs of i * j each search passes through every earlier row, and the best matching is the
/// reversal.
void ExpectReversal(int32 count, int32 rows, int32 cols) {
  Matrix<float> costs(count * rows, cols);
  for (int32 r = 0; r < count * rows; ++r) {
    for (int32 c = 0; c < cols; ++c) costs(r, c) = static_cast<float>((r % rows + 1) * (c + 1));
  }
  for (const Assignment& answer : SolveAssignments(CuMatrix<float>(costs), rows)) {
    ASSERT_EQ(answer.status, AssignmentStatus::kOptimal);
    for (int32 r = 0; r < rows; ++r) ASSERT_EQ(answer.columns[r], rows - 1 - r);
  }
}

using AssignmentStintsOnGpu = GpuTest;

TEST_F(AssignmentStintsOnGpu, LongSearchesAndLargeBatchesAreSolvedInFull) {
  ExpectReversal(1, 700, 700);
  ExpectReversal(3, 300, 12000);  // Its scratch is too large for shared memory.
  ExpectReversal(200000, 3, 3);
  ExpectReversal(70000, 1, 2);
}

}  // namespace
}  // namespace kaldi::test
