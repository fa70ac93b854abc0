// The pattern that each distribution takes, for CuRand and for expressions.
#pragma once

#include <span>

#include "kernels/random/distribution-list.h"
#include "matrix/patterns.h"

namespace kaldi::internal {

/// Any distribution that does not work on rows. kUniform and kNormal are the standard ones.
template <class Backend, class Real>
void DrawElements(Backend backend, DistributionId distribution, const RandomSource& source,
                  Extent extent, std::span<const InOrScalar<Real>> parameters,
                  const Out<Real>& results);

/// A distribution for Sample whose values are whole numbers. The parameters must be valid.
template <class Backend>
void DrawCounts(Backend backend, DistributionId distribution, const RandomSource& source,
                Extent extent, std::span<const InOrScalar<double>> parameters,
                const Out<int64>& results);

// These draw from `low` to `high`, both included.
template <class Backend>
void DrawLongIntegers(Backend backend, const RandomSource& source, Extent extent, int64 low,
                      int64 high, const Out<int64>& results);
template <class Backend>
void DrawIntegers(Backend backend, const RandomSource& source, Extent extent, double low,
                  double high, const Out<int32>& results);

}  // namespace kaldi::internal
