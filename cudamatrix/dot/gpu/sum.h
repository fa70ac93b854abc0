// Exact sums on the GPU. It names no CUDA header, so that no-gpu/sum.cc can supply it too.
#pragma once

#include <array>

#include "cudamatrix/dot/ops/digits.h"
#include "kernels/ops/operands.h"

namespace kaldi::internal::dot {

using SumWords = std::array<int64, kWords>;

/// The sum of TermOf(the operands' values), over an extent that is not empty.
template <class... Operands>
SumWords AddUpOnGpu(Extent extent, Operands... operands);

#define CUMATRIX_COMPILE_EXACT_SUMS(Real)         \
  template SumWords AddUpOnGpu(Extent, In<Real>); \
  template SumWords AddUpOnGpu(Extent, In<Real>, In<Real>);

}  // namespace kaldi::internal::dot
