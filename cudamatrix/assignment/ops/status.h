#pragma once

namespace kaldi {

/// How a linear assignment ended.
enum class AssignmentStatus {
  kOptimal,
  kInfeasible,  ///< Every complete matching has a forbidden pair.
  kInvalid,     ///< A cost is NaN, or minus infinity when minimising.
  kOverflow,    ///< The matching is optimal, but its cost is too large for a double.
  kTimeLimit    ///< Time ran out. The pairs are those found so far, and there are no duals.
};

}  // namespace kaldi
