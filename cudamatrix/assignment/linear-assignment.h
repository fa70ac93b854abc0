// The linear assignment problem: match rows to distinct columns for the least total cost.
#pragma once

#include <vector>

#include "cudamatrix/assignment/ops/status.h"
#include "cudamatrix/cu-dense-matrix.h"

namespace kaldi {

/// Infinity forbids a pair. When maximising, minus infinity does too.
enum class AssignmentGoal { kMinimize, kMaximize };

/// Without a matching, the columns are all -1 and the numbers all 0.
struct Assignment {
  AssignmentStatus status = AssignmentStatus::kOptimal;
  double cost = 0;
  /// Each row's column. With more rows than columns, those left over have -1.
  std::vector<int32> columns;
  /// They sum to the cost, and row_duals[r] + col_duals[c] <= costs(r, c), or >= when maximising.
  std::vector<double> row_duals, col_duals;
};

// Of several optimal matchings, these choose the same one on every device.

/// Throws, and names the element, where a batch would have the status kInvalid.
template <class Real>
Assignment SolveAssignment(const CuMatrixBase<Real>& costs,
                           AssignmentGoal goal = AssignmentGoal::kMinimize);
template <class Real>
Assignment SolveAssignment(const MatrixBase<Real>& costs,
                           AssignmentGoal goal = AssignmentGoal::kMinimize);

/// `costs` holds matrices of `rows_each` rows, one below the other.
template <class Real>
std::vector<Assignment> SolveAssignments(const CuMatrixBase<Real>& costs, int32 rows_each,
                                         AssignmentGoal goal = AssignmentGoal::kMinimize);

}  // namespace kaldi
