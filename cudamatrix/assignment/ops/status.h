#pragma once

namespace kaldi {

/// How a linear assignment ended.
enum class AssignmentStatus {
  kOptimal,     ///< The duals prove that the matching is optimal.
  kInfeasible,  ///< Every complete matching has a forbidden pair.
  kInvalid,     ///< A cost is NaN, or minus infinity when minimising.
  kOverflow,    ///< The matching is optimal, but its cost is too large for a double.
  /// Time ran out. The pairs are those found so far, which may be none. There are no duals.
  kTimeLimit
};

}  // namespace kaldi
