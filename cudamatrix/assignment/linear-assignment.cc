#include "cudamatrix/assignment/linear-assignment.h"

#include <algorithm>

#include "cudamatrix/assignment/exact-matching.h"
#include "cudamatrix/assignment/ops/hiding-terms.h"
#include "cudamatrix/assignment/runner.h"
#include "cudamatrix/assignment/steps.h"
#include "matrix/staging.h"

namespace kaldi {
namespace internal::assign {

template <class Real>
void Match(const Device& device, int32 count, const MatchEach<Real>& problems) {
  Runner{&device}.Teams(problems.Shape(count), problems);
}

namespace {

constexpr int32 kLongestSide = 1 << 29;

/// Undoes Standardise.
void Restore(bool transposes, bool maximises, Assignment* answer) {
  if (transposes) {
    std::vector<int32> columns(answer->col_duals.size(), -1);
    for (int32 col = 0; col < std::ssize(answer->columns); ++col) {
      if (answer->columns[col] >= 0) columns[answer->columns[col]] = col;
    }
    answer->columns = std::move(columns);
    answer->row_duals.swap(answer->col_duals);
  }
  if (!maximises) return;
  answer->cost = 0 - answer->cost;
  for (double& dual : answer->row_duals) dual = 0 - dual;
  for (double& dual : answer->col_duals) dual = 0 - dual;
}

template <class Real>
void MendRounding(const char* call, const Span<Real>& costs, double hiding_term,
                  Assignment* answer) {
  if (!costs.device->IsGpu()) return MakeExact(costs, hiding_term, answer);
  MakeExact(CopyOnDevice(call, CpuDevice(), costs).span, hiding_term, answer);
}

template <class Real>
std::vector<Assignment> MatchBatch(const char* call, const Span<Real>& costs, int32 rows_each,
                                   AssignmentGoal goal) {
  const Device& device = *costs.device;
  const int32 count = costs.rows / rows_each;
  const bool transposes = rows_each > costs.cols, maximises = goal == AssignmentGoal::kMaximize;
  const int32 rows = std::min(rows_each, costs.cols), cols = std::max(rows_each, costs.cols);
  if (cols > kLongestSide) CUMATRIX_THROW << call << ": a side may be 2^29 at most, not " << cols;

  const auto given = Stack<Real>::Of(costs, rows_each);
  const OwnedStack<Real> standard(device, transposes || maximises ? count : 0, rows, cols);
  if (standard.data != nullptr)
    Runner{&device}.Cells(count, rows, cols,
                          Standardise<Real>{given, standard, transposes, maximises});
  const OwnedMatchings found(device, count, rows, cols);
  const MatchEach<Real> problems{standard.data != nullptr ? standard : given, rows, cols, false,
                                 found.View()};
  Match(device, count, problems);
  const FindHidingTerms<Real> find_hiding_terms{problems};
  Runner{&device}.Teams(find_hiding_terms.Shape(count), find_hiding_terms);

  const std::vector<Outcome> outcomes = found.outcomes.Download();
  const std::vector<int32> columns = found.columns.Download();
  const std::vector<double> u = found.u.Download(), v = found.v.Download();
  std::vector<Assignment> answers(count);
  for (int64 n = 0; n < count; ++n) {
    const auto part = [n](const auto& all, int64 each) {
      return std::vector(all.begin() + n * each, all.begin() + (n + 1) * each);
    };
    answers[n] = {outcomes[n].status, outcomes[n].cost, part(columns, rows), part(u, rows),
                  part(v, cols)};
    if (outcomes[n].hiding_term > 0) {
      const auto stride = static_cast<int32>(problems.costs.stride);
      MendRounding<Real>(call, {problems.costs.Row(n), rows, cols, stride, &device},
                         outcomes[n].hiding_term, &answers[n]);
    }
    Restore(transposes, maximises, &answers[n]);
  }
  return answers;
}

template <class Real>
Assignment MatchOne(const Span<Real>& costs, AssignmentGoal goal) {
  constexpr const char* kCall = "SolveAssignment";
  if (costs.Empty()) return {};
  Assignment answer = std::move(MatchBatch(kCall, costs, costs.rows, goal)[0]);
  if (answer.status != AssignmentStatus::kInvalid) return answer;
  const Storage<Real> copy = CopyOnDevice(kCall, CpuDevice(), costs);
  const Real* const first = copy.span.data;
  const Real* const bad = std::find_if(first, first + costs.Size(), [goal](Real x) {
    return std::isnan(x) || (x == -kInfinity<Real> && goal == AssignmentGoal::kMinimize);
  });
  CUMATRIX_THROW << "the cost in row " << (bad - first) / costs.cols + 1 << ", column "
                 << (bad - first) % costs.cols + 1 << " is " << (std::isnan(*bad) ? "NaN" : "-inf")
                 << "; a cost is a number, or inf for a forbidden pair";
}

}  // namespace

template void Match(const Device&, int32, const MatchEach<float>&);
template void Match(const Device&, int32, const MatchEach<double>&);

}  // namespace internal::assign

template <class Real>
Assignment SolveAssignment(const CuMatrixBase<Real>& costs, AssignmentGoal goal) {
  return internal::assign::MatchOne(SpanOf(costs), goal);
}

template <class Real>
Assignment SolveAssignment(const MatrixBase<Real>& costs, AssignmentGoal goal) {
  return internal::assign::MatchOne(SpanOf(costs), goal);
}

template <class Real>
std::vector<Assignment> SolveAssignments(const CuMatrixBase<Real>& costs, int32 rows_each,
                                         AssignmentGoal goal) {
  if (rows_each < 1 || costs.NumRows() % rows_each != 0) {
    CUMATRIX_THROW << "SolveAssignments: " << internal::Layout(SpanOf(costs))
                   << " is not made of matrices of " << rows_each << " rows";
  }
  if (costs.NumRows() == 0) return {};
  return internal::assign::MatchBatch("SolveAssignments", SpanOf(costs), rows_each, goal);
}

#define CUMATRIX_COMPILE_LINEAR(Real)                                                 \
  template Assignment SolveAssignment(const CuMatrixBase<Real>&, AssignmentGoal);     \
  template Assignment SolveAssignment(const MatrixBase<Real>&, AssignmentGoal);       \
  template std::vector<Assignment> SolveAssignments(const CuMatrixBase<Real>&, int32, \
                                                    AssignmentGoal);
CUMATRIX_COMPILE_LINEAR(float)
CUMATRIX_COMPILE_LINEAR(double)

}  // namespace kaldi
