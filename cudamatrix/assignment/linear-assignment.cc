#include "cudamatrix/assignment/linear-assignment.h"

#include <algorithm>
#include <span>

#include "cudamatrix/assignment/exact-matching.h"
#include "cudamatrix/assignment/ops/runner.h"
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

/// Makes an answer exact if sums of its largest terms may have hidden a small cost that matters. A
/// better matching gives up a small cost that was chosen, or else a 0 for a negative one.
template <class Real>
void MendRounding(const char* call, const Device& device, const MatchEach<Real>& problems,
                  std::vector<Assignment>* answers) {
  constexpr double kSafeRatio = 0x1p30;
  const auto count = static_cast<int32>(answers->size());
  const int32 rows = problems.rows, cols = problems.cols;
  const auto size_rows = [&](bool of_negatives) {
    const OwnedStack<double> sizes(device, count, 1, rows);
    Runner{&device}.Cells(
        count, 1, rows,
        SizeRows<Real>{problems.costs, problems.answers.columns, sizes, cols, of_negatives});
    return sizes.Download();
  };
  const std::vector<double> chosen = size_rows(false);
  std::vector<double> negatives;
  for (int32 n = 0; n < count; ++n) {
    Assignment& answer = (*answers)[n];
    if (answer.status != AssignmentStatus::kOptimal) continue;
    const auto own = [&](const std::vector<double>& all) {
      return std::span(all).subspan(int64{n} * rows, rows);
    };
    double least = kInfinity<double>;
    for (const double size : own(chosen)) least = size > 0 ? std::min(least, size) : least;
    const double largest = LargestTerm(answer, std::ranges::max(own(chosen)));
    if (largest > 0 && std::ranges::min(own(chosen)) == 0) {
      if (negatives.empty()) negatives = size_rows(true);
      least = std::min(least, std::ranges::min(own(negatives)));
    }
    if (!(largest / kSafeRatio > least)) continue;
    const Span<Real> costs{problems.costs.Row(n), rows, cols,
                           static_cast<int32>(problems.costs.stride), &device};
    const Storage<Real> copy =
        device.IsGpu() ? CopyOnDevice(call, CpuDevice(), costs) : Storage<Real>();
    MakeExact(device.IsGpu() ? copy.span : costs, largest, &answer);
  }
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
  }
  MendRounding(call, device, problems, &answers);
  for (Assignment& answer : answers) Restore(transposes, maximises, &answer);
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
