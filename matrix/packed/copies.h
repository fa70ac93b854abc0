// Copies between packed and dense matrices, of either precision and on any devices.
#pragma once

#include "matrix/packed/packed-forms.h"

namespace kaldi::internal::packed {

/// Y = the whole square of X
template <class Traits, class Real, class OtherReal>
void Unpack(const char* call, const Span<Real>& y, const PackedSpan<OtherReal>& x);

/// y = one row of X
template <class Traits, class Real, class OtherReal>
void UnpackRow(const char* call, const Span<Real>& y, const PackedSpan<OtherReal>& x, int32 row);

/// Y = a triangle of X, or the mean of the two
template <class Traits, class Real, class OtherReal>
void Pack(const char* call, const PackedSpan<Real>& y, const Span<OtherReal>& x, SpCopyType type);

}  // namespace kaldi::internal::packed
