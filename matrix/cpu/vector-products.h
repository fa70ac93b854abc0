// Dense products with a vector on the CPU. They are Reduce with op::Dot, but with loops of their
// own, since programs make many short ones. Nothing is empty.
#pragma once

#include "kernels/ops/reductions.h"
#include "matrix/patterns.h"

namespace kaldi::internal {

template <class Real, class Other>
double DotProduct(Cpu backend, const Span<Real>& a, const Span<Other>& b);

/// sink(r, row r of M times v), where M is transposed as marked
template <class Real>
void TimesVector(Cpu backend, const Span<Real>& m, MatrixTransposeType trans, const Span<Real>& v,
                 const op::BlendTotal<Real>& sink);

}  // namespace kaldi::internal
