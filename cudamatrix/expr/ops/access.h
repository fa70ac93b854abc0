#pragma once

#include "cudamatrix/expr/ops/type.h"
#include "kernels/span.h"

namespace kaldi::internal::fusion {

/// An array as a pass sees it. The steps count elements, and are 0 along an axis that is broadcast.
struct Access {
  void* data;
  Type type;
  int64 row_step, col_step;
  /// The row that `data` points to.
  int64 first_row = 0;

  CUMATRIX_HOST_DEVICE int64 OffsetOf(Position p) const {
    return (p.row - first_row) * row_step + p.col * col_step;
  }
};

}  // namespace kaldi::internal::fusion
