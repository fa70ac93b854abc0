#include "util/formats/csv.h"

#include <cctype>
#include <ostream>
#include <sstream>

#include "base/number-text.h"
#include "base/stream-window.h"
#include "matrix/dense-text.h"
#include "matrix/staging.h"
#include "util/formats/csv-dialect.h"
#include "util/formats/csv-layout.h"
#include "util/formats/signatures.h"
#include "util/words.h"

namespace kaldi::internal {
namespace {

template <class Real>
class RowReader {
 public:
  RowReader(const CsvLayout& layout, const CsvOptions& options)
      : layout_(layout),
        options_(options),
        style_(FindNumberStyle(layout.rows, layout.columns, options)),
        empty_value_(ParseNumber<Real>(options.empty)) {}

  RawArray Read() {
    for (CsvScanner rows = layout_.rows; rows.Next(&record_);) {
      // A single column has no separator to show an empty cell.
      if (layout_.width == 1 && (rows_ > 0 || layout_.has_header))
        NoteGaps(record_.blank_lines, record_.first_blank_line);
      // pandas writes "" for a NaN that is alone in its row.
      const bool is_nan_alone =
          layout_.width == 1 && record_.has_quotes && options_.empty != "skip";
      const bool is_row_of_gaps = empty_value_ && record_.cells.size() >= layout_.width;
      if (record_.Width() > 0 || is_nan_alone || is_row_of_gaps) {
        SettleGaps();
        AddRow();
      } else {
        NoteGaps(1, record_.line);
      }
    }
    RawArray array{{rows_, std::ssize(layout_.columns)},
                   std::move(values_),
                   "text",
                   layout_.names,
                   std::move(row_names_)};
    ExtentOf(array.shape);
    return array;
  }

  /// Where the rows of only empty cells at the end start, or 0.
  int64 FirstTrailingGap() const { return gaps_ > 0 && options_.empty != "skip" ? first_gap_ : 0; }

 private:
  void NoteGaps(int64 count, int64 line) {
    if (gaps_ == 0) first_gap_ = line;
    gaps_ += count;
  }

  /// Leaving out an empty row would move every later one up.
  void SettleGaps() {
    const int64 gaps = std::exchange(gaps_, 0);
    if (gaps == 0 || options_.empty == "skip") return;
    if (!empty_value_) {
      CUMATRIX_THROW << "line " << first_gap_ << " is empty, and may be a row with no values; say "
                     << "what those are with --csv-empty=nan or --csv-empty=0, or leave such rows "
                        "out with --csv-empty=skip";
    }
    for (int64 i = 0; i < gaps * std::ssize(layout_.columns); ++i) values_.push_back(*empty_value_);
    rows_ += gaps;
    if (layout_.index_columns > 0) row_names_.resize(rows_);
  }

  void AddRow() {
    if (record_.cells.size() < layout_.width || record_.Width() > layout_.width) ThrowRagged();
    for (const size_t column : layout_.columns) {
      const std::optional<Real> value = ParseCell<Real>(record_.cells[column], style_);
      values_.push_back(value ? *value : ValueOfOddCell(column));
    }
    ++rows_;
    for (size_t column = 0; column < layout_.index_columns; ++column)
      (column == 0 ? row_names_.emplace_back() : row_names_.back() += ' ') += record_.cells[column];
  }

  [[noreturn]] void ThrowRagged() const {
    const bool may_be_decimals =
        layout_.rows.Separator() == ',' && record_.Width() + layout_.width == 3 &&
        (layout_.width == 1 || !layout_.has_header) && IsIntegerCell(record_.cells[0]);
    std::string advice =
        may_be_decimals ? "; for one column with decimal commas, give --csv-separator=none" : "";
    if (layout_.has_header && rows_ == 0) {
      advice = "; if that is a title, give --csv-skip=" + std::to_string(layout_.width_line);
    }
    CUMATRIX_THROW << "line " << record_.line << " has "
                   << Counted(static_cast<int64>(record_.Width()), "value") << ", but line "
                   << layout_.width_line << " has "
                   << Counted(static_cast<int64>(layout_.width),
                              layout_.has_header ? "name" : "value")
                   << advice;
  }

  Real ValueOfOddCell(size_t column) const {
    const std::string_view cell = record_.cells[column];
    const CellKind kind = KindOfCell(cell, style_.space_groups);
    if (kind <= CellKind::kMissing && empty_value_) return *empty_value_;
    CUMATRIX_THROW << "line " << record_.line << ", column " << column + 1 << ": "
                   << (cell.empty() ? "the cell" : Quoted(cell, 40)) << ' ' << Complaint(cell, kind)
                   << HeaderAdvice();
  }

  std::string Complaint(std::string_view cell, CellKind kind) const {
    if (kind <= CellKind::kMissing) {
      return std::string(cell.empty() ? "is empty" : "marks a missing value") +
             "; say what that means with --csv-empty=nan or --csv-empty=0";
    }
    if (ParseCell<double>(cell, style_)) return "is too large for a float";
    if (kind != CellKind::kNumber) {
      return layout_.width == 1 || !options_.columns.empty()
                 ? "is not a number in range"
                 : "is not a number in range; --csv-columns can leave a column out";
    }
    const std::string mark = style_.decimal_mark == '.' ? "point" : "comma";
    if (options_.decimal != "auto") return "does not fit --csv-decimal=" + mark;
    if (!ParseCell<double>(cell, {style_.decimal_mark, true, style_.space_groups})) {
      return "does not fit the decimal " + mark + " of other cells";
    }
    return "does not fit the decimal " + mark +
           " of other cells, unless it groups thousands; if so, give --csv-decimal=" + mark;
  }

