// Going through the rows of a CSV file, whatever its cells hold.
#pragma once

#include <functional>
#include <string>

#include "util/formats/csv-layout.h"
#include "util/formats/raw-array.h"

namespace kaldi::internal {

struct EmptyCells {
  bool have_value;
  const char* advice;  ///< The options that would give them one.
};

/// Calls add_row() on each row, which has all the layout's cells, and returns all of the array but
/// its values. `name` is the file's, for warnings.
RawArray ReadCsvRows(const std::string& name, const CsvLayout& layout, const CsvOptions& options,
                     EmptyCells empty_cells, const std::function<void(const CsvRecord&)>& add_row);

}  // namespace kaldi::internal
