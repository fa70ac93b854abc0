// Alignments of sequences, as FASTA, A2M or A3M.
#pragma once

#include <string_view>

#include "util/array-options.h"
#include "util/formats/raw-array.h"

namespace kaldi::internal {

/// Whether the character reads back as itself: a capital, a digit, a gap, or one of "*?~".
inline bool IsFastaSymbol(char c) {
  return (c >= 'A' && c <= 'Z') || IsDigit(c) || c == '-' || c == '*' || c == '?' || c == '~';
}

/// Letters are read in upper case, and '.' as a gap.
inline char FastaSymbolOf(char c) {
  return c == '.' ? '-' : c >= 'a' && c <= 'z' ? static_cast<char>(c - 'a' + 'A') : c;
}

/// False for a table whose first cell starts with '>', or is empty before a semicolon.
bool LooksLikeFasta(std::string_view text);

/// The `extension` "a2m" or "a3m" says that lower case marks insertions.
RawArray ReadFasta(std::string_view text, std::string_view extension, Precision precision);

}  // namespace kaldi::internal
