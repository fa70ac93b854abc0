#include "util/text-utils.h"

#include <string_view>
#include <utility>

#include "util/tables/keys.h"
#include "util/words.h"

namespace kaldi {
namespace {

/// `text` with each fraction cut to `places` digits, and rid of its trailing zeros.
std::string WithFractionsCut(std::string_view text, size_t places) {
  std::string cut;
  for (size_t point = text.find('.'); point != std::string_view::npos; point = text.find('.', 1)) {
    cut += text.substr(0, point + 1);
    text.remove_prefix(point + 1);
    const size_t digits = std::min(text.find_first_not_of("0123456789"), text.size());
    const std::string_view kept = text.substr(0, std::min(digits, places));
    cut += kept.substr(0, kept.find_last_not_of('0') + 1);
    text.remove_prefix(digits);  // A point right after this, as in "1.2.3", starts no fraction.
  }
  return cut.append(text);
}

}  // namespace

void SplitStringToVector(const std::string& text, const char* separators, bool omit_empty,
                         std::vector<std::string>* parts) {
  std::vector<std::string> found;
  for (size_t start = 0; start <= text.size();) {
    const size_t end = std::min(text.find_first_of(separators, start), text.size());
    if (end > start || !omit_empty) found.push_back(text.substr(start, end - start));
    start = end + 1;
  }
  *parts = std::move(found);
}

void JoinVectorToString(const std::vector<std::string>& parts, const char* separator,
                        bool omit_empty, std::string* text) {
  std::string joined;
  const char* before = "";
  for (const std::string& part : parts) {
    if (!part.empty() || !omit_empty) joined.append(std::exchange(before, separator)).append(part);
  }
  *text = std::move(joined);
}

void Trim(std::string* text) { *text = std::string(internal::Trimmed(*text)); }

void SplitStringOnFirstSpace(const std::string& line, std::string* first, std::string* rest) {
  const std::string text(internal::Trimmed(line));  // A copy, since `line` may be an output.
  const auto space = std::ranges::find_if(text, internal::IsSpace);
  first->assign(text.begin(), space);
  *rest = internal::Trimmed({space, text.end()});
}

bool IsToken(const std::string& text) {
  return !text.empty() && std::ranges::all_of(text, internal::IsKeyByte);
}

bool IsLine(const std::string& text) {
  return internal::Trimmed(text) == text &&
         std::ranges::all_of(text, [](char c) { return c >= ' ' && c <= '~'; });
}

bool StringsApproxEqual(const std::string& a, const std::string& b, int32 decimal_places) {
  if (decimal_places < 0) {
    CUMATRIX_THROW << "StringsApproxEqual takes 0 or more decimal places, not " << decimal_places;
  }
  return WithFractionsCut(a, decimal_places) == WithFractionsCut(b, decimal_places);
}

void ExpectOneOrTwoTokens(std::istream& is, bool binary, const std::string& first,
                          const std::string& second) {
  std::string token;
  ReadToken(is, binary, &token);
  if (token == first) return ExpectToken(is, binary, second);
  if (token != second) {
    CUMATRIX_THROW << "expected the token " << internal::Quoted(first) << " or "
                   << internal::Quoted(second) << ", found " << internal::Quoted(token);
  }
}

template <class Real>
bool ConvertStringToReal(const std::string& text, Real* value) {
  std::string word = internal::Lowercase(internal::Trimmed(text));
  const size_t start = word.starts_with('-') ? 1 : 0;
  if (word.compare(start, std::string::npos, "1.#inf") == 0) word.erase(start, 3);
  if (word.compare(start, std::string::npos, "1.#qnan") == 0) word.erase(start, 4);
  const auto number = internal::ParseNumber<Real>(word);
  if (number) *value = *number;
  return number.has_value();
}
template bool ConvertStringToReal(const std::string&, float*);
template bool ConvertStringToReal(const std::string&, double*);

}  // namespace kaldi
