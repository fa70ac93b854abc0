#include "util/formats/symbols.h"

#include <cmath>

#include "base/number-text.h"

namespace kaldi::internal {

std::string ColumnText(size_t column, std::string_view name) {
  return "column " + std::to_string(column + 1) +
         (name.empty() ? "" : " (" + Quoted(name, 40) + ')');
}

void CheckAlphabetsFit(const Alphabets& alphabets, int64 columns) {
  if (std::ssize(alphabets) == columns) return;
  CUMATRIX_THROW << "expected " << Counted(std::ssize(alphabets), "column") << " of symbols, found "
                 << columns;
}

size_t SymbolIndex(double value, const Alphabets& alphabets, int32 row, int32 col) {
  const int64 count = std::ssize(alphabets[col]);
  if (value >= 0 && value < static_cast<double>(count) && value == std::floor(value))
    return static_cast<size_t>(value);
  CUMATRIX_THROW << "row " << row + 1 << ", column " << col + 1 << " is " << NumberText(value)
                 << ", which is no index among " << Counted(count, "symbol");
}

void SetIndexes(const std::vector<uint8>& indexes, bool as_doubles, RawArray* array) {
  if (as_doubles) array->values.emplace<HostValues<double>>();
  const auto copy = [&](auto& values) {
    values.resize(std::ssize(indexes));
    std::ranges::copy(indexes, values.data());
  };
  std::visit(copy, array->values);
  array->element_type = "symbol";
  array->is_all_of_file = false;
}

}  // namespace kaldi::internal
