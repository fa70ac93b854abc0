// Packed matrices times vectors on the CPU, which must read each stored row as one run to be quick.
#pragma once

#include "kernels/ops/reductions.h"
#include "matrix/packed/packed-forms.h"
#include "matrix/patterns.h"

namespace kaldi::internal::packed {

/// sink(r, row r of M times v). The sink may write to v.
template <class Real>
void TimesVector(Cpu backend, const PackedSpan<Real>& m, const Real* v,
                 const op::BlendTotal<Real>& sink);

/// x = the solution of T x = the old x
template <class Real>
void Substitute(Cpu backend, const PackedSpan<Real>& t, const Span<Real>& x);

}  // namespace kaldi::internal::packed
