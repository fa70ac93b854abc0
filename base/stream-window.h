// The bytes that any stream buffer holds, in place. Parsing them there saves a call for each byte.
#pragma once

#include <algorithm>
#include <climits>
#include <streambuf>
#include <string_view>

#include "base/kaldi-types.h"

namespace kaldi::internal {

/// Only names the protected members, which a pointer to member may then call on any buffer.
struct StreamWindow : std::streambuf {
  using std::streambuf::egptr;
  using std::streambuf::gbump;
  using std::streambuf::gptr;
  using std::streambuf::showmanyc;
};

/// It may be empty although more is to come.
inline std::string_view BufferedBytes(std::streambuf& input) {
  const char* next = (input.*&StreamWindow::gptr)();
  const auto held = std::min<int64>((input.*&StreamWindow::egptr)() - next, INT_MAX);
  return {next, static_cast<size_t>(held)};
}

/// Takes the first `count` of BufferedBytes().
inline void TakeBuffered(std::streambuf& input, size_t count) {
  (input.*&StreamWindow::gbump)(static_cast<int>(count));
}

/// How many more bytes are known to be there: for a file, the rest of it.
inline int64 KnownBytes(std::streambuf& input) {
  return std::max<int64>(input.in_avail(), (input.*&StreamWindow::showmanyc)());
}

}  // namespace kaldi::internal
