#include "util/categories.h"

#include <cmath>
#include <set>

#include "base/number-text.h"
#include "util/formats/csv-cells.h"

namespace kaldi::internal {
namespace {

/// Finds what a column's values stand for in one alphabet. Each search gives -1 if it fails.
template <class Real>
class SymbolFinder {
 public:
  explicit SymbolFinder(const Names& alphabet) : alphabet_(alphabet) {
    for (const std::string& symbol : alphabet) values_.push_back(ValueOf(symbol));
  }

  int32 OfNumber(Real number) const {
    return PlaceIn(values_, [&](const std::optional<Real>& value) {
      return value && (*value == number || (std::isnan(*value) && std::isnan(number)));
    });
  }

  int32 OfSymbol(const std::string& symbol, bool ignores_case) const {
    const int32 same = PlaceIn(alphabet_, [&](const std::string& own) { return own == symbol; });
    if (same >= 0) return same;
    if (const std::optional<Real> value = ValueOf(symbol)) return OfNumber(*value);
    return PlaceIn(alphabet_, [&](const std::string& own) {
      return ignores_case && own == Lowercase(symbol);
    });
  }

 private:
  static std::optional<Real> ValueOf(const std::string& symbol) {
    const std::optional<Real> with_point = ParseCell<Real>(symbol, {'.'});
    return with_point ? with_point : ParseCell<Real>(symbol, {','});
  }
  template <class Items, class Test>
  static int32 PlaceIn(const Items& items, const Test& test) {
    const auto found = std::ranges::find_if(items, test);
    return found == items.end() ? -1 : static_cast<int32>(found - items.begin());
  }

  const Names& alphabet_;
  std::vector<std::optional<Real>> values_;
};

[[noreturn]] void ThrowUnknownSymbol(const StoredArray& array, int32 row, int32 col,
                                     const std::string& symbol, const Names& known) {
  constexpr size_t kMostListed = 24;
  std::string listed;
  for (size_t i = 0; i < std::min(known.size(), kMostListed); ++i)
    listed += (i == 0 ? "" : ", ") + Quoted(known[i], 20);
  CUMATRIX_THROW << "row " << row + 1 << ", "
                 << ColumnText(col, array.column_names.empty() ? "" : array.column_names[col])
                 << ": " << Quoted(symbol, 40) << " is not among the known symbols, " << listed
                 << (known.size() > kMostListed ? " and more" : "");
}

template <class Real>
Matrix<float> Recoded(const Alphabets& wanted, const StoredArray& array,
                      const Matrix<Real>& values) {
  const bool has_symbols = !array.alphabets.empty();
  std::vector<SymbolFinder<Real>> finders(wanted.begin(), wanted.end());
  std::vector<std::vector<int32>> new_index(array.alphabets.size());
  for (size_t col = 0; col < new_index.size(); ++col) {
    for (const std::string& symbol : array.alphabets[col])
      new_index[col].push_back(finders[col].OfSymbol(symbol, array.format == FileFormat::kFasta));
  }
  Matrix<float> indexes(values.NumRows(), values.NumCols(), kUndefined);
  for (int32 row = 0; row < values.NumRows(); ++row) {
    for (int32 col = 0; col < values.NumCols(); ++col) {
      const Real value = values(row, col);
      const size_t old = has_symbols ? SymbolIndex(value, array.alphabets, row, col) : 0;
      const int32 index = has_symbols ? new_index[col][old] : finders[col].OfNumber(value);
      if (index < 0)
        ThrowUnknownSymbol(array, row, col,
                           has_symbols ? array.alphabets[col][old] : NumberText(value),
                           wanted[col]);
      indexes(row, col) = static_cast<float>(index);
    }
  }
  return indexes;
}

}  // namespace

void Recode(const Alphabets& wanted, StoredArray* array) {
  CheckAlphabetsFit(wanted, array->NumCols());
  if (!array->alphabets.empty()) CheckAlphabetsFit(array->alphabets, array->NumCols());
  array->values = std::visit([&](const auto& values) { return Recoded(wanted, *array, values); },
                             array->values);
  array->alphabets = wanted;
}

Alphabets Merged(const Alphabets& a, const Alphabets& b) {
  if (a.empty() || b.empty()) return a.empty() ? b : a;
  CheckAlphabetsFit(a, std::ssize(b));
  Alphabets merged;
  for (size_t col = 0; col < a.size(); ++col) {
    std::set<std::string> symbols(a[col].begin(), a[col].end());
    symbols.insert(b[col].begin(), b[col].end());
    if (symbols.size() > kMostSymbols) {
      CUMATRIX_THROW << "column " << col + 1 << " has " << symbols.size()
                     << " symbols in all, which is past the limit of " << kMostSymbols;
    }
    merged.emplace_back(symbols.begin(), symbols.end());
  }
  return merged;
}

}  // namespace kaldi::internal
