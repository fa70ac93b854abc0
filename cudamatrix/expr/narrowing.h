#pragma once

#include "cudamatrix/expr/evaluate.h"

namespace kaldi::internal::fusion {

/// x, moved so that its nearest value of `type`, which is a type of reals, lies within the bounds.
/// It is NaN where no value does.
expr::Expr KeptWithin(const expr::Expr& x, const expr::Expr& low, const expr::Expr& high,
                      bool are_open, expr::Type type);

/// What to round to the nearest value of `type`, so that `value` is rounded as asked and a bounded
/// draw stays within its bounds. `shape` is the target's.
expr::Expr ReadyToNarrow(const expr::Expr& value, const expr::Shape& shape, expr::Type type,
                         expr::Rounding rounding);

}  // namespace kaldi::internal::fusion
