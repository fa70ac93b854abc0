// Tables of numbers as text: CSV, TSV, and columns between spaces.
#pragma once

#include <iosfwd>

#include "util/array-options.h"
#include "util/formats/raw-array.h"
#include "util/streams/input.h"

namespace kaldi::internal {

/// The rest of `input`. Throws unless it is text, of no other format and within the limits of size.
std::string ReadAllText(ReadBuffer& input);

/// Reads the rest of `input`, which it holds in memory meanwhile.
RawArray ReadCsv(InputBase& input, const ArrayReadOptions& options);

/// It has no header. A vector is one column.
template <class Real>
void WriteCsv(std::ostream& os, const Span<Real>& span, char separator);

}  // namespace kaldi::internal
