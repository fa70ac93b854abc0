// Matrix Market: a banner, comments, a line of sizes, and then a line for each stored element.
#pragma once

#include <iosfwd>

#include "util/array-options.h"
#include "util/formats/raw-array.h"

namespace kaldi::internal {

/// An element that is not listed is 0, and those listed twice are added.
RawArray ReadMatrixMarket(std::istream& is, Precision precision);

}  // namespace kaldi::internal
