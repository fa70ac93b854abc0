#include "util/formats/csv-rows.h"

#include <utility>

namespace kaldi::internal {
namespace {

class RowReader {
 public:
  RowReader(const CsvLayout& layout, const CsvOptions& options, EmptyCells empty_cells,
            const std::function<void(const CsvRecord&)>& add_row)
      : layout_(layout),
        skips_gaps_(options.empty == "skip"),
        empty_cells_(empty_cells),
        add_row_(add_row) {}

  RawArray Read() {
    CsvRecord record;
    for (CsvScanner rows = layout_.rows; rows.Next(&record);) {
      // A single column has no separator to show an empty cell.
      if (layout_.width == 1 && (rows_ > 0 || layout_.has_header))
        NoteGaps(record.blank_lines, record.first_blank_line);
      // pandas writes "" for a NaN that is alone in its row.
      const bool is_nan_alone = layout_.width == 1 && record.has_quotes && !skips_gaps_;
      const bool is_row_of_gaps = empty_cells_.have_value && record.cells.size() >= layout_.width;
      if (record.Width() > 0 || is_nan_alone || is_row_of_gaps) {
        SettleGaps();
        AddRow(record);
      } else {
        NoteGaps(1, record.line);
      }
    }
    RawArray array{
        {rows_, std::ssize(layout_.columns)}, {}, "text", layout_.names, std::move(row_names_)};
    ExtentOf(array.shape);
    return array;
  }

  /// Where the rows of only empty cells at the end start, or 0.
  int64 FirstTrailingGap() const { return gaps_ > 0 && !skips_gaps_ ? first_gap_ : 0; }

 private:
  void NoteGaps(int64 count, int64 line) {
    if (gaps_ == 0) first_gap_ = line;
    gaps_ += count;
  }

  /// Leaving out an empty row would move every later one up.
  void SettleGaps() {
    const int64 gaps = std::exchange(gaps_, 0);
    if (gaps == 0 || skips_gaps_) return;
    if (!empty_cells_.have_value) {
      CUMATRIX_THROW << "line " << first_gap_ << " is empty, and may be a row with no values; say "
                     << "what those are with " << empty_cells_.advice
                     << ", or leave such rows out with --csv-empty=skip";
    }
    CsvRecord gap;
    gap.line = first_gap_;
    gap.cells.resize(layout_.width);
    for (int64 i = 0; i < gaps; ++i) add_row_(gap);
    rows_ += gaps;
    if (layout_.index_columns > 0) row_names_.resize(rows_);
  }

  void AddRow(const CsvRecord& record) {
    if (record.cells.size() < layout_.width || record.Width() > layout_.width) ThrowRagged(record);
    add_row_(record);
    ++rows_;
    for (size_t column = 0; column < layout_.index_columns; ++column)
      (column == 0 ? row_names_.emplace_back() : row_names_.back() += ' ') += record.cells[column];
  }

  [[noreturn]] void ThrowRagged(const CsvRecord& record) const {
    const bool may_be_decimals =
        layout_.rows.Separator() == ',' && record.Width() + layout_.width == 3 &&
        (layout_.width == 1 || !layout_.has_header) && IsIntegerCell(record.cells[0]);
    std::string advice =
        may_be_decimals ? "; for one column with decimal commas, give --csv-separator=none" : "";
    if (layout_.has_header && rows_ == 0) {
      advice = "; if that is a title, give --csv-skip=" + std::to_string(layout_.width_line);
    }
    CUMATRIX_THROW << "line " << record.line << " has "
                   << Counted(static_cast<int64>(record.Width()), "value") << ", but line "
                   << layout_.width_line << " has "
                   << Counted(static_cast<int64>(layout_.width),
                              layout_.has_header ? "name" : "value")
                   << advice;
  }

  const CsvLayout& layout_;
  const bool skips_gaps_;
  const EmptyCells empty_cells_;
  const std::function<void(const CsvRecord&)>& add_row_;
  std::vector<std::string> row_names_;
  int64 rows_ = 0, gaps_ = 0, first_gap_ = 0;
};

}  // namespace

RawArray ReadCsvRows(const std::string& name, const CsvLayout& layout, const CsvOptions& options,
                     EmptyCells empty_cells, const std::function<void(const CsvRecord&)>& add_row) {
  RowReader reader(layout, options, empty_cells, add_row);
  RawArray array = reader.Read();
  if (layout.upper_header_line != 0 && options.columns.empty()) {
    KALDI_WARN << name << ": skipped both line " << layout.upper_header_line << " and line "
               << layout.width_line << " as headers";
  }
  if (const int64 line = reader.FirstTrailingGap())
    KALDI_WARN << name << ": skipped the rows of only empty cells from line " << line
               << " to the end";
  return array;
}

}  // namespace kaldi::internal
