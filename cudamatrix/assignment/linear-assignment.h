// The linear assignment problem: match rows to distinct columns for the least total cost.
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

/// Infinity forbids a pair. When maximising, minus infinity does too.
enum class AssignmentGoal { kMinimize, kMaximize };

struct AssignmentProgress {
  int32 matrices_solved;
  int32 pairs;  ///< Matched for now in a large or sparse matrix. It falls as well as rises.
};

struct AssignmentOptions {
  AssignmentGoal goal = AssignmentGoal::kMinimize;
  /// With a limit, the matching may have fewer pairs, and each that it lacks counts as this much.
  /// So every matched pair is better than the limit.
  std::optional<double> cost_limit = {};
  double time_limit = std::numeric_limits<double>::infinity();   ///< In seconds.
  std::function<void(const AssignmentProgress&)> progress = {};  ///< Ten times a second at most.
};

/// Without a matching, the columns are all -1 and the numbers all 0.
struct Assignment {
  AssignmentStatus status = AssignmentStatus::kOptimal;
  double cost = 0;  ///< Of the matched pairs.
  /// Each row's column, or -1 if it is left over.
  std::vector<int32> columns;
  /// They sum to the cost, with the limit for each pair that is lacking, and
  /// row_duals[r] + col_duals[c] <= costs(r, c), or >= when maximising.
  std::vector<double> row_duals, col_duals;
  /// Why it is infeasible: these rows can take only these columns, which are one too few. With more
  /// rows than columns it is the other way round.
  std::vector<int32> bottleneck_rows = {}, bottleneck_cols = {};

  /// Such as "rows 2 and 5 have only column 3 between them", counting from `first`.
  std::string BottleneckText(int32 first) const;
};

// Of several optimal matchings, these choose the same one on every device.

/// Throws, and names the element, where a batch would have the status kInvalid.
template <class Real>
Assignment SolveAssignment(const CuMatrixBase<Real>& costs, const AssignmentOptions& options = {});
template <class Real>
Assignment SolveAssignment(const MatrixBase<Real>& costs, const AssignmentOptions& options = {});

// A missing entry forbids a pair, and a stored zero is a cost of 0. They are solved on the host.
Assignment SolveAssignment(const SparseEntries& costs, const AssignmentOptions& options = {});
template <class Real>
Assignment SolveAssignment(const SparseMatrix<Real>& costs, const AssignmentOptions& options = {});
template <class Real>
Assignment SolveAssignment(const CuSparseMatrix<Real>& costs,
                           const AssignmentOptions& options = {});

template <class Costs>
Assignment SolveAssignment(const Costs& costs, AssignmentGoal goal) {
  return SolveAssignment(costs, AssignmentOptions{goal});
}

/// `costs` holds matrices of `rows_each` rows, one below the other. They share the time limit.
template <class Real>
std::vector<Assignment> SolveAssignments(const CuMatrixBase<Real>& costs, int32 rows_each,
                                         const AssignmentOptions& options = {});
template <class Real>
std::vector<Assignment> SolveAssignments(const CuMatrixBase<Real>& costs, int32 rows_each,
                                         AssignmentGoal goal) {
  return SolveAssignments(costs, rows_each, AssignmentOptions{goal});
}

}  // namespace kaldi
