// Finding how a CSV file separates its cells and writes its numbers.
#pragma once

#include <algorithm>
#include <vector>

#include "util/array-options.h"
#include "util/formats/csv-cells.h"
#include "util/formats/csv-records.h"

namespace kaldi::internal {

/// The first rows, by which a file is judged.
struct CsvSample {
  static constexpr size_t kMaxRows = 200;

  struct Row : CsvRecord {
    explicit Row(const CsvScanner& before) : start(before) {}

    size_t Count(CellKind kind) const { return std::count(kinds.begin(), kinds.end(), kind); }
    size_t Filled() const { return kinds.size() - Count(CellKind::kEmpty); }

    CsvScanner start;
    std::vector<CellKind> kinds;
  };

  static bool TakesMore(size_t rows, size_t bytes) {
    constexpr size_t kMinRows = 8, kEnoughBytes = size_t{1} << 18;
    return rows < (bytes < kEnoughBytes ? kMaxRows : kMinRows);
  }

  /// It leaves out rows of only empty cells.
  explicit CsvSample(CsvScanner scanner);

  char separator;
  std::vector<Row> rows;
};

/// A scanner with the file's separator, past the lines that are to be skipped. If nothing names the
/// separator, `guess` finds it, or else the numbers do.
CsvScanner StartScanning(std::string_view text, const CsvOptions& options,
                         char (*guess)(const CsvScanner&) = nullptr);

/// Looks at `columns` of all the rows. Throws if they could be read in two ways.
NumberStyle FindNumberStyle(CsvScanner rows, const std::vector<size_t>& columns,
                            const CsvOptions& options);

}  // namespace kaldi::internal
