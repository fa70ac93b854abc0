// Finding where the numbers of a CSV file start, and which columns hold them.
#pragma once

#include <string>
#include <vector>

#include "util/array-options.h"
#include "util/formats/csv-header.h"

namespace kaldi::internal {

struct CsvLayout {
  CsvScanner rows;       ///< Just before the first row of numbers.
  size_t width = 0;      ///< Every row has this many cells, and then only empty ones.
  int64 width_line = 0;  ///< The header, or else the first row.
  bool has_header = false;
  std::vector<size_t> columns;     ///< Those to read, from 0.
  std::vector<std::string> names;  ///< Of those, if there is a header.
  size_t index_columns = 0;        ///< The first columns, if they only name the rows.
  int64 upper_header_line = 0;     ///< If there are two rows of names.
};

/// Throws if another reading is plausible.
CsvLayout FindLayout(const CsvScanner& start, const CsvOptions& options);

/// The same where the header is known, and has data. `sample` is of the rows from `start` on.
CsvLayout LayoutWith(const CsvHeader& header, const CsvSample& sample, const CsvScanner& start,
                     const CsvOptions& options);

/// Whether --csv-columns has a name, so that there must be a header.
bool ChoosesByName(const CsvOptions& options);

}  // namespace kaldi::internal
