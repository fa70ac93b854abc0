#include "util/formats/csv-header.h"

#include "base/kaldi-error.h"
#include "base/number-text.h"
#include "util/formats/csv-numeric-names.h"
#include "util/words.h"

namespace kaldi::internal {
namespace {

using Row = CsvSample::Row;

template <class Items, class Test>
bool AllOf(const Items& items, const Test& test) {
  return std::all_of(items.begin(), items.end(), test);
}

/// Whether the cells from `first` on are 0, 1, 2 and so on, as pandas names columns by default.
bool CountsAcross(const Row& row, size_t first) {
  for (size_t i = first; i < row.Width(); ++i) {
    if (row.cells[i] != std::to_string(i - first)) return false;
  }
  return true;
}

bool FirstColumnCountsFrom(size_t start, CsvRows rows) {
  return AllOf(rows, [&](const Row& row) { return row.cells[0] == std::to_string(start++); });
}

/// pandas writes every real with a point or an exponent.
bool HasOnlyReals(CsvRows rows, size_t first_column) {
  return AllOf(rows, [&](const Row& row) {
    return std::none_of(row.cells.begin() + static_cast<int64>(first_column), row.cells.end(),
                        IsIntegerCell);
  });
}

std::string LineOf(const Row& row) { return "line " + std::to_string(row.line); }

[[noreturn]] void ThrowMayBeHeader(const Row& row) {
  CUMATRIX_THROW << LineOf(row) << ", " << Quoted(row.text, 40)
                 << ", may name the columns, as years and pandas' 0,1,2 do; give "
                    "--csv-header=true to skip it or --csv-header=false to read it";
}

class HeaderGuesser {
 public:
  HeaderGuesser(const CsvSample& sample, const std::function<bool(size_t)>& is_chosen)
      : rows_(sample.rows), has_spaces_(sample.separator == ' '), is_chosen_(is_chosen) {}

  CsvHeader Guess() && {
    const Row* full = nullptr;  // The latest row that could name every column.
    size_t first = EndOfPreamble();
    for (; first < rows_.size() && !LooksLikeData(rows_[first], full != nullptr); ++first) {
      if (!has_spaces_ && IsFull(rows_[first])) full = &rows_[first];
    }
    found_.data = rows_.subspan(first);
    if (found_.data.empty()) return found_;
    if (first > 0) JudgeRowAbove(rows_[first - 1], full);
    if (found_.names != nullptr && found_.names != rows_.data()) {
      JudgeSecondHeader(found_.names[-1], *found_.names);
    }
    if (found_.names == nullptr && found_.data.size() > 1) {
      const Row& row = found_.data.front();
      const CsvRows below = found_.data.subspan(1);
      if (row.cells[0].empty()) JudgeIndexHeader(row, below);
      if (found_.names == nullptr && MayBeNames(row, below, is_chosen_)) ThrowMayBeHeader(row);
    }
    return found_;
  }

 private:
  bool IsFull(const Row& row) const {
    return row.Filled() > 1 && row.Width() >= rows_.back().Width();
  }

  /// Above a row of only names, anything is a title, as long as it is not only numbers.
  size_t EndOfPreamble() const {
    size_t end = 0;
    for (size_t i = 0; i < rows_.size(); ++i) {
      if (rows_[i].Count(CellKind::kNumber) == rows_[i].Filled()) return end;
      if (IsFull(rows_[i]) && rows_[i].Count(CellKind::kText) == rows_[i].Filled()) end = i;
    }
    return 0;
  }

  /// A row with a bad cell must count too, so that it is reported and not dropped as a header.
  bool LooksLikeData(const Row& row, bool follows_header) const {
    size_t texts = 0, numbers = 0, doubtful = 0, special = 0;
    for (size_t i = 0; i < row.kinds.size(); ++i) {
      if (row.cells[i].empty() || (is_chosen_ && !is_chosen_(i))) continue;
      // Among names, "inf" and "true" are names too.
      const bool has_digit = std::any_of(row.cells[i].begin(), row.cells[i].end(), IsDigit);
      ++(row.kinds[i] == CellKind::kText         ? texts
         : row.kinds[i] == CellKind::kNumberLike ? doubtful
         : has_digit                             ? numbers
                                                 : special);
    }
    if (texts + doubtful == 0) return numbers + special > 0;
    if (row.cells[0].starts_with("Unnamed: 0")) return false;
    if (follows_header) return numbers + special + doubtful > 0;
    if (numbers > 0 && row.kinds[0] == CellKind::kNumber && !has_spaces_) return true;
    return (numbers > 0 || texts == 0) && row.Width() >= rows_.back().Width();
  }

