#include "util/formats/csv-categories.h"

#include <map>

#include "base/number-text.h"
#include "util/formats/csv-quotes.h"
#include "util/formats/csv-rows.h"
#include "util/formats/csv-text-layout.h"
#include "util/formats/symbols.h"

namespace kaldi::internal {
namespace {

class SymbolReader {
 public:
  SymbolReader(const CsvTextLayout& layout, const CsvOptions& options)
      : layout_(layout),
        options_(options),
        fills_empty_(options.empty != "error" && options.empty != "skip"),
        seen_(layout.columns.size()) {}

  RawArray Read(const std::string& name, Precision precision) && {
    const auto add_row = [&](const CsvRecord& record) {
      for (size_t i = 0; i < seen_.size(); ++i) indexes_.push_back(IndexOf(record, i));
    };
    RawArray array = ReadCsvRows(name, layout_, options_, {fills_empty_, kAdvice}, add_row);
    for (std::string& column_name : array.column_names) column_name = WithSingleQuotes(column_name);
    array.alphabets = SortSymbols();
    SetIndexes(indexes_, precision == Precision::kDouble, &array);
    if (layout_.column_of_reals) {
      KALDI_WARN << name << ": the numbers of " << TextOf(*layout_.column_of_reals)
                 << " are read as symbols, since " << TextOf(layout_.text_column)
                 << " holds text; --csv-columns can leave either out";
    }
    return array;
  }

 private:
  static constexpr const char* kAdvice = "--csv-empty=missing or any other symbol";

  std::string TextOf(size_t i) const {
    return ColumnText(layout_.columns[i], layout_.names.empty() ? "" : layout_.names[i]);
  }

  std::string TitleAdvice(const CsvRecord& record) const {
    if (record.line != layout_.width_line) return "";
    return ", or if the line is a title give --csv-skip=" + std::to_string(record.line);
  }

  /// Symbols are numbered as they come, until all are known.
  uint8 IndexOf(const CsvRecord& record, size_t i) {
    std::string_view symbol = record.cells[layout_.columns[i]];
    if (symbol.empty() && !fills_empty_) {
      CUMATRIX_THROW << "line " << record.line << ", " << TextOf(i)
                     << ": the cell is empty; say what that means with " << kAdvice
                     << TitleAdvice(record);
    }
    if (symbol.find('"') != std::string_view::npos) symbol = unquoted_ = WithSingleQuotes(symbol);
    if (symbol.empty()) symbol = Trimmed(options_.empty);
    auto& seen = seen_[i];
    if (const auto found = seen.find(symbol); found != seen.end()) return found->second;
    if (seen.size() == kMostSymbols) {
      CUMATRIX_THROW << "line " << record.line << ": " << TextOf(i) << " is past the limit of "
                     << kMostSymbols << " symbols"
                     << (i == layout_.text_column ? ""
                                                  : ", as which it is read since " +
                                                        TextOf(layout_.text_column) + " holds text")
                     << "; if it is an id or a measurement, choose the others with --csv-columns";
    }
    return seen.emplace(symbol, static_cast<uint8>(seen.size())).first->second;
  }

  Alphabets SortSymbols() {
    Alphabets alphabets(seen_.size());
    std::vector<std::vector<uint8>> sorted_index(seen_.size());
    for (size_t i = 0; i < seen_.size(); ++i) {
      sorted_index[i].resize(seen_[i].size());
      for (const auto& [symbol, index] : seen_[i]) {
        sorted_index[i][index] = static_cast<uint8>(alphabets[i].size());
        alphabets[i].push_back(symbol);
      }
    }
    for (size_t n = 0; n < indexes_.size(); ++n)
      indexes_[n] = sorted_index[n % seen_.size()][indexes_[n]];
    return alphabets;
  }

  const CsvTextLayout& layout_;
  const CsvOptions& options_;
  const bool fills_empty_;
  std::vector<std::map<std::string, uint8, std::less<>>> seen_;
  std::vector<uint8> indexes_;
  std::string unquoted_;
};

}  // namespace

std::optional<RawArray> ReadCategories(std::string_view text, const std::string& name,
                                       const ArrayReadOptions& options) {
  const std::optional<CsvTextLayout> layout = FindTextLayout(text, options.csv);
  if (!layout) return std::nullopt;
  return SymbolReader(*layout, options.csv).Read(name, options.precision);
}

}  // namespace kaldi::internal
