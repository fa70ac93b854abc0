// Chooses among a scene's candidate links, and proves how near the best choice that is.
#pragma once

#include "cudamatrix/assignment/links/link-model.h"
#include "cudamatrix/assignment/multiframe.h"

namespace kaldi::internal::assign {

struct Linking {
  Successors next;
  /// Of the cost less that of calling every detection a false alarm.
  MultiframeBounds bounds;
  MultiframeStop stopped_by = MultiframeStop::kStall;
};

/// With no `wants_bound`, it gives only a solution.
Linking SolveLinks(const LinkModel& model, const MultiframeOptions& options, bool wants_bound);

}  // namespace kaldi::internal::assign
