// Numbers to and from text: exact, and independent of the locale.
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "base/kaldi-types.h"

namespace kaldi::internal {

// T is int32, int64, uint32, uint64, float or double.

/// The number that all of `text` spells, or nothing if there is none or it overflows T. A leading
/// `+` is allowed. A real number too small for T gives zero.
template <class T>
std::optional<T> ParseNumber(std::string_view text);

/// Appends the shortest text that reads back as exactly `value`.
template <class T>
void AppendNumber(T value, std::string* text);

template <class T>
std::string NumberText(T value) {
  std::string text;
  AppendNumber(value, &text);
  return text;
}

/// The bytes of the UTF-8 character that starts `text`, or 0 if there is none.
size_t CharacterBytes(std::string_view text);

/// `text` in quotes for a one-line message, cut to about `limit` bytes. Control characters, and
/// bytes that are not UTF-8, are escaped.
std::string Quoted(std::string_view text, size_t limit = 200);

/// Such as "1.5 GiB".
std::string ByteCountText(double bytes);

}  // namespace kaldi::internal
