// Draws by the patterns that CuRand's fills use, on either device.
#pragma once

#include <span>

#include "cudamatrix/expr/arrays.h"
#include "matrix/patterns.h"

namespace kaldi::internal::fusion {

/// The source of a fill's elements from `first` on. Tausworthe's states must not wrap around within
/// what is drawn from it, and each state's elements must be drawn once and in order.
RandomSource SourceFrom(RandomSource source, Law law, int64 first);

/// Any law that does not work on whole rows.
template <class Backend, class Real>
void DrawElements(Backend backend, Law law, const RandomSource& source, Extent extent,
                  std::span<const InOrScalar<Real>> parameters, const Out<Real>& results);

/// All of a pass whose last step is a draw that has a pass to itself.
template <class Backend>
void DrawApart(Backend backend, const Pass& pass, const Graph& graph, const Arrays& arrays,
               const RandomSource& source);

}  // namespace kaldi::internal::fusion
