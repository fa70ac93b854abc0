#include "util/formats/csv-layout.h"

#include <numeric>

#include "base/kaldi-error.h"
#include "base/number-text.h"
#include "util/formats/csv-header.h"
#include "util/words.h"

namespace kaldi::internal {
namespace {

using Row = CsvSample::Row;

/// An item of --csv-columns: a name, or numbers from 1 with an end that may be open.
struct ColumnChoice {
  explicit ColumnChoice(std::string_view item) : text(item) {
    const std::vector<std::string_view> ends = Split(item, '-');
    is_name = ends.size() > 2 || !AreAllDigits(ends.front()) ||
              !(ends.back().empty() || AreAllDigits(ends.back()));
    first = ParseNumber<uint32>(ends.front()).value_or(0);
    if (!ends.back().empty()) last = ParseNumber<uint32>(ends.back()).value_or(0);
  }
  bool Covers(size_t column) const {
    return !is_name && column + 1 >= first && column < last.value_or(SIZE_MAX);
  }
  /// Throws unless the numbers are those of columns.
  size_t LastOf(size_t width) const {
    const size_t end = last.value_or(width);
    if (first >= 1 && first <= end && end <= width) return end;
    CUMATRIX_THROW << "--csv-columns has " << Quoted(text) << ", but the columns are 1 to "
                   << width;
  }

