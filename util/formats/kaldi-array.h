// Any of Kaldi's numeric objects as a dense array.
#pragma once

#include <iosfwd>

#include "util/array-options.h"
#include "util/stored-array.h"

namespace kaldi::internal {

/// Reads the marker, if there is one, and a matrix or vector: dense, compressed, packed, sparse or
/// of integers. Or HTK or Sphinx features, if the options say so. `is` is the stream of an Input.
StoredArray ReadKaldiArray(std::istream& is, const ArrayReadOptions& options);

}  // namespace kaldi::internal
