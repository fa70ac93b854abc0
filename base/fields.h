// Named numbers in the library's own formats, such as "<Seed> 7".
#pragma once

#include <ostream>

#include "base/basic-io.h"
#include "base/kaldi-error.h"

namespace kaldi::internal {

template <class T>
void WriteField(std::ostream& os, bool binary, const char* name, T value) {
  WriteToken(os, binary, name);
  WriteBasicType(os, binary, value);
}

template <class T>
T ReadField(std::istream& is, bool binary, const char* name) {
  ExpectToken(is, binary, name);
  T value{};
  ReadBasicType(is, binary, &value);
  return value;
}

/// A token that ends its line in text.
inline void WriteLastToken(std::ostream& os, bool binary, const char* token) {
  WriteToken(os, binary, token);
  if (!binary) CheckWritten(os << '\n');
}

/// Reads the field <Version>, and throws unless it is `known`. `what` names the object.
inline void ExpectVersion(std::istream& is, bool binary, const char* what, int32 known) {
  if (const auto version = ReadField<int32>(is, binary, "<Version>"); version != known) {
    CUMATRIX_THROW << what << " has format version " << version
                   << ", and this release reads version " << known;
  }
}

}  // namespace kaldi::internal
