#include "util/formats/csv-cells.h"

#include <string>

#include "base/number-text.h"
#include "util/words.h"

namespace kaldi::internal {
namespace {

constexpr std::string_view kMinusSign = "\u2212", kNoBreakSpace = "\u00A0";
constexpr size_t kLongestWord = 8;

bool TakeAny(std::string_view* text, std::initializer_list<std::string_view> starts) {
  for (const std::string_view start : starts) {
    if (!text->starts_with(start)) continue;
    text->remove_prefix(start.size());
    return true;
  }
  return false;
}

size_t MoveDigits(std::string_view* from, std::string* to) {
  const size_t count = std::find_if_not(from->begin(), from->end(), IsDigit) - from->begin();
  to->append(from->substr(0, count));
  from->remove_prefix(count);
  return count;
}

bool TakeGroupMark(std::string_view* text, const NumberStyle& style) {
  const char other = style.OtherMark();
  return (style.other_mark_groups && TakeAny(text, {{&other, 1}})) ||
         (style.space_groups && TakeAny(text, {" "})) ||
         TakeAny(text, {"'", "\u2019", kNoBreakSpace, "\u202F", "\u2009", /*Windows-1252*/ "\xA0"});
}

/// The number as ParseNumber takes it. Empty if its marks are not those of `style`.
std::string PlainNumber(std::string_view cell, const NumberStyle& style) {
  while (TakeAny(&cell, {kNoBreakSpace})) continue;
  while (cell.ends_with(kNoBreakSpace)) cell.remove_suffix(kNoBreakSpace.size());
  std::string plain = TakeAny(&cell, {"-", kMinusSign}) ? "-" : TakeAny(&cell, {"+"}) ? "+" : "";
  const bool starts_with_zero = cell.starts_with('0');
  const size_t first_group = MoveDigits(&cell, &plain);
  while (first_group >= 1 && first_group <= 3 && !starts_with_zero && TakeGroupMark(&cell, style)) {
    if (MoveDigits(&cell, &plain) != 3) return "";
  }
  if (TakeAny(&cell, {{&style.decimal_mark, 1}})) {
    plain += '.';
    if (MoveDigits(&cell, &plain) == 0 && style.decimal_mark == ',') return "";
  }
  return cell.find_first_of(".,") == std::string_view::npos ? plain.append(cell) : "";
}

bool IsAnyOf(std::string_view cell, std::initializer_list<std::string_view> lowercase) {
  return cell.size() <= kLongestWord &&
         std::find(lowercase.begin(), lowercase.end(), Lowercase(cell)) != lowercase.end();
}

}  // namespace

template <class Real>
std::optional<Real> ParseCell(std::string_view cell, const NumberStyle& style) {
  if (style.decimal_mark == '.') {
    if (const auto number = ParseNumber<Real>(cell)) return number;
  }
  if (const auto number = ParseNumber<Real>(PlainNumber(cell, style))) return number;
  if (IsAnyOf(cell, {"true"})) return 1;
  if (IsAnyOf(cell, {"false"})) return 0;
  return std::nullopt;
}

CellKind KindOfCell(std::string_view cell, bool space_groups) {
  if (cell.empty()) return CellKind::kEmpty;
  if (ParseCell<double>(cell, {'.', true, space_groups}) ||
      ParseCell<double>(cell, {',', true, space_groups})) {
    return CellKind::kNumber;
  }
  if (IsAnyOf(cell, {"na", "n/a", "#n/a", "<na>", "null", "none"})) return CellKind::kMissing;
  // A spreadsheet's errors, such as #DIV/0! and #NV, and what people type for no value.
  const bool has_lowercase =
      std::any_of(cell.begin(), cell.end(), [](char c) { return c >= 'a' && c <= 'z'; });
  if ((cell.starts_with('#') && cell.size() > 1 && !has_lowercase) ||
      IsAnyOf(cell, {"?", "-", ".", "∞", "-∞"})) {
    return CellKind::kNumberLike;
  }
  while (TakeAny(&cell, {"-", "+", kMinusSign, ".", "(", "[", "\"", "'", "=", "<", ">", "~", " ",
                         "$", "€", "£"})) {
    continue;
  }
  return !cell.empty() && IsDigit(cell[0]) ? CellKind::kNumberLike : CellKind::kText;
}

bool IsIntegerCell(std::string_view cell) {
  TakeAny(&cell, {"-"});
  return AreAllDigits(cell);
}

template std::optional<float> ParseCell(std::string_view, const NumberStyle&);
template std::optional<double> ParseCell(std::string_view, const NumberStyle&);

}  // namespace kaldi::internal
