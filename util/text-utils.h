// Kaldi's helpers for taking apart the text of options and tables.
#pragma once

#include <algorithm>
#include <cerrno>
#include <limits>
#include <map>
#include <set>
#include <string>
#include <type_traits>
#include <vector>

#include "base/kaldi-common.h"
#include "base/number-text.h"
#include "util/config-line.h"

namespace kaldi {

/// The parts of `text` between any of the characters in `separators`.
void SplitStringToVector(const std::string& text, const char* separators, bool omit_empty,
                         std::vector<std::string>* parts);
void JoinVectorToString(const std::vector<std::string>& parts, const char* separator,
                        bool omit_empty, std::string* text);

/// Removes the white space at both ends.
void Trim(std::string* text);
/// The first word of `line`, and what follows it, both trimmed.
void SplitStringOnFirstSpace(const std::string& line, std::string* first, std::string* rest);

/// Whether it is not empty, and has no white space, control character or byte 255.
bool IsToken(const std::string& text);
/// Whether it is all printable ASCII, with no space at either end.
bool IsLine(const std::string& text);

/// Whether the texts are the same once each fraction is cut, or padded with zeros, to
/// `decimal_places` digits. Nothing is rounded.
bool StringsApproxEqual(const std::string& a, const std::string& b, int32 decimal_places = 2);

/// Reads `first` and `second`, or only `second`, for where a caller may have taken the first.
void ExpectOneOrTwoTokens(std::istream& is, bool binary, const std::string& first,
                          const std::string& second);

/// These allow white space around the number. They return false, and leave `value` alone, if there
/// is none or it does not fit.
template <class Int>
bool ConvertStringToInteger(const std::string& text, Int* value) {
  static_assert(std::is_integral_v<Int>);
  using Wide = std::conditional_t<std::is_signed_v<Int>, int64, uint64>;
  std::string trimmed = text;
  Trim(&trimmed);
  const auto number = internal::ParseNumber<Wide>(trimmed);
  if (!number || static_cast<Wide>(static_cast<Int>(*number)) != *number) return false;
  *value = static_cast<Int>(*number);
  return true;
}
/// Real is float or double. It takes inf, infinity, nan, and Windows's 1.#INF and 1.#QNAN, in any
/// case.
template <class Real>
bool ConvertStringToReal(const std::string& text, Real* value);

namespace internal {

template <class T>
bool SplitToNumbers(const std::string& text, const char* separators, bool omit_empty,
                    bool (*convert)(const std::string&, T*), std::vector<T>* values) {
  std::vector<std::string> parts;
  if (!text.empty()) SplitStringToVector(text, separators, omit_empty, &parts);
  values->assign(parts.size(), T{});
  for (size_t i = 0; i < parts.size(); ++i) {
    if (convert(parts[i], &(*values)[i])) continue;
    values->clear();
    return false;
  }
  return true;
}

}  // namespace internal

/// Empty text is an empty list. If a part is not a number, these return false and no values.
template <class Int>
bool SplitStringToIntegers(const std::string& text, const char* separators, bool omit_empty,
                           std::vector<Int>* values) {
  return internal::SplitToNumbers(text, separators, omit_empty, ConvertStringToInteger, values);
}
template <class Real>
bool SplitStringToFloats(const std::string& text, const char* separators, bool omit_empty,
                         std::vector<Real>* values) {
  return internal::SplitToNumbers(text, separators, omit_empty, ConvertStringToReal, values);
}

}  // namespace kaldi
