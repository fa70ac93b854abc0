// Matrix Market: a banner, comments, a line of sizes, and then a line for each stored element.
#pragma once

#include <iosfwd>

#include "matrix/sparse/entries.h"
#include "util/array-options.h"
#include "util/formats/raw-array.h"

namespace kaldi::internal {

/// An element that is not listed is 0, and those listed twice are added.
RawArray ReadMatrixMarket(std::istream& is, Precision precision);

/// The entries of a coordinate file, with both triangles of a symmetric one. A pattern's are 1.
SparseEntries ReadMarketEntries(std::istream& is);

}  // namespace kaldi::internal