  void JudgeRowAbove(const Row& above, const Row* full) {
    const CsvRows data = found_.data;
    const size_t width = GreatestWidth(data);
    if (above.Width() == width && (above.Filled() > 1 || width <= 2)) return UseHeader(above);
    if (above.Width() + 1 == width && !is_chosen_) {
      const bool counts =
          data.size() > 1 && (FirstColumnCountsFrom(0, data) || FirstColumnCountsFrom(1, data));
      if (counts || (has_spaces_ && above.has_quotes && data[0].has_quotes)) {
        CUMATRIX_THROW
            << LineOf(above) << " has one name too few; if the first column only names "
            << "the rows give --csv-columns=2-, and if this line is a title give --csv-skip="
            << above.line;
      }
    }
    // Rows that do not match it are then reported.
    if (full != nullptr && full->Width() == width) return UseHeader(*full);
    if (above.Filled() > 1 && !has_spaces_ && !is_chosen_) UseHeader(above);
  }

  /// Two rows of text could each be the header: one may be a title or units, or a row of bad cells.
  void JudgeSecondHeader(const Row& first, const Row& second) {
    if (first.Width() != second.Width()) return;
    if (!is_chosen_ && first.Filled() > 1 && first.cells[0].empty() != second.cells[0].empty()) {
      CUMATRIX_THROW << "of " << LineOf(first) << " and " << LineOf(second)
                     << ", only one leaves the first column unnamed, as an index "
                     << "is; give --csv-columns=2- to leave it out, or --csv-columns=1- to read it";
    }
    if (second.line != first.line + 1) return;
    if (second.Width() == 1) {
      CUMATRIX_THROW << LineOf(second) << ", " << Quoted(second.text, 40)
                     << ", may be a header or a "
                     << "value that is not a number; if it is a header give --csv-skip="
                     << first.line;
    }
    found_.more_names = &first;
  }

  /// Numbers after an empty cell may be pandas' names, above its index.
  void JudgeIndexHeader(const Row& row, CsvRows below) {
    if (below[0].cells[0].empty()) return;
    const bool counts_across = CountsAcross(row, 1), counts_down = FirstColumnCountsFrom(0, below);
    const bool has_labels =
        AllOf(below, [](const Row& other) { return other.kinds[0] > CellKind::kNumber; });
    if (has_labels || (counts_down && (counts_across || below.size() > 1)) ||
        (counts_across && (row.Width() > 3 || HasOnlyReals(below, 1)))) {
      UseHeader(row);
    } else if (counts_across) {
      ThrowMayBeHeader(row);
    }
  }

  void UseHeader(const Row& row) { found_ = CsvHeader::At(row, rows_); }

  const CsvRows rows_;
  const bool has_spaces_;
  const std::function<bool(size_t)>& is_chosen_;
  CsvHeader found_;
};

}  // namespace

CsvHeader GuessHeader(const CsvSample& sample, const std::function<bool(size_t)>& is_chosen) {
  return HeaderGuesser(sample, is_chosen).Guess();
}

void CheckNotOneColumn(const CsvSample& sample) {
  if (sample.separator != ',' && sample.separator != ' ') return;
  const CsvRows rows = sample.rows;
  const auto is_one_number = [](const Row& row) {
    return KindOfCell(Trimmed(row.text), true) == CellKind::kNumber;
  };
  const CsvRows data(std::find_if_not(rows.rbegin(), rows.rend(), is_one_number).base(),
                     rows.end());
  const Row* above = data.size() < rows.size() ? &rows[rows.size() - data.size() - 1] : nullptr;
  if (above != nullptr && (above->cells.size() > 1 || above->kinds[0] != CellKind::kText)) return;
  const bool has_integers = AllOf(data, [](const Row& row) { return IsIntegerCell(row.cells[0]); });
  for (const Row& row : data) {
    if (row.cells.size() < 2) continue;
    const std::string_view second = row.cells[1];
    const bool has_leading_zero = second.size() > 1 && second[0] == '0' && IsDigit(second[1]);
    if (above == nullptr && !has_leading_zero &&
        !(has_integers && row.cells[0] == "-0" && sample.separator == ','))
      continue;
    CUMATRIX_THROW << LineOf(row) << " could be " << row.cells.size()
                   << " numbers or one; give --csv-separator="
                   << (sample.separator == ',' ? "comma" : "space")
                   << ", or --csv-separator=none for one column";
  }
}

size_t GreatestWidth(CsvRows rows) {
  size_t width = 0;
  for (const Row& row : rows) width = std::max(width, row.Width());
  return width;
}

}  // namespace kaldi::internal