  std::string_view text;
  bool is_name;
  size_t first;
  std::optional<size_t> last;
};

using Choices = std::vector<ColumnChoice>;

template <class Test>
const Row& FirstRow(CsvRows rows, const Test& test, const Row& otherwise) {
  const auto found = std::find_if(rows.begin(), rows.end(), test);
  return found != rows.end() ? *found : otherwise;
}

Choices ChoicesOf(const CsvOptions& options) {
  Choices choices;
  for (const std::string_view item : Split(options.columns, ',')) {
    if (!options.columns.empty()) choices.emplace_back(item);
  }
  return choices;
}

CsvHeader FindHeader(const CsvSample& sample, const CsvOptions& options) {
  const CsvRows rows = sample.rows;
  const Choices choices = ChoicesOf(options);
  for (const ColumnChoice& choice : choices) {
    if (!choice.is_name) continue;
    const auto has_name = [&](const Row& row) {
      return std::count(row.cells.begin(), row.cells.end(), choice.text) > 0;
    };
    const auto is_full = [&](const Row& row) { return row.Width() >= rows.back().Width(); };
    return CsvHeader::At(FirstRow(rows, has_name, FirstRow(rows, is_full, rows[0])), rows);
  }
  for (const ColumnChoice& choice : choices) choice.LastOf(GreatestWidth(rows));
  if (options.header == "false") return {nullptr, rows};
  if (options.header == "true") {
    return CsvHeader::At(FirstRow(
                             rows, [](const Row& row) { return row.Filled() > 1; }, rows[0]),
                         rows);
  }
  if (choices.empty()) return GuessHeader(sample, nullptr);
  return GuessHeader(sample, [&](size_t column) {
    return std::any_of(choices.begin(), choices.end(),
                       [&](const ColumnChoice& choice) { return choice.Covers(column); });
  });
}

size_t ColumnNamed(std::string_view name, const Row& header) {
  const std::vector<std::string_view> names(header.cells.data(),
                                            header.cells.data() + header.Width());
  const auto uses = std::count(names.begin(), names.end(), name);
  if (uses == 1) return std::find(names.begin(), names.end(), name) - names.begin();
  const std::string_view meant = uses == 0 ? Likeliest(name, names) : "";
  CUMATRIX_THROW << "line " << header.line << " names " << Counted(uses, "column") << ' '
                 << Quoted(name) << (meant.empty() ? "" : "; did you mean " + Quoted(meant) + '?');
}

void ChooseAsAsked(const Choices& choices, const CsvHeader& header, CsvLayout* layout) {
  for (const ColumnChoice& choice : choices) {
    if (choice.is_name) {
      layout->columns.push_back(ColumnNamed(choice.text, *header.names));
      continue;
    }
    const size_t last = choice.LastOf(layout->width);
    for (size_t column = choice.first; column <= last; ++column)
      layout->columns.push_back(column - 1);
  }
}

void ChooseAllButIndex(const CsvHeader& header, CsvLayout* layout) {
  size_t first = 0;
  while (header.names != nullptr && first + 1 < layout->width &&
         NamesIndex(header.names->cells[first]))
    ++first;
  layout->columns.resize(layout->width - first);
  std::iota(layout->columns.begin(), layout->columns.end(), first);
  layout->index_columns = first;
  if (first == 0) return;
  for (const Row& row : header.data) {
    if (row.kinds[0] != CellKind::kNumber || IsIntegerCell(row.cells[0])) continue;
    CUMATRIX_THROW
        << "column 1 has no name, as pandas' index has none, but line " << row.line << " has "
        << Quoted(row.cells[0], 40)
        << " in it; give --csv-columns=2- to leave it out, or --csv-columns=1- to read it";
  }
  if (const Row& top = header.data.front();
      top.cells[0].empty() && !header.data.back().cells[0].empty()) {
    CUMATRIX_THROW << "line " << top.line
                   << " has no index, as if it were a second header; if so, give "
                   << "--csv-skip=" << top.line << " --csv-columns=2-";
  }
}

// Either of two rows may be the one that tells the columns apart, so a name has both.
void NameColumns(const CsvHeader& header, CsvLayout* layout) {
  const Row* upper = header.more_names;
  if (upper != nullptr) layout->upper_header_line = upper->line;
  for (const size_t column : layout->columns) {
    layout->names.push_back((upper != nullptr ? std::string(upper->cells[column]) + ' ' : "") +
                            std::string(header.names->cells[column]));
  }
}

/// NumPy writes a header as a comment: the last one above the numbers, with a word for each column.
void NameByComment(CsvScanner lines, CsvLayout* layout) {
  std::string_view last;
  while (lines.Rest().starts_with("# ")) last = lines.TakeLine();
  CsvRecord comment;
  if (last.empty() || !CsvScanner(last.substr(2), 1, lines.Separator()).Next(&comment) ||
      comment.Width() != layout->width ||
      std::any_of(comment.cells.begin(), comment.cells.end(), [](std::string_view cell) {
        return KindOfCell(cell, false) == CellKind::kNumber;
      }))
    return;
  for (const size_t column : layout->columns) layout->names.emplace_back(comment.cells[column]);
}

}  // namespace

CsvLayout FindLayout(const CsvScanner& start, const CsvOptions& options) {
  const CsvSample sample(start);
  if (sample.rows.empty()) CUMATRIX_THROW << "there are no numbers: the input is empty";
  if (options.separator == "auto") CheckNotOneColumn(sample);
  const CsvHeader header = FindHeader(sample, options);
  if (const Row& last = sample.rows.back(); header.data.empty()) {
    CUMATRIX_THROW << "there is no row of numbers up to line " << last.line
                   << ", which starts with " << Quoted(last.cells[0], 40)
                   << (sample.rows.size() == CsvSample::kMaxRows
                           ? "; --csv-skip=N skips a longer preamble"
                           : "");
  }
  return LayoutWith(header, sample, start, options);
}

bool ChoosesByName(const CsvOptions& options) {
  return std::ranges::any_of(ChoicesOf(options), &ColumnChoice::is_name);
}

CsvLayout LayoutWith(const CsvHeader& header, const CsvSample& sample, const CsvScanner& start,
                     const CsvOptions& options) {
  const Choices choices = ChoicesOf(options);
  const bool has_header = header.names != nullptr;
  const Row& model = has_header ? *header.names : header.data.front();
  const size_t width =
      has_header ? model.Width() : std::min(model.cells.size(), GreatestWidth(header.data));
  // Rows of empty cells under a header, or at the very top, are the reader's to judge.
  const bool is_at_top = header.data.size() == sample.rows.size();
  CsvLayout layout{is_at_top ? start : model.start, width, model.line, has_header, {}, {}};
  if (CsvRecord names; has_header) layout.rows.Next(&names);
  choices.empty() ? ChooseAllButIndex(header, &layout) : ChooseAsAsked(choices, header, &layout);
  if (has_header) NameColumns(header, &layout);
  if (!has_header && is_at_top) NameByComment(start, &layout);
  return layout;
}

}  // namespace kaldi::internal
