// Telling what a file is from how it starts, so that it is not misread and the message names it.
#pragma once

#include <string_view>

#include "base/kaldi-error.h"
#include "util/streams/read-buffer.h"

namespace kaldi::internal {

/// Such as "a NumPy file" or "a PNG image". Null for what may be Kaldi's, or text.
const char* DescribeBySignature(ReadBuffer& input);

/// Throws if the text says that it has a format of its own, such as Octave's. Its numbers might
/// pass for a table, and would mean something else.
void CheckAnnouncesNoFormat(std::string_view text);

/// What input that has a zero byte, and no signature, is likely to be, by its first kJudgedBytes.
constexpr size_t kJudgedBytes = 64;
const char* DescribeBinary(std::string_view start);

/// Calls read(). If that fails on what has the signature of another format, the error says so.
template <class Read>
void NamingOtherFormat(ReadBuffer& input, const Read& read) {
  const int first = input.sgetc();
  const char* found = first == 0 || first == ' ' ? nullptr : DescribeBySignature(input);
  try {
    read();
  } catch (const KaldiFatalError&) {
    if (found == nullptr) throw;
    CUMATRIX_THROW << "this is " << found << ", which cannot be read here";
  }
}

}  // namespace kaldi::internal
