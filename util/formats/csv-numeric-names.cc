#include "util/formats/csv-numeric-names.h"

#include <cmath>
#include <set>

#include "base/number-text.h"
#include "util/words.h"

namespace kaldi::internal {
namespace {

constexpr size_t kLongestLabel = 8;  // A date, such as 20240131.

bool IsYear(double number) { return number >= 1900 && number <= 2100; }

/// What the cells below a row of labels are like.
struct Body {
  void AddColumn(CsvRows rows, size_t column) {
    const int64 integers_before = integers;
    for (const CsvSample::Row& row : rows) {
      if (column >= row.cells.size()) continue;
      ++cells;
      integers += IsIntegerCell(row.cells[column]) ? 1 : 0;
      auto value = ParseCell<double>(row.cells[column], {'.'});
      if (!value) value = ParseCell<double>(row.cells[column], {','});
      largest = std::max(largest, std::abs(value.value_or(0)));
      like_years += value && *value >= 1500 && *value <= 2500 ? 1 : 0;
    }
    has_column_of_reals |= integers == integers_before;
  }

  int64 cells = 0, integers = 0, like_years = 0;
  double largest = 0;
  bool has_column_of_reals = false;
};

}  // namespace

bool MayBeNames(const CsvSample::Row& row, CsvRows below,
                const std::function<bool(size_t)>& is_chosen) {
  std::vector<double> labels;
  Body body;
  bool counts_from_zero = true;
  for (size_t column = 0; column < row.Width(); ++column) {
    const std::string_view cell = row.cells[column];
    counts_from_zero &= cell == std::to_string(column);
    if (cell.empty() || (is_chosen && !is_chosen(column))) continue;
    if (!AreAllDigits(cell) || cell.size() > kLongestLabel) return false;
    labels.push_back(*ParseNumber<double>(cell));
    body.AddColumn(below, column);
  }
  const auto never = [&](auto order) {
    return std::adjacent_find(labels.begin(), labels.end(), order) == labels.end();
  };
  if (labels.empty()) return false;
  if (row.has_quotes && !below.front().has_quotes) return true;  // As R writes names.
  // pandas writes every real with a point, so its names stand out above a column of them.
  if (counts_from_zero && (row.Width() > 2 || body.has_column_of_reals)) return true;
  if (std::all_of(labels.begin(), labels.end(), IsYear) &&
      std::set(labels.begin(), labels.end()).size() == labels.size()) {
    if (labels.size() > 1) return 2 * body.like_years < body.cells;
    return body.like_years == 0 && (body.has_column_of_reals || labels[0] > 10 * body.largest);
  }
  if (!never(std::greater_equal()) && !never(std::less_equal())) return false;
  if (labels.size() < 2 || below.size() < 2 || body.integers == body.cells) return false;
  return (body.integers == 0 && (labels.size() > 2 || below.size() > 3)) ||
         std::min(labels.front(), labels.back()) > 10 * body.largest;
}

}  // namespace kaldi::internal
