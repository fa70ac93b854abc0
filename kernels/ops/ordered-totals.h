// The order of a repeatable total's arithmetic, which follows from the number of its terms alone.
// They are a row, a column, or all elements row by row.
//
// The terms are cut into segments. Within one, term i is added to lane i mod LanesOf(), in rising
// order, and the second half of the lanes is merged into the first until one is left. If there are
// several segments, their totals are padded with Start() and merged in adjacent pairs, again and
// again. There is always some padding, since it can change the sign of a zero.
#pragma once

#include "base/integer-math.h"

namespace kaldi::internal::ordered {

constexpr int kMostLanes = 32, kMostTermsOfOneLane = 24;

CUMATRIX_HOST_DEVICE constexpr int LanesOf(int64 terms) {
  return terms <= kMostTermsOfOneLane ? 1
         : terms <= 32                ? 4
         : terms <= 64                ? 8
         : terms <= 128               ? 16
                                      : 32;
}

/// The terms of a segment, which is what a warp's registers hold of the widest operand.
template <class... Operands>
constexpr int kSegment = ((Operands::kElementBytes > 8) || ...)   ? 256
                         : ((Operands::kElementBytes > 4) || ...) ? 512
                                                                  : 1024;

/// A reducer says with kPicks that its total is one of its terms, so that no order is needed.
template <class Reducer, class = void>
constexpr bool kIsNeededBy = true;
template <class Reducer>
constexpr bool kIsNeededBy<Reducer, decltype(void(Reducer::kPicks))> = !Reducer::kPicks;

}  // namespace kaldi::internal::ordered
