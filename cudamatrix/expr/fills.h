// Draws by the patterns that CuRand's fills use, on either device.
#pragma once

#include "cudamatrix/element-draws.h"
#include "cudamatrix/expr/arrays.h"
#include "matrix/patterns.h"

namespace kaldi::internal::fusion {

/// The source of a fill's elements from `first` on. Tausworthe's states must not wrap around within
/// what is drawn from it, and each state's elements must be drawn once and in order.
RandomSource SourceFrom(RandomSource source, DistributionId distribution, int64 first);

/// All of a pass whose last step is a draw that has a pass to itself.
template <class Backend>
void DrawApart(Backend backend, const Pass& pass, const Graph& graph, const Arrays& arrays,
               const RandomSource& source);

}  // namespace kaldi::internal::fusion
