// The solvers minimise, and have no more rows than columns. This takes a problem there and back.
#pragma once

#include "cudamatrix/assignment/linear-assignment.h"
#include "cudamatrix/assignment/pair-lists.h"

namespace kaldi::internal::assign {

struct StandardForm {
  /// Throws if an option or a side is out of range.
  StandardForm(const char* call, int32 given_rows, int32 given_cols,
               const AssignmentOptions& options);

  bool HasLimit() const { return limit < kInfinity<double>; }
  /// An answer with no pairs.
  Assignment Unmatched(AssignmentStatus status) const;
  /// Undoes the pairs that cost the limit or more, and gives the total of the rest. `chosen` has
  /// each row's cost.
  void KeepPairsBelowLimit(std::span<const double> chosen, Assignment* answer) const;
  /// Makes it an answer to the given problem.
  void Restore(Assignment* answer) const;
  /// For NaN or minus infinity, at a place of the given matrix.
  [[noreturn]] static void ThrowInvalid(int64 row, int64 col, double cost);

  int32 rows, cols;
  bool transposes, maximises;
  double limit;
};

}  // namespace kaldi::internal::assign
