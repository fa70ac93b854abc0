#pragma once

#include "kernels/span.h"

namespace kaldi::internal {

/// Of the Y that minimise |A * Y - B|, finds the smallest. Each matrix is finite, on the host, and
/// stored by column with no padding. A column of A depends on others if no more than `tolerance` of
/// its length lies outside their span. Returns the rank.
int32 FindSmallestFit(const Span<double>& y, const Span<double>& a, const Span<double>& b,
                      double tolerance);

}  // namespace kaldi::internal
