// The order of repeatable running sums, which go in bands. A band's sums start from the running sum
// of the totals of the bands before it, and those are found in the same way. All are in double.
#pragma once

#include "base/kaldi-types.h"

namespace kaldi::internal::ordered {

constexpr int32 kRowBand = 12, kColumnBand = 60;

}  // namespace kaldi::internal::ordered
