#include "util/formats/csv-dialect.h"

#include <array>

#include "base/kaldi-error.h"
#include "base/number-text.h"
#include "util/words.h"

namespace kaldi::internal {
namespace {

// Between commas or spaces, "10 200" is more likely two numbers than one.
bool SpaceMayGroup(char separator) { return separator != ',' && separator != ' '; }

/// How well a separator does. In order: rows of only numbers, rows that have a label too, digits
/// read, and rows where white space may just be trailing.
std::array<size_t, 4> Score(const CsvSample& sample) {
  std::array<size_t, 4> score{};
  for (const CsvSample::Row& row : sample.rows) {
    if (row.cells.size() < 2 || row.Count(CellKind::kNumber) == 0) continue;
    if (IsSpace(sample.separator) && row.Filled() < 2) {
      ++score[3];
      continue;
    }
    const size_t others = row.Count(CellKind::kText) + row.Count(CellKind::kNumberLike);
    if (others == 0) ++score[0];
    if (others == 1 && row.kinds[0] > CellKind::kNumber) ++score[1];
    // Between tabs, a label may have spaces and digits of its own.
    if (sample.separator == ' ' && row.text.find('\t') != std::string_view::npos) continue;
    for (size_t i = 0; i < row.cells.size(); ++i) {
      if (row.kinds[i] != CellKind::kNumber) continue;
      score[2] += std::count_if(row.cells[i].begin(), row.cells[i].end(), IsDigit);
    }
  }
  return score;
}

char GuessSeparator(const CsvScanner& scanner, bool has_decimal_commas) {
  const bool may_be_comma =
      !has_decimal_commas || scanner.Rest().find('"') != std::string_view::npos;
  char best = may_be_comma ? ',' : ';';
  std::array<size_t, 4> best_score{};
  for (const char candidate : {'\t', ';', ',', ' '}) {
    if (candidate == ',' && !may_be_comma) continue;
    const CsvSample sample(scanner.With(candidate));
    const auto score = Score(sample);
    if (score <= best_score) continue;
    // Above a single column, the spaces are those of a title.
    if (candidate == ' ' && score[0] == 0 && sample.rows.back().cells.size() == 1) continue;
    best = candidate;
    best_score = score;
  }
  return best;
}

/// Gathers what cells say about the decimal mark.
class MarkSurvey {
 public:
  explicit MarkSurvey(char separator) : separator_(separator) {
    style_.space_groups = SpaceMayGroup(separator);
  }

  void Add(std::string_view cell, int64 line) {
    if (is_decided_ ? cell.find(style_.OtherMark()) == std::string_view::npos
                    : cell.find_first_of(".,") == std::string_view::npos) {
      return;
    }
    const bool fits_point = Fits(cell, '.', true), fits_comma = Fits(cell, ',', true);
    if (fits_point && fits_comma && !is_decided_ && IsDoubtful(cell) && doubtful_line_ == 0) {
      doubtful_ = cell;
      doubtful_line_ = line;
    }
    if (fits_point == fits_comma) return;
    const char mark = fits_point ? '.' : ',';
    if (!std::exchange(is_decided_, true)) style_.decimal_mark = mark;
    if (mark == style_.decimal_mark && !Fits(cell, mark, false)) style_.other_mark_groups = true;
  }

  NumberStyle Conclude() {
    if (is_decided_) return style_;
    if (doubtful_line_ != 0) {
      CUMATRIX_THROW << "line " << doubtful_line_ << ": " << Quoted(doubtful_, 40)
                     << " could have decimals or thousands, and no cell says which; give "
                        "--csv-decimal=point or --csv-decimal=comma";
    }
    style_.decimal_mark = UsualMark();
    return style_;
  }

 private:
  bool Fits(std::string_view cell, char mark, bool groups) const {
    return ParseCell<double>(cell, {mark, groups, style_.space_groups}).has_value();
  }
  // Spreadsheets separate with semicolons where the comma is the decimal mark.
  char UsualMark() const { return separator_ == ';' ? ',' : '.'; }
  bool IsDoubtful(std::string_view cell) const { return !Fits(cell, UsualMark(), false); }

  const char separator_;
  NumberStyle style_;
  bool is_decided_ = false;
  std::string_view doubtful_;
  int64 doubtful_line_ = 0;
};

}  // namespace

CsvSample::CsvSample(CsvScanner scanner) : separator(scanner.Separator()) {
  const size_t total = scanner.Rest().size();
  while (TakesMore(rows.size(), total - scanner.Rest().size())) {
    Row row(scanner);
    if (!scanner.Next(&row)) return;
    if (row.Width() == 0) continue;
    for (const std::string_view cell : row.cells) {
      row.kinds.push_back(KindOfCell(cell, SpaceMayGroup(separator)));
    }
    rows.push_back(std::move(row));
  }
}

CsvScanner StartScanning(std::string_view text, const CsvOptions& options,
                         char (*guess)(const CsvScanner&)) {
  CsvScanner scanner(text, 1, ',');
  for (int32 i = 0; i < options.skip && !scanner.Rest().empty(); ++i) scanner.TakeLine();
  char separator = 0;
  // Excel takes such a first line as naming the separator.
  if (const std::string_view first = CsvScanner(scanner).TakeLine();
      first.size() == 5 && first.starts_with("sep=")) {
    separator = scanner.TakeLine().back();
  }
  constexpr std::pair<std::string_view, char> kSeparators[] = {{"comma", ','},
                                                               {"semicolon", ';'},
                                                               {"tab", '\t'},
                                                               {"space", ' '},
                                                               {"none", CsvScanner::kNoSeparator}};
  for (const auto& [name, character] : kSeparators) {
    if (options.separator == name) separator = character;
  }
  if (separator == 0 && guess != nullptr) separator = guess(scanner);
  return scanner.With(separator != 0 ? separator
                                     : GuessSeparator(scanner, options.decimal == "comma"));
}

NumberStyle FindNumberStyle(CsvScanner rows, const std::vector<size_t>& columns,
                            const CsvOptions& options) {
  const char separator = rows.Separator();
  if (options.decimal != "auto") {
    return {options.decimal == "point" ? '.' : ',', true, SpaceMayGroup(separator)};
  }
  MarkSurvey survey(separator);
  const bool cells_may_have_commas =
      rows.Rest().find(separator == ',' ? '"' : ',') != std::string_view::npos;
  if (!cells_may_have_commas && separator != ';') return survey.Conclude();
  for (CsvRecord record; rows.Next(&record);) {
    for (const size_t column : columns) {
      if (column >= record.cells.size()) break;  // Reading the row will report that.
      survey.Add(record.cells[column], record.line);
    }
  }
  return survey.Conclude();
}

}  // namespace kaldi::internal
