// Kaldi's helpers for taking apart the text of options and tables.
#pragma once

#include <string>
#include <type_traits>
#include <vector>

#include "base/number-text.h"

namespace kaldi {

/// The parts of `text` between any of the characters in `separators`.
void SplitStringToVector(const std::string& text, const char* separators, bool omit_empty,
                         std::vector<std::string>* parts);
void JoinVectorToString(const std::vector<std::string>& parts, const char* separator,
                        bool omit_empty, std::string* text);

/// Removes the white space at both ends.
void Trim(std::string* text);

/// These allow white space around the number. They return false, and leave `value` alone, if there
/// is none or it does not fit.
template <class Int>
bool ConvertStringToInteger(std::string text, Int* value) {
  static_assert(std::is_integral_v<Int>);
  using Wide = std::conditional_t<std::is_signed_v<Int>, int64, uint64>;
  Trim(&text);
  const auto number = internal::ParseNumber<Wide>(text);
  if (!number || static_cast<Wide>(static_cast<Int>(*number)) != *number) return false;
  *value = static_cast<Int>(*number);
  return true;
}
template <class Real>
bool ConvertStringToReal(std::string text, Real* value) {
  Trim(&text);
  const auto number = internal::ParseNumber<Real>(text);
  if (number) *value = *number;
  return number.has_value();
}

namespace internal {

template <class T>
bool SplitToNumbers(const std::string& text, const char* separators, bool omit_empty,
                    bool (*convert)(std::string, T*), std::vector<T>* values) {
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
