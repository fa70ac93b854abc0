#pragma once

#include <functional>
#include <limits>
#include <optional>
#include <string>
#include <vector>

#include "cudamatrix/assignment/ops/status.h"
#include "cudamatrix/cu-dense-matrix.h"
#include "matrix/sparse/entries.h"

namespace kaldi {

/// # Linear assignment
///
/// These match rows to distinct columns, for the least total cost. Of several optimal matchings,
/// they choose the same one on every device.

/// Whether to find the least or the greatest total. A cost of infinity forbids a pair, and when
/// maximising so does minus infinity.
enum class AssignmentGoal { kMinimize, kMaximize };

/// What the `progress` callback receives.
struct AssignmentProgress {
  int32 matrices_solved;  ///< How many matrices of a batch are finished.
  int32 pairs;  ///< The pairs now matched in a large or sparse matrix. It can fall as well as rise.
};

/// The options of SolveAssignment.
struct AssignmentOptions {
  AssignmentGoal goal = AssignmentGoal::kMinimize;  ///< The direction.
  /// Lets rows stay unmatched, as the tool's `--cost-limit` does. Each pair that the matching lacks
  /// counts as this much, so every matched pair is better than the limit.
  std::optional<double> cost_limit = {};
  /// The most seconds for the whole call. It is checked ten times a second.
  double time_limit = std::numeric_limits<double>::infinity();
  /// It is called up to ten times a second. What it throws ends the call.
  std::function<void(const AssignmentProgress&)> progress = {};
};

/// A matching. If there is none, the columns are all -1 and the numbers are all 0.
struct Assignment {
  AssignmentStatus status = AssignmentStatus::kOptimal;  ///< How the solver ended.
  double cost = 0;                                       ///< The total cost of the matched pairs.
  /// Each row's column, or -1 if the row is unmatched.
  std::vector<int32> columns;
  /// The dual variables, which prove that the matching is optimal. They sum to the cost, plus the
  /// limit for each pair that is lacking. `row_duals[r] + col_duals[c]` is at most `costs(r, c)`,
  /// or at least that when maximising.
  std::vector<double> row_duals, col_duals;
  /// Why the problem is infeasible: these rows can take only these columns, which are one too few.
  /// With more rows than columns, it is the other way round.
  std::vector<int32> bottleneck_rows = {}, bottleneck_cols = {};

  /// Says that in words, such as "rows 2 and 5 have only column 3 between them", counting from
  /// `first`.
  std::string BottleneckText(int32 first) const;
};

/// Solves one dense matrix of any shape. Where a batch would report `kInvalid`, such as for NaN, it
/// throws and names the element.
template <class Real>
Assignment SolveAssignment(const CuMatrixBase<Real>& costs, const AssignmentOptions& options = {});
template <class Real>
Assignment SolveAssignment(const MatrixBase<Real>& costs, const AssignmentOptions& options = {});

/// Solves one sparse matrix, on the host. A missing entry forbids its pair, and a stored zero is a
/// cost of 0. The constructors of SparseMatrix drop zeros, so use
/// [SparseEntries](docs/api/sparse.md) for such costs. [ReadArrayOrEntries](docs/api/files.md)
/// reads those from a sparse file.
Assignment SolveAssignment(const SparseEntries& costs, const AssignmentOptions& options = {});
template <class Real>
Assignment SolveAssignment(const SparseMatrix<Real>& costs, const AssignmentOptions& options = {});
template <class Real>
Assignment SolveAssignment(const CuSparseMatrix<Real>& costs,
                           const AssignmentOptions& options = {});

/// The same for any of those, with only a goal in place of the options.
template <class Costs>
Assignment SolveAssignment(const Costs& costs, AssignmentGoal goal) {
  return SolveAssignment(costs, AssignmentOptions{goal});
}

/// Solves a batch. `costs` holds matrices of `rows_each` rows, one below the other. They share the
/// time limit.
template <class Real>
std::vector<Assignment> SolveAssignments(const CuMatrixBase<Real>& costs, int32 rows_each,
                                         const AssignmentOptions& options = {});
template <class Real>
std::vector<Assignment> SolveAssignments(const CuMatrixBase<Real>& costs, int32 rows_each,
                                         AssignmentGoal goal) {
  return SolveAssignments(costs, rows_each, AssignmentOptions{goal});
}

}  // namespace kaldi
