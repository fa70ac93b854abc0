// Cutting the text of a CSV file into rows of cells.
#pragma once

#include <string_view>
#include <vector>

#include "base/kaldi-types.h"

namespace kaldi::internal {

struct CsvRecord {
  int64 line = 0;                       ///< Where it starts, from 1.
  std::vector<std::string_view> cells;  ///< Trimmed, and without their quotes.
  std::string_view text;                ///< All of it, without its line end.
  bool has_quotes = false;
  int64 blank_lines = 0, first_blank_line = 0;  ///< Since the record before.

  /// The number of cells up to the last that is not empty.
  size_t Width() const {
    size_t width = cells.size();
    while (width > 0 && cells[width - 1].empty()) --width;
    return width;
  }
};

/// A copy goes on from the same place.
class CsvScanner {
 public:
  /// The separator of a single column: a control character that text does not have.
  static constexpr char kNoSeparator = '\x1F';

  /// A `separator` of ' ' stands for any run of spaces and tabs.
  CsvScanner(std::string_view text, int64 line, char separator)
      : rest_(text), line_(line), separator_(separator) {}

  /// Skips blank lines, and comments such as "# text". False at the end. Throws if a line has too
  /// many cells.
  bool Next(CsvRecord* record);
  /// Takes one line as it stands.
  std::string_view TakeLine();

  CsvScanner With(char separator) const { return {rest_, line_, separator}; }
  char Separator() const { return separator_; }
  std::string_view Rest() const { return rest_; }

 private:
  bool EndsCell(size_t place) const;
  size_t SkipPadding(size_t place) const;
  bool TakeQuoted(CsvRecord* record);
  void TakePlain(CsvRecord* record);

  std::string_view rest_;
  int64 line_;
  char separator_;
};

}  // namespace kaldi::internal
