// Telling a CSV file's title and header from its numbers.
#pragma once

#include <functional>
#include <span>
#include <string>

#include "util/formats/csv-dialect.h"

namespace kaldi::internal {

using CsvRows = std::span<const CsvSample::Row>;

/// It points into a sample.
struct CsvHeader {
  static CsvHeader At(const CsvSample::Row& names, CsvRows rows) {
    return {&names, rows.subspan(&names - rows.data() + 1)};
  }

  const CsvSample::Row* names = nullptr;  ///< Null if there are none.
  CsvRows data;
  /// The row above the names, if it may be the names too, with their units below it.
  const CsvSample::Row* more_names = nullptr;
};

/// Throws if another reading is plausible. If `is_chosen` is set, only those columns count,
/// and the user has said which is an index.
CsvHeader GuessHeader(const CsvSample& sample, const std::function<bool(size_t)>& is_chosen);

/// "1,5" on every line is two columns. This throws if something speaks for one column instead.
void CheckNotOneColumn(const CsvSample& sample);

size_t GreatestWidth(CsvRows rows);

/// pandas gives its index no name, and calls it "Unnamed: 0" once it has read that back.
inline bool NamesIndex(std::string_view name) {
  return name.empty() || name.starts_with("Unnamed: 0");
}

}  // namespace kaldi::internal
