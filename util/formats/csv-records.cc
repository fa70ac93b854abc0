#include "util/formats/csv-records.h"

#include "base/kaldi-error.h"
#include "util/words.h"

namespace kaldi::internal {
namespace {

constexpr size_t kMostCells = 1 << 26, kMostEmptyCells = 1 << 20;

bool IsLineEnd(char c) { return c == '\n' || c == '\r'; }

// Not "#N/A" or "####", which a spreadsheet puts in a cell.
bool IsComment(std::string_view text) {
  return text.starts_with('#') && (text.size() == 1 || IsSpace(text[1]));
}

}  // namespace

std::string_view CsvScanner::TakeLine() {
  const std::string_view line(rest_.begin(), std::find_if(rest_.begin(), rest_.end(), IsLineEnd));
  rest_.remove_prefix(line.size());
  // Python's csv module doubles the CR on Windows.
  rest_.remove_prefix(rest_.starts_with("\r\r\n") ? 3
                      : rest_.starts_with("\r\n") ? 2
                      : rest_.empty()             ? 0
                                                  : 1);
  ++line_;
  return line;
}

bool CsvScanner::EndsCell(size_t place) const {
  if (place == rest_.size()) return true;
  const char c = rest_[place];
  return c == separator_ || IsLineEnd(c) || (c == '\t' && separator_ == ' ');
}

size_t CsvScanner::SkipPadding(size_t place) const {
  const auto pads = [this](char c) { return c == ' ' || (c == '\t' && separator_ != '\t'); };
  while (place < rest_.size() && pads(rest_[place])) ++place;
  return place;
}

// Quotes that do not enclose a whole cell are taken as text, so a stray one swallows no rows.
bool CsvScanner::TakeQuoted(CsvRecord* record) {
  if (!rest_.starts_with('"')) return false;
  size_t close = rest_.find('"', 1);
  while (close != std::string_view::npos && rest_.substr(close).starts_with("\"\"")) {
    close = rest_.find('"', close + 2);
  }
  if (close == std::string_view::npos) return false;
  const size_t end = separator_ == ' ' ? close + 1 : SkipPadding(close + 1);
  if (!EndsCell(end)) return false;
  for (size_t i = 1; i < close; ++i) {
    if (IsLineEnd(rest_[i]) && !rest_.substr(i).starts_with("\r\n")) ++line_;
  }
  record->cells.push_back(Trimmed(rest_.substr(1, close - 1)));
  record->has_quotes = true;
  rest_.remove_prefix(end);
  return true;
}

void CsvScanner::TakePlain(CsvRecord* record) {
  size_t end = 0;
  while (!EndsCell(end)) ++end;
  record->cells.push_back(Trimmed(rest_.substr(0, end)));
  rest_.remove_prefix(end);
}

bool CsvScanner::Next(CsvRecord* record) {
  const auto line_ends = [this] { return rest_.empty() || IsLineEnd(rest_.front()); };
  record->blank_lines = 0;
  for (rest_.remove_prefix(SkipPadding(0)); line_ends() || IsComment(rest_);
       rest_.remove_prefix(SkipPadding(0))) {
    if (rest_.empty()) return false;
    if (line_ends() && record->blank_lines++ == 0) record->first_blank_line = line_;
    TakeLine();
  }
  record->line = line_;
  record->text = rest_;
  record->cells.clear();
  record->has_quotes = false;
  for (size_t empty_cells = 0;;) {
    if (!TakeQuoted(record)) TakePlain(record);
    if (record->cells.back().empty()) ++empty_cells;
    if (empty_cells > kMostEmptyCells || record->cells.size() > kMostCells) {
      CUMATRIX_THROW << "line " << record->line
                     << " is past the limit of 2^26 cells, of which 2^20 may be empty";
    }
    if (line_ends()) break;
    rest_.remove_prefix(SkipPadding(1));
    if (separator_ == ' ' && line_ends()) break;
  }
  record->text.remove_suffix(rest_.size());
  TakeLine();
  return true;
}

}  // namespace kaldi::internal
