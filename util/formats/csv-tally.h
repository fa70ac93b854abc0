// Judging a table that may hold text, by how often each cell recurs in its column.
#pragma once

#include <optional>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "util/formats/csv-records.h"

namespace kaldi::internal {

/// It points into the text.
class CsvTally {
 public:
  static bool TakesMore(int64 rows, int64 columns) {
    constexpr int64 kFewestRows = 16, kEnoughCells = 1 << 18;
    return rows < kFewestRows || rows * columns < kEnoughCells;
  }

  /// Counts `columns` of as many rows as it takes to judge. Rows may be ragged.
  CsvTally(CsvScanner rows, std::vector<size_t> columns, bool is_one_column);

  /// The place among the columns of the first that holds text, and not just mistyped numbers.
  std::optional<size_t> FirstTextColumn() const;
  /// The same for one that has numbers with fractions, and no text.
  std::optional<size_t> FirstColumnOfReals() const;
  /// Whether the row above those that were counted names the columns. Nothing if that is in doubt.
  std::optional<bool> IsHeader(const CsvRecord& above) const;

 private:
  struct Column {
    void CountKinds(bool may_be_whole_rows);
    bool HoldsText() const;

    std::unordered_map<std::string_view, int64> counts;
    int64 cells = 0, singles = 0, words = 0, recurring_words = 0, numbers = 0, reals = 0;
  };

  /// Those that share no cell with another.
  int64 CountLoneRows() const;

  CsvScanner start_;
  std::vector<size_t> places_;
  std::vector<Column> columns_;
  int64 rows_ = 0;
};

}  // namespace kaldi::internal
