// Text that is not Kaldi's: a table of numbers, a table of categories, or an alignment.
#pragma once

#include "util/array-options.h"
#include "util/formats/raw-array.h"
#include "util/streams/input.h"

namespace kaldi::internal {

/// Reads the rest of `input`, which it holds in memory meanwhile.
RawArray ReadTextArray(InputBase& input, const ArrayReadOptions& options);

}  // namespace kaldi::internal
