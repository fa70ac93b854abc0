// Tables of numbers as text: CSV, TSV, and columns between spaces.
#pragma once

#include <iosfwd>

#include "util/array-options.h"
#include "util/formats/raw-array.h"
#include "util/streams/input.h"

namespace kaldi::internal {

/// The rest of `input`. Throws unless it is text, of no other format and within the limits of size.
std::string ReadAllText(ReadBuffer& input);

/// `name` is the file's, for warnings.
RawArray ReadCsv(std::string_view text, const std::string& name, const ArrayReadOptions& options);

/// It has no header. A vector is one column.
template <class Real>
void WriteCsv(std::ostream& os, const Span<Real>& span, char separator);

}  // namespace kaldi::internal
