// What the text of one cell means.
#pragma once

#include <optional>
#include <string_view>

namespace kaldi::internal {

struct NumberStyle {
  char decimal_mark = '.';
  bool other_mark_groups = false;  ///< As in 1,234.5 or 1.234,5.
  bool space_groups = false;       ///< As in 1 234,5. Apostrophes and no-break spaces always may.

  char OtherMark() const { return decimal_mark == '.' ? ',' : '.'; }
};

/// It also takes true and false, and the Unicode minus sign.
template <class Real>
std::optional<Real> ParseCell(std::string_view cell, const NumberStyle& style);

enum class CellKind {
  kEmpty,
  kMissing,     ///< Such as NA or #N/A.
  kNumber,      ///< With either decimal mark.
  kNumberLike,  ///< Such as 12%, $5 or a date: more likely a bad value than a name.
  kText
};

CellKind KindOfCell(std::string_view cell, bool space_groups);

bool IsIntegerCell(std::string_view cell);

}  // namespace kaldi::internal
