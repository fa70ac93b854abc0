#pragma once

#include "cudamatrix/expr/ops/fold.h"

namespace kaldi::internal::fusion {

void Launch(const Fold& fold);

}  // namespace kaldi::internal::fusion
