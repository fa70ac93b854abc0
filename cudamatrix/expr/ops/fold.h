#pragma once

#include "cudamatrix/expr/ops/access.h"
#include "cudamatrix/expr/ops/geometry.h"
#include "cudamatrix/expr/ops/totals.h"

namespace kaldi::internal::fusion {

/// Folds many lists, each of at most kMostLength values, and divides each result. The lists are in
/// groups, and those of a group share the `group_length` values that it spans.
struct Fold {
  static constexpr int kEach = 16, kMostThreads = 64, kMostLength = kEach * kMostThreads;

  Reducer reducer;
  const double* values;
  int64 groups, group_length;
  Divisor lists_in_group;
  int64 list_step, value_step, length;
  /// The result of list i goes to its column i.
  Access results;
  double divisor = 1;
};

}  // namespace kaldi::internal::fusion
