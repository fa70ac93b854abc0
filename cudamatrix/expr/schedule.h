// Decides which values go through memory, and shares them and the results out among passes.
#pragma once

#include "cudamatrix/expr/lowering.h"

namespace kaldi::internal::fusion {

/// A value that a pass leaves in memory.
struct Duty {
  int32 value;
  /// The result whose target it goes to, or -1 for the value's own temporary.
  int32 result;
};

struct ScheduledPass {
  Extent extent;
  Over over = Over::kNothing;
  bool follows_states = false, draws_apart = false;
  std::vector<Duty> duties;
  /// Whether all earlier passes must have ended first.
  bool is_delayed = false;
};

struct Schedule {
  std::vector<ScheduledPass> passes;
  /// For each value, whether it has a temporary.
  std::vector<bool> is_stored;
};

/// With `delays_results`, every target is written from a temporary, after all else.
Schedule ScheduleOf(const Structure& structure, const Lowered& lowered, bool delays_results);

}  // namespace kaldi::internal::fusion
