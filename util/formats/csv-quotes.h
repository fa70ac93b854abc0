// Text to and from the quotes of a CSV cell.
#pragma once

#include <string>
#include <string_view>

namespace kaldi::internal {

/// Whether a bare cell might be cut up, or be taken for a comment, a byte-order mark or the start
/// of another format. Spaces matter only in a single column.
inline bool NeedsQuotes(std::string_view cell, bool is_only_column) {
  for (const char* mark : {"\xEF\xBB\xBF", "\xFE\xFF", "\xFF\xFE"}) {
    if (cell.starts_with(mark)) return true;
  }
  return cell.empty() || cell.find_first_of(",;\t|\"\r\n") != std::string_view::npos ||
         cell.find_first_of("#%>[{<=+@") == 0 || cell.find(" [") != std::string_view::npos ||
         (is_only_column && cell.find(' ') != std::string_view::npos);
}

inline std::string InQuotes(std::string_view text) {
  std::string cell = "\"";
  for (const char c : text) cell.append(c == '"' ? 2 : 1, c);
  return cell + '"';
}

/// The scanner leaves the quotes within a quoted cell doubled.
inline std::string WithSingleQuotes(std::string_view cell) {
  std::string text;
  for (size_t i = 0; i < cell.size(); i += cell.substr(i).starts_with("\"\"") ? 2 : 1)
    text += cell[i];
  return text;
}

}  // namespace kaldi::internal
