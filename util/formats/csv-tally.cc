#include "util/formats/csv-tally.h"

#include <cmath>

#include "util/formats/csv-cells.h"
#include "util/words.h"

namespace kaldi::internal {
namespace {

bool IsNumberCell(std::string_view cell) { return KindOfCell(cell, true) == CellKind::kNumber; }

/// What may stand for a number that is missing, such as NA, ? or #DIV/0!.
bool MarksNoValue(std::string_view cell) {
  const CellKind kind = KindOfCell(cell, true);
  const bool is_colour =
      cell.size() == 7 && cell.find_first_not_of("#0123456789ABCDEF") == std::string_view::npos;
  return kind <= CellKind::kMissing || (kind == CellKind::kNumberLike && !is_colour &&
                                        (cell[0] == '#' || std::ranges::none_of(cell, IsDigit)));
}

/// Such as "1 2 3" or "1|x|3": a row of numbers whose separator was not found.
bool IsMostlyNumbers(std::string_view row) {
  int64 lead = 0;
  while (!row.empty()) {
    const std::string_view part = row.substr(0, row.find_first_of(" \t,;|:"));
    if (!part.empty()) lead += IsNumberCell(part) ? 1 : -1;
    row.remove_prefix(std::min(row.size(), part.size() + 1));
  }
  return lead > 0;
}

bool HasFraction(std::string_view number) {
  const double value =
      ParseCell<double>(number, {'.'}).value_or(ParseCell<double>(number, {','}).value_or(0));
  return std::isfinite(value) && value != std::floor(value);
}

std::string_view CellAt(const CsvRecord& record, size_t place) {
  return place < record.cells.size() ? record.cells[place] : "";
}

}  // namespace

void CsvTally::Column::CountKinds(bool may_be_whole_rows) {
  for (const auto& [cell, count] : counts) {
    cells += count;
    singles += count == 1 ? 1 : 0;
    if (IsNumberCell(cell) || (may_be_whole_rows && IsMostlyNumbers(cell))) {
      numbers += count;
      reals += HasFraction(cell) ? count : 0;
    } else if (!MarksNoValue(cell)) {
      words += count;
      recurring_words += count > 1 ? count : 0;
    }
  }
}

// Words may also be a few of the classes, as in 2, 3, 4 and "more".
bool CsvTally::Column::HoldsText() const {
  const bool is_one_slip = words == 1 && cells > 1;
  return (words > numbers && !is_one_slip) || (reals == 0 && 10 * recurring_words > numbers);
}

CsvTally::CsvTally(CsvScanner rows, std::vector<size_t> columns, bool is_one_column)
    : start_(rows), places_(std::move(columns)), columns_(places_.size()) {
  for (CsvRecord record; TakesMore(rows_, std::ssize(places_)) && rows.Next(&record);) {
    ++rows_;
    for (size_t i = 0; i < places_.size(); ++i) {
      const std::string_view cell = CellAt(record, places_[i]);
      if (!cell.empty()) ++columns_[i].counts[cell];
    }
  }
  for (Column& column : columns_) column.CountKinds(is_one_column);
}

std::optional<size_t> CsvTally::FirstTextColumn() const {
  const auto found = std::ranges::find_if(columns_, &Column::HoldsText);
  return found != columns_.end() ? std::optional<size_t>(found - columns_.begin()) : std::nullopt;
}

std::optional<size_t> CsvTally::FirstColumnOfReals() const {
  const auto found = std::ranges::find_if(
      columns_, [](const Column& column) { return column.reals > 0 && !column.HoldsText(); });
  return found != columns_.end() ? std::optional<size_t>(found - columns_.begin()) : std::nullopt;
}

int64 CsvTally::CountLoneRows() const {
  int64 lone_rows = 0;
  CsvScanner rows = start_;
  CsvRecord record;
  for (int64 row = 0; row < rows_ && rows.Next(&record); ++row) {
    bool is_lone = record.Width() > 0;
    for (size_t i = 0; i < places_.size() && is_lone; ++i) {
      const std::string_view cell = CellAt(record, places_[i]);
      is_lone = cell.empty() || columns_[i].counts.at(cell) == 1;
    }
    lone_rows += is_lone ? 1 : 0;
  }
  return lone_rows;
}

// The share of a column's cells that occur once is about the chance that one more cell is new.
std::optional<bool> CsvTally::IsHeader(const CsvRecord& above) const {
  constexpr int64 kRarity = 20, kMargin = 4;
  int64 recurring = 0, surprising = 0;
  bool has_number = false, counts_from_zero = places_.size() > 2;
  for (size_t i = 0; i < places_.size(); ++i) {
    const std::string_view cell = CellAt(above, places_[i]);
    const Column& column = columns_[i];
    counts_from_zero &= cell == std::to_string(i);
    has_number |= IsNumberCell(cell);
    if (cell.empty() || column.cells == 0) continue;
    const bool is_word_above_numbers =
        column.numbers == column.cells && !IsNumberCell(cell) && !MarksNoValue(cell);
    if (column.counts.contains(cell)) {
      ++recurring;
    } else if (is_word_above_numbers || kRarity * (column.singles + 1) <= column.cells) {
      ++surprising;
    }
  }
  if (kMargin * recurring < surprising) return true;
  if (counts_from_zero) return surprising > 0 ? std::optional(true) : std::nullopt;
  if (kMargin * surprising < recurring) return false;
  if (recurring == 0 && !has_number && kRarity * CountLoneRows() < rows_) return true;
  return std::nullopt;
}

}  // namespace kaldi::internal
