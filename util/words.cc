#include "util/words.h"

#include <numeric>

#include "base/kaldi-error.h"
#include "base/number-text.h"

namespace kaldi::internal {
namespace {

/// The fewest letters to insert, delete, replace or swap with a neighbour.
size_t EditDistance(std::string_view a, std::string_view b) {
  std::vector<size_t> row(b.size() + 1), above(row), twice_above(row);
  std::iota(row.begin(), row.end(), 0);
  for (size_t i = 1; i <= a.size(); ++i) {
    twice_above.swap(above);
    above.swap(row);
    row[0] = i;
    for (size_t j = 1; j <= b.size(); ++j) {
      const size_t replaced = above[j - 1] + (a[i - 1] == b[j - 1] ? 0 : 1);
      row[j] = std::min({replaced, above[j] + 1, row[j - 1] + 1});
      if (i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1]) {
        row[j] = std::min(row[j], twice_above[j - 2] + 1);
      }
    }
  }
  return row.back();
}

}  // namespace

std::string Lowercase(std::string_view text) {
  std::string lower(text);
  for (char& c : lower) c = c >= 'A' && c <= 'Z' ? static_cast<char>(c - 'A' + 'a') : c;
  return lower;
}

std::vector<std::string_view> Split(std::string_view text, char separator) {
  std::vector<std::string_view> parts;
  for (size_t end = 0; end != std::string_view::npos; text.remove_prefix(end + 1)) {
    end = text.find(separator);
    parts.push_back(Trimmed(text.substr(0, end)));
  }
  return parts;
}

bool ReadLine(std::istream& is, std::string* line) {
  constexpr size_t kMaxLineBytes = size_t{16} << 20;
  std::streambuf& input = *is.rdbuf();
  line->clear();
  int c = input.sbumpc();
  if (c == EOF) return false;
  for (; c != EOF && c != '\n' && c != '\r'; c = input.sbumpc()) {
    if (c == 0) CUMATRIX_THROW << "expected a line of text, found binary data";
    if (line->size() == kMaxLineBytes) CUMATRIX_THROW << "a line is longer than 16 MiB";
    *line += static_cast<char>(c);
  }
  if (c == '\r' && input.sgetc() == '\n') input.sbumpc();
  return true;
}

std::string Alternatives(const std::vector<std::string_view>& choices) {
  std::string list;
  for (const std::string_view& choice : choices) {
    if (!list.empty()) list += &choice == &choices.back() ? " or " : ", ";
    list += choice;
  }
  return list;
}

void CheckChoice(const char* option, std::string_view value,
                 const std::vector<std::string_view>& choices) {
  if (std::find(choices.begin(), choices.end(), value) != choices.end()) return;
  CUMATRIX_THROW << "--" << option << " must be " << Alternatives(choices) << ", not "
                 << Quoted(value);
}

std::string_view Likeliest(std::string_view word, const std::vector<std::string_view>& candidates) {
  constexpr size_t kLongestWord = 100;
  if (word.size() > kLongestWord) return {};
  const size_t tolerated = (word.size() + 1) / 3;
  std::string_view best;
  size_t least = tolerated + 1;
  for (const std::string_view candidate : candidates) {
    const bool is_part = word.size() >= 3 && candidate.find(word) != std::string_view::npos;
    const size_t distance = std::min(EditDistance(word, candidate), is_part ? tolerated : least);
    if (distance >= least) continue;
    best = candidate;
    least = distance;
  }
  return best;
}

std::string Counted(int64 count, const std::string& one, const std::string& many) {
  return std::to_string(count) + ' ' + (count == 1 ? one : many.empty() ? one + 's' : many);
}

}  // namespace kaldi::internal
