#include "util/formats/csv-text-layout.h"

#include <map>
#include <numeric>
#include <set>

#include "base/kaldi-error.h"
#include "base/number-text.h"
#include "util/formats/csv-quotes.h"
#include "util/formats/csv-tally.h"
#include "util/words.h"

namespace kaldi::internal {
namespace {

struct UsualRow {
  explicit UsualRow(CsvRows rows) {
    std::map<size_t, size_t> counts;
    for (const CsvSample::Row& row : rows) {
      if (++counts[row.cells.size()] < count) continue;
      cells = row.cells.size();
      count = counts[cells];
    }
  }

  size_t cells = 0;
  size_t count = 0;  ///< Of the rows that have that many.
};

/// The one that cuts most rows alike. Symbols often have spaces, so those are the last resort.
char GuessTextSeparator(const CsvScanner& scanner) {
  char best = CsvScanner::kNoSeparator;
  size_t best_count = 0;
  for (const char candidate : {'\t', ';', ',', '|', ' '}) {
    if (candidate == ' ' && best_count > 0) break;
    const CsvSample sample(scanner.With(candidate));
    const UsualRow usual(sample.rows);
    if (usual.cells < 2 || 2 * usual.count < sample.rows.size() || usual.count <= best_count)
      continue;
    best = candidate;
    best_count = usual.count;
  }
  return best;
}

/// The first row that is no title. A title has one cell, or has too few and a blank line below.
size_t EndOfTitle(CsvRows rows) {
  const size_t width = UsualRow(rows).cells;
  if (width == 1) return 0;
  size_t end = 0;
  for (size_t i = 0; i + 2 < rows.size(); ++i) {
    if (rows[i].Width() > 1 && rows[i].cells.size() >= width) break;
    if ((rows[i].Width() == 1 && end == i) || rows[i + 1].blank_lines > 0) end = i + 1;
  }
  return end;
}

/// Whether every cell is in quotes, and some could do without.
bool IsQuotedByChoice(const CsvRecord& record) {
  const auto is_quoted = [&](std::string_view cell) {
    return cell.empty() || (cell.data() > record.text.data() && cell.data()[-1] == '"');
  };
  const auto needs_quotes = [](std::string_view cell) { return NeedsQuotes(cell, true); };
  return std::ranges::all_of(record.cells, is_quoted) &&
         !std::ranges::all_of(record.cells, needs_quotes);
}

/// Whether the index of pandas or R, or quotes that no data has, mark the row as a header.
bool IsMarkedAsHeader(const CsvSample::Row& top, CsvRows below) {
  std::set<std::string_view> labels;
  for (const CsvSample::Row& row : below) labels.insert(row.cells[0]);
  const bool has_index = NamesIndex(top.cells[0]) &&
                         (below[0].cells[0] == "0" || below[0].cells[0] == "1") &&
                         labels.size() == below.size() && !labels.contains("");
  return has_index || (IsQuotedByChoice(top) && std::ranges::none_of(below, IsQuotedByChoice));
}

class TextLayoutFinder {
 public:
  TextLayoutFinder(std::string_view text, const CsvOptions& options)
      : options_(options),
        start_(StartScanning(text, options, GuessTextSeparator)),
        sample_(start_) {}

  std::optional<CsvTextLayout> Find() const {
    const CsvRows rows = sample_.rows;
    if (rows.empty()) return std::nullopt;
    const bool is_named = ChoosesByName(options_) || options_.header == "true";
    if (!is_named && options_.header == "false") return IfText({nullptr, rows});
    const size_t top = EndOfTitle(rows);
    if (top + 1 == rows.size()) return std::nullopt;
    const CsvHeader header = CsvHeader::At(rows[top], rows);
    std::optional<CsvTextLayout> layout = IfText(header);
    if (!layout || is_named) return layout;
    CheckHasAllCells(*header.names, header.data);
    const std::optional<bool> is_header =
        IsMarkedAsHeader(rows[top], header.data) ? true : TallyOf(*layout).IsHeader(rows[top]);
    if (!is_header) {
      CUMATRIX_THROW << "line " << rows[top].line << ", " << Quoted(rows[top].text, 40)
                     << ", may be names or symbols; give --csv-header=true if it names the "
                        "columns, or --csv-header=false to read it";
    }
    return *is_header ? layout : IfText({nullptr, rows});
  }

 private:
  static CsvTally TallyOf(const CsvLayout& layout) {
    return {layout.rows, layout.columns, layout.width == 1};
  }

  std::optional<CsvTextLayout> IfText(const CsvHeader& header) const {
    const auto find = [&] { return LayoutWith(header, sample_, start_, options_); };
    std::optional<CsvLayout> layout = UnlessRefused(find);
    // For a table of numbers, the error of their own reader is the better one.
    if (!layout && !HasText(header.data)) return std::nullopt;
    if (!layout) layout = find();
    const CsvTally tally = TallyOf(*layout);
    const std::optional<size_t> text_column = tally.FirstTextColumn();
    if (!text_column) return std::nullopt;
    return CsvTextLayout{*std::move(layout), *text_column, tally.FirstColumnOfReals()};
  }

  static bool HasText(CsvRows rows) {
    std::vector<size_t> all(GreatestWidth(rows));
    std::iota(all.begin(), all.end(), 0);
    return CsvTally(rows[0].start, all, all.size() == 1).FirstTextColumn().has_value();
  }

  static void CheckHasAllCells(const CsvSample::Row& top, CsvRows below) {
    if (top.cells.size() >= below[0].Width()) return;
    CUMATRIX_THROW << "line " << top.line << " has " << Counted(std::ssize(top.cells), "cell")
                   << ", but line " << below[0].line << " has " << below[0].Width()
                   << "; if it is a title, give --csv-skip=" << top.line;
  }

  const CsvOptions& options_;
  const CsvScanner start_;
  const CsvSample sample_;
};

}  // namespace

std::optional<CsvTextLayout> FindTextLayout(std::string_view text, const CsvOptions& options) {
  return TextLayoutFinder(text, options).Find();
}

}  // namespace kaldi::internal
