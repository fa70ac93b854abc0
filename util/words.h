// Small helpers for the text of options, lists and cells.
#pragma once

#include <algorithm>
#include <istream>
#include <string>
#include <string_view>
#include <vector>

#include "base/basic-io.h"

namespace kaldi::internal {

inline bool IsDigit(int c) { return c >= '0' && c <= '9'; }

/// False for no text.
inline bool AreAllDigits(std::string_view text) {
  return !text.empty() && std::all_of(text.begin(), text.end(), IsDigit);
}

inline std::string_view Trimmed(std::string_view text) {
  while (!text.empty() && IsSpace(text.front())) text.remove_prefix(1);
  while (!text.empty() && IsSpace(text.back())) text.remove_suffix(1);
  return text;
}

std::string Lowercase(std::string_view text);

/// The parts between separators, trimmed. There is at least one.
std::vector<std::string_view> Split(std::string_view text, char separator);

/// Reads up to LF, CRLF or CR. False at the end. Throws on a zero byte, or past 16 MiB.
bool ReadLine(std::istream& is, std::string* line);

/// Such as "a, b or c".
std::string Alternatives(const std::vector<std::string_view>& choices);

/// Throws an error that names --`option` unless `value` is among `choices`.
void CheckChoice(const char* option, std::string_view value,
                 const std::vector<std::string_view>& choices);

/// The candidate that `word` is likely a misspelling of, or nothing.
std::string_view Likeliest(std::string_view word, const std::vector<std::string_view>& candidates);

/// Such as "1 row" or "2 rows". `many` is for words that do not just gain an s.
std::string Counted(int64 count, const std::string& one, const std::string& many = "");

}  // namespace kaldi::internal