  std::string HeaderAdvice() const {
    if (rows_ > 0 || layout_.has_header) return "";
    return "; if this line is a header give --csv-header=true, and if a title --csv-skip=" +
           std::to_string(record_.line);
  }

  const CsvLayout& layout_;
  const CsvOptions& options_;
  const NumberStyle style_;
  const std::optional<Real> empty_value_;
  CsvRecord record_;
  HostValues<Real> values_;
  std::vector<std::string> row_names_;
  int64 rows_ = 0, gaps_ = 0, first_gap_ = 0;
};

/// Whether the reader would refuse the rows, since the first could be a header or "-0,5" a decimal.
/// They then start with a whole number, and writing that with a point settles it.
template <class Real>
bool WouldBeInDoubt(const Span<Real>& span, std::string_view separator) {
  const Storage<Real> first_row =
      CopyOnDevice("Write", CpuDevice(), BlockOf(span, 0, 1, 0, span.cols));
  const Real *begin = first_row.span.data, *end = begin + span.cols;
  constexpr int32 kMostYears = 201;  // Only those may name columns in any order.
  const bool is_monotonic = std::adjacent_find(begin, end, std::greater_equal()) == end ||
                            std::adjacent_find(begin, end, std::less_equal()) == end;
  if (!(IsExactInteger(*begin) || AreAllDigits(NumberText(std::abs(*begin)))) ||
      (span.cols != 2 && span.rows == 1) || (span.cols > kMostYears && !is_monotonic))
    return false;
  std::ostringstream top;
  for (int32 row = 0; row < span.rows && CsvSample::TakesMore(row, top.view().size()); ++row)
    WriteTextRows(top, BlockOf(span, row, 1, 0, span.cols), {"", separator, "\n", true});
  return !UnlessRefused([&] { return FindLayout(StartScanning(top.view(), {}), {}); });
}

}  // namespace

std::string ReadAllText(ReadBuffer& input) {
  constexpr int64 kMostBytes = int64{8} << 30;
  const auto is_of_value = [](unsigned char c) { return std::isalnum(c) != 0; };
  std::string text;
  for (int64 blank_bytes = 0; input.sgetc() != EOF;) {
    const std::string_view held = BufferedBytes(input);
    const int64 known = std::ssize(text) + KnownBytes(input);
    if (known > kMostBytes)
      CUMATRIX_THROW << "it is past the limit of 8 GiB for a text table; use .npy";
    if (const size_t zero = held.find('\0'); zero != std::string_view::npos) {
      CheckAnnouncesNoFormat(text.append(held));
      CUMATRIX_THROW << DescribeBinary(text.substr(0, kJudgedBytes)) << ": byte "
                     << text.size() - held.size() + zero + 1 << " is zero";
    }
    if (std::any_of(held.begin(), held.end(), is_of_value)) blank_bytes = 0;
    CheckBlankRun(blank_bytes += std::ssize(held));
    if (text.empty()) text.reserve(known);
    text += held;
    TakeBuffered(input, held.size());
  }
  CheckAnnouncesNoFormat(text);
  return text;
}

RawArray ReadCsv(InputBase& input, const ArrayReadOptions& options) {
  const std::string text = ReadAllText(input.Buffer());
  const CsvLayout layout = FindLayout(StartScanning(text, options.csv), options.csv);
  const std::string name = PrintableRxfilename(input.Name());
  const auto read = [&](auto reader) {
    RawArray array = reader.Read();
    if (layout.upper_header_line != 0 && options.csv.columns.empty()) {
      KALDI_WARN << name << ": skipped both line " << layout.upper_header_line << " and line "
                 << layout.width_line << " as headers";
    }
    if (const int64 line = reader.FirstTrailingGap())
      KALDI_WARN << name << ": skipped the rows of only empty cells from line " << line
                 << " to the end";
    array.is_all_of_file = !layout.has_header && layout.rows.Rest().size() == text.size() &&
                           options.csv.columns.empty() && text.find('#') == std::string::npos;
    return array;
  };
  return options.precision == Precision::kFloat ? read(RowReader<float>(layout, options.csv))
                                                : read(RowReader<double>(layout, options.csv));
}

template <class Real>
void WriteCsv(std::ostream& os, const Span<Real>& span, char separator) {
  if (span.Empty()) CUMATRIX_THROW << "a CSV or TSV file cannot hold an array with no elements";
  const Span<Real> rows =
      span.is_vector ? Span<Real>{span.data, span.cols, 1, 1, span.device} : span;
  const std::string_view between(&separator, 1);
  WriteTextRows(os, BlockOf(rows, 0, 1, 0, 1),
                {"", "", WouldBeInDoubt(rows, between) ? ".0" : "", true});
  WriteTextRows(os, BlockOf(rows, 0, 1, 1, rows.cols - 1), {between, between, "", true});
  os << '\n';
  WriteTextRows(os, BlockOf(rows, 1, rows.rows - 1, 0, rows.cols), {"", between, "\n", true});
}

template void WriteCsv(std::ostream&, const Span<float>&, char);
template void WriteCsv(std::ostream&, const Span<double>&, char);

}  // namespace kaldi::internal
