// Finding the separator, the header and the columns of a table that holds text.
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "util/formats/csv-layout.h"

namespace kaldi::internal {

struct CsvTextLayout : CsvLayout {
  /// Places among `columns`: the first that holds text, and the first that seems to be measured.
  size_t text_column = 0;
  std::optional<size_t> column_of_reals;
};

/// Nothing if no chosen column holds text. Throws if another reading is plausible.
std::optional<CsvTextLayout> FindTextLayout(std::string_view text, const CsvOptions& options);

}  // namespace kaldi::internal
