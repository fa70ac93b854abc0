#include "util/formats/detections-layout.h"

#include "base/kaldi-error.h"
#include "base/number-text.h"
#include "util/formats/csv-dialect.h"
#include "util/words.h"

namespace kaldi::internal {
namespace {

constexpr size_t kNeededNames = 3;
constexpr int kMostTitleRows = 50;

/// "POSITION_X" and "x [um]" are both "x".
std::string PlainName(std::string_view cell) {
  std::string name = Lowercase(Trimmed(cell.substr(0, cell.find_first_of("[("))));
  return name.starts_with("position_") ? name.substr(name.find('_') + 1) : name;
}

std::vector<size_t> ColumnsNamed(const CsvRecord& record, const std::string& name) {
  std::vector<size_t> exact, plain;
  for (size_t column = 0; column < record.cells.size(); ++column) {
    if (Lowercase(record.cells[column]) == name) exact.push_back(column);
    if (PlainName(record.cells[column]) == name) plain.push_back(column);
  }
  return exact.empty() ? plain : exact;
}

std::vector<std::string> WantedNames(const std::string& chosen) {
  if (chosen.empty()) return {"frame", "x", "y", "z"};
  std::vector<std::string> names;
  for (const std::string_view name : Split(chosen, ',')) names.push_back(Lowercase(name));
  if (names.size() < kNeededNames || names.size() > kNeededNames + 1 ||
      std::count(names.begin(), names.end(), "") > 0) {
    CUMATRIX_THROW << "--columns must name the frame, x, y and perhaps z, as in t,col,row, not "
                   << Quoted(chosen);
  }
  return names;
}

size_t CountNumbers(const CsvRecord& record) {
  return std::count_if(record.cells.begin(), record.cells.end(), [](std::string_view cell) {
    return KindOfCell(cell, false) == CellKind::kNumber;
  });
}

/// The row that has most of the names, by any of the separators.
struct NamesRow {
  size_t found = 0;
  CsvRecord record;
  std::optional<CsvScanner> after;

  void Search(CsvScanner scanner, const std::vector<std::string>& names) {
    CsvRecord row;
    for (int n = 0; n < kMostTitleRows && scanner.Next(&row); ++n) {
      const size_t count =
          std::count_if(names.begin(), names.begin() + kNeededNames,
                        [&](const std::string& name) { return !ColumnsNamed(row, name).empty(); });
      // A title may hold the words too, but the next row does not fit it.
      CsvRecord next;
      const bool fits = !CsvScanner(scanner).Next(&next) || next.cells.size() >= row.Width();
      if (count > found || (count == found && count > 0 && fits && !is_fitted))
        *this = {count, row, scanner, fits};
    }
  }

  bool is_fitted = false;
};

/// A row of several words above the numbers is taken for names, and not for a title. So is a first
/// comment with a word for each column.
std::optional<CsvRecord> NamesAboveNumbers(std::string_view text, CsvScanner scanner) {
  std::optional<CsvRecord> names;
  CsvRecord row, comment;
  while (scanner.Next(&row) && CountNumbers(row) < std::max<size_t>(2, row.Width() / 2)) {
    const auto words = std::count_if(row.cells.begin(), row.cells.end(),
                                     [](std::string_view cell) { return !cell.empty(); });
    if (words >= int64{kNeededNames} && (!names || row.Width() > names->Width())) names = row;
  }
  if (!names && text.starts_with("# ") &&
      CsvScanner(text.substr(2), 1, scanner.Separator()).Next(&comment) &&
      comment.Width() == row.Width() && CountNumbers(comment) == 0)
    return comment;
  return names;
}

DetectionsLayout MotLayout(CsvScanner scanner, bool has_chosen_names) {
  constexpr size_t kFewestColumns = 6, kUsualColumns = 10;
  CsvScanner start = scanner;
  CsvRecord row;
  for (; scanner.Next(&row) && CountNumbers(row) < 2; start = scanner) {
  }
  if (row.cells.empty()) CUMATRIX_THROW << "it is empty";
  // Features may follow. Such a row must show what it is by an unknown identity or position.
  const auto is_unknown = [&](size_t column) {
    return ParseCell<double>(row.cells[column], {}) == -1;
  };
  if (has_chosen_names || CountNumbers(row) < kFewestColumns ||
      (row.Width() > kUsualColumns && !is_unknown(1) && !is_unknown(kUsualColumns - 1))) {
    CUMATRIX_THROW
        << "no row names the columns frame, x and y (--columns can give other names), and line "
        << row.line << " is not one of MOTChallenge's";
  }
  return {start, {}, true, {}};
}

}  // namespace

DetectionsLayout FindDetectionsLayout(std::string_view text, const CsvOptions& options) {
  const std::vector<std::string> names = WantedNames(options.columns);
  const CsvScanner guessed = StartScanning(text, options);
  NamesRow best;
  const std::string separators =
      guessed.Separator() + std::string(options.separator == "auto" ? ",;\t " : "");
  for (const char separator : separators) best.Search(guessed.With(separator), names);
  // NumPy writes the names as a comment.
  if (best.found == 0 && text.starts_with("# "))
    best.Search({text.substr(2), 1, guessed.Separator()}, names);

  if (best.found == 0) {
    const std::optional<CsvRecord> other_names = NamesAboveNumbers(text, guessed);
    if (!other_names) return MotLayout(guessed, !options.columns.empty());
    best.record = *other_names;
  }
  const CsvRecord& header = best.record;
  // MOTChallenge's own x, y and z are not the box's.
  if (options.columns.empty() && ColumnsNamed(header, "bb_left") == std::vector<size_t>{2})
    return MotLayout(best.after.value_or(guessed), false);

  DetectionsLayout layout{best.after.value_or(guessed), {header}, false, {}};
  for (size_t n = 0; n < names.size(); ++n) {
    if (std::vector<size_t> columns = ColumnsNamed(header, names[n]); !columns.empty()) {
      layout.columns.push_back(std::move(columns));
    } else if (n < kNeededNames || !options.columns.empty()) {
      CUMATRIX_THROW << "line " << header.line << " has no column " << Quoted(names[n], 40)
                     << ", only " << Quoted(header.text, 120) << "; --columns can give other names";
    }
  }
  constexpr size_t kMostHeadings = 4;
  CsvRecord row;
  for (CsvScanner ahead = layout.rows;
       layout.headings.size() < kMostHeadings && ahead.Next(&row) && CountNumbers(row) == 0;
       layout.rows = ahead) {
    if (row.Width() > 0) layout.headings.push_back(row);
  }
  return layout;
}

}  // namespace kaldi::internal
