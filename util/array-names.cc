#include "util/array-names.h"

#include <unordered_map>

#include "base/number-text.h"
#include "util/words.h"

namespace kaldi::internal {
namespace {

/// Where each wanted name is among the given, or -1. Two never share a place.
std::vector<int32> FindNames(const Names& wanted, const Names& given, bool ignores_case) {
  const auto key = [&](const std::string& name) { return ignores_case ? Lowercase(name) : name; };
  std::unordered_map<std::string, int32> unused;
  for (int32 place = 0; place < std::ssize(given); ++place)
    unused.emplace(key(given[place]), place);
  std::vector<int32> places;
  for (const std::string& name : wanted) {
    const auto found = unused.find(key(name));
    places.push_back(found == unused.end() ? -1 : std::exchange(found->second, -1));
  }
  return places;
}

/// Empty if the axis goes by place.
std::vector<int32> OrderOf(const Names& wanted, const Names& given, bool are_rows,
                           OtherNames others) {
  if (wanted.size() != given.size() || wanted.size() < 2 || wanted == given) return {};
  std::vector<int32> places;
  for (const bool ignores_case : {false, true}) {
    places = FindNames(wanted, given, ignores_case);
    if (std::count(places.begin(), places.end(), -1) == 0) return places;
  }
  if (others == OtherNames::kGoByPlace && *std::max_element(places.begin(), places.end()) < 0)
    return {};
  const size_t missing = std::find(places.begin(), places.end(), -1) - places.begin();
  const char* line = are_rows ? "row" : "column";
  CUMATRIX_THROW << "its " << line << "s have other names: none is left to match " << line << ' '
                 << missing + 1 << ", " << Quoted(wanted[missing], 40)
                 << ". Rename them, or to match them by place give "
                 << (are_rows ? "--csv-columns=2-" : "--csv-skip=N to skip the header");
}

}  // namespace

std::optional<StoredArray> Reordered(const StoredArray& array, const Names& columns,
                                     const Names& rows, OtherNames others) {
  const std::vector<int32> across = OrderOf(columns, array.column_names, false, others),
                           down = OrderOf(rows, array.row_names, true, OtherNames::kGoByPlace);
  if (across.empty() && down.empty()) return std::nullopt;
  StoredArray reordered = array;
  const auto reorder = [&]<class Real>(Matrix<Real>& values) {
    if (!across.empty()) values.CopyCols(Matrix<Real>(values), across.data());
    if (!down.empty()) values.CopyRows(Matrix<Real>(values), down.data());
  };
  std::visit(reorder, reordered.values);
  if (!across.empty()) reordered.column_names = columns;
  for (size_t col = 0; col < across.size() && !array.alphabets.empty(); ++col)
    reordered.alphabets[col] = array.alphabets[across[col]];
  if (!down.empty()) reordered.row_names = rows;
  return reordered;
}

void FollowNames(StoredArray* array, Names* columns, Names* rows, OtherNames others) {
  if (auto reordered = Reordered(*array, *columns, rows != nullptr ? *rows : Names(), others))
    *array = *std::move(reordered);
  if (columns->empty()) *columns = array->column_names;
  if (rows != nullptr && rows->empty()) *rows = array->row_names;
}

}  // namespace kaldi::internal
