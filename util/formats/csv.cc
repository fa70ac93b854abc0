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
#include "util/formats/csv-rows.h"
#include "util/formats/signatures.h"
#include "util/words.h"

namespace kaldi::internal {
namespace {

template <class Real>
class NumberReader {
 public:
  NumberReader(const CsvLayout& layout, const CsvOptions& options)
      : layout_(layout),
        options_(options),
        style_(FindNumberStyle(layout.rows, layout.columns, options)),
        empty_value_(ParseNumber<Real>(options.empty)) {}

  RawArray Read(const std::string& name) && {
    const auto add_row = [&](const CsvRecord& record) {
      for (const size_t column : layout_.columns) {
        const std::optional<Real> value = ParseCell<Real>(record.cells[column], style_);
        values_.push_back(value ? *value : ValueOfOddCell(record, column));
      }
    };
    RawArray array =
        ReadCsvRows(name, layout_, options_,
                    {empty_value_.has_value(), "--csv-empty=nan or --csv-empty=0"}, add_row);
    array.values = std::move(values_);
    return array;
  }

 private:
  Real ValueOfOddCell(const CsvRecord& record, size_t column) const {
    const std::string_view cell = record.cells[column];
    const CellKind kind = KindOfCell(cell, style_.space_groups);
    if (kind <= CellKind::kMissing && empty_value_) return *empty_value_;
    CUMATRIX_THROW << "line " << record.line << ", column " << column + 1 << ": "
                   << (cell.empty() ? "the cell" : Quoted(cell, 40)) << ' ' << Complaint(cell, kind)
                   << HeaderAdvice(record);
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

  std::string HeaderAdvice(const CsvRecord& record) const {
    if (values_.size() >= std::ssize(layout_.columns) || layout_.has_header) return "";
    return "; if this line is a header give --csv-header=true, and if a title --csv-skip=" +
           std::to_string(record.line);
  }

  const CsvLayout& layout_;
  const CsvOptions& options_;
  const NumberStyle style_;
  const std::optional<Real> empty_value_;
  HostValues<Real> values_;
};

void KeepWantedColumns(const std::function<bool(const std::string&)>& wants, CsvLayout* layout) {
  std::vector<size_t> columns;
  std::vector<std::string> names;
  for (size_t c = 0; c < layout->names.size(); ++c) {
    if (!wants(layout->names[c])) continue;
    columns.push_back(layout->columns[c]);
    names.push_back(layout->names[c]);
  }
  if (columns.empty()) return;
  layout->columns = std::move(columns);
  layout->names = std::move(names);
}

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

RawArray ReadCsv(std::string_view text, const std::string& name, const ArrayReadOptions& options) {
  CsvLayout layout = FindLayout(StartScanning(text, options.csv), options.csv);
  if (options.wants_column) KeepWantedColumns(options.wants_column, &layout);
  RawArray array = options.precision == Precision::kFloat
                       ? NumberReader<float>(layout, options.csv).Read(name)
                       : NumberReader<double>(layout, options.csv).Read(name);
  array.is_all_of_file = !layout.has_header && layout.rows.Rest().size() == text.size() &&
                         options.csv.columns.empty() && text.find('#') == std::string::npos;
  return array;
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
