#pragma once

#include "cudamatrix/expr/evaluate.h"

namespace kaldi::internal::fusion {

/// What to round to the nearest value of `type`, so that `value` is rounded as asked and a bounded
/// draw stays within its bounds. `shape` is the target's.
expr::Expr ReadyToNarrow(const expr::Expr& value, const expr::Shape& shape, expr::Type type,
                         expr::Rounding rounding);

}  // namespace kaldi::internal::fusion
