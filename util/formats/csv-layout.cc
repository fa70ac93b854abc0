#include "util/formats/csv-layout.h"

#include <array>
#include <numeric>
#include <span>

#include "base/kaldi-error.h"
#include "base/number-text.h"
#include "util/formats/csv-dialect.h"
#include "util/words.h"

namespace kaldi::internal {
namespace {

using Row = CsvSample::Row;
using Rows = std::span<const Row>;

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

  std::string_view text;
  bool is_name;
  size_t first;
  std::optional<size_t> last;
};

size_t GreatestWidth(Rows rows) {
  size_t width = 0;
  for (const Row& row : rows) width = std::max(width, row.Width());
  return width;
}

bool IsIntegerText(std::string_view cell) {
  return AreAllDigits(cell.substr(cell.starts_with('-') ? 1 : 0));
}

/// Whether the cells from `first` on are 0, 1, 2 and so on, which pandas names columns by default.
bool CountsAcross(const Row& row, size_t first) {
  for (size_t i = first; i < row.Width(); ++i) {
    if (row.cells[i] != std::to_string(i - first)) return false;
  }
  return true;
}

bool FirstColumnCountsFrom(size_t start, Rows rows) {
  return std::all_of(rows.begin(), rows.end(),
                     [&](const Row& row) { return row.cells[0] == std::to_string(start++); });
}

bool FirstColumnHasLabels(Rows rows) {
  return std::all_of(rows.begin(), rows.end(),
                     [](const Row& row) { return row.kinds[0] > CellKind::kNumber; });
}

class LayoutFinder {
 public:
  LayoutFinder(const CsvScanner& start, const CsvOptions& options)
      : options_(options), sample_(start), rows_(sample_.rows), layout_{start, 0,  0,
                                                                        false, {}, {}} {
    if (options.columns.empty()) return;
    for (const std::string_view item : Split(options.columns, ',')) choices_.emplace_back(item);
  }

  CsvLayout Find() && {
    if (rows_.empty()) CUMATRIX_THROW << "there are no numbers: the input is empty";
    const auto named = std::find_if(choices_.begin(), choices_.end(),
                                    [](const ColumnChoice& choice) { return choice.is_name; });
    if (named != choices_.end()) {
      UseHeaderThatNames(named->text);
    } else if (options_.header == "true") {
      UseHeader(rows_[FirstRow([](const Row& row) { return row.Filled() > 1; }) % rows_.size()]);
    } else if (options_.header == "false") {
      data_ = rows_;
    } else {
      GuessHeader();
    }
    if (data_.empty()) ThrowNoNumbers();
    CheckNotOneColumn();
    layout_.has_header = header_ != nullptr;
    const Row& model = layout_.has_header ? *header_ : data_.front();
    layout_.width_line = model.line;
    layout_.width =
        layout_.has_header ? model.Width() : std::min(model.cells.size(), GreatestWidth(data_));
    // Rows of empty cells under a header are the reader's to judge.
    layout_.rows = (layout_.has_header ? *header_ : data_.front()).start;
    if (CsvRecord names; layout_.has_header) layout_.rows.Next(&names);
    choices_.empty() ? ChooseAllButIndex() : ChooseAsAsked();
    return std::move(layout_);
  }

 private:
  /// rows_.size() if there is none.
  template <class Test>
  size_t FirstRow(const Test& test) const {
    return std::find_if(rows_.begin(), rows_.end(), test) - rows_.begin();
  }

  void UseHeader(const Row& row) {
    header_ = &row;
    data_ = rows_.subspan(&row - rows_.data() + 1);
  }

  void UseHeaderThatNames(std::string_view name) {
    const size_t found = FirstRow([&](const Row& row) {
      return std::find(row.cells.begin(), row.cells.end(), name) != row.cells.end();
    });
    if (found < rows_.size()) return UseHeader(rows_[found]);
    const size_t width = rows_.back().Width();
    ThrowNoSuchColumn(name, rows_[FirstRow([&](const Row& row) { return row.Width() >= width; })]);
  }

  /// A row with a bad cell must count too, so that it is reported and not dropped as a header.
  bool LooksLikeData(const Row& row, bool follows_header) const {
    std::array<size_t, 5> counts{};
    const auto count = [&](CellKind kind) -> size_t& { return counts[static_cast<size_t>(kind)]; };
    for (size_t i = 0; i < row.kinds.size(); ++i) {
      const auto covers = [i](const ColumnChoice& choice) { return choice.Covers(i); };
      if (choices_.empty() || std::any_of(choices_.begin(), choices_.end(), covers))
        ++count(row.kinds[i]);
    }
    const size_t values = count(CellKind::kNumber) + count(CellKind::kMissing);
    const size_t doubtful = count(CellKind::kNumberLike);
    if (count(CellKind::kText) + doubtful == 0) return values > 0;
    if (row.kinds[0] == CellKind::kNumber && sample_.separator != ' ') return true;
    if (follows_header) return values + doubtful > 0;
    return count(CellKind::kNumber) + doubtful > 0 && row.Width() >= rows_.back().Width();
  }

  void GuessHeader() {
    const Row* full = nullptr;  // The latest row that could name every column.
    const size_t first = FirstRow([&](const Row& row) {
      if (LooksLikeData(row, full != nullptr)) return true;
      if (sample_.separator != ' ' && row.Filled() > 1 && row.Width() >= rows_.back().Width())
        full = &row;
      return false;
    });
    data_ = rows_.subspan(first);
    if (data_.empty()) return;
    if (first > 0) JudgeRowAbove(rows_[first - 1], full);
    if (header_ != nullptr && header_ != rows_.data()) JudgeSecondHeader(header_[-1], *header_);
    if (header_ == nullptr && data_.size() > 1)
      JudgeNumbersAsNames(data_.front(), data_.subspan(1));
  }

  void JudgeRowAbove(const Row& above, const Row* full) {
    const size_t width = GreatestWidth(data_);
    if (above.Width() == width) return UseHeader(above);
    const bool lacks_index_name =
        above.Width() + 1 == width && choices_.empty() && (above.Filled() > 1 || above.has_quotes);
    if (lacks_index_name && data_.size() > 1 &&
        (FirstColumnCountsFrom(0, data_) || FirstColumnCountsFrom(1, data_))) {
      CUMATRIX_THROW << "line " << above.line << " has one name too few; if the first column only "
                     << "numbers the rows give --csv-columns=2-, and if this line is a title give "
                     << "--csv-skip=" << above.line;
    }
    // Rows that do not match it are then reported.
    if (full != nullptr && full->Width() == width) return UseHeader(*full);
    if (above.Filled() > 1 && sample_.separator != ' ' && choices_.empty()) UseHeader(above);
  }

  /// Two rows of text could each be the header: one may be a title or units, or a row of bad cells.
  void JudgeSecondHeader(const Row& first, const Row& second) {
    if (first.Width() != second.Width() || !choices_.empty()) return;
    const std::string lines =
        "lines " + std::to_string(first.line) + " and " + std::to_string(second.line);
    if (first.cells[0].empty() != second.cells[0].empty()) {
      CUMATRIX_THROW << "of " << lines << ", only one leaves the first column unnamed, as an index "
                     << "is; give --csv-columns=2- to leave it out, or --csv-columns=1- to read it";
    }
    if (second.line == first.line + 1) layout_.doubt = "skipped both " + lines + " as headers";
  }

  void JudgeNumbersAsNames(const Row& row, Rows below) {
    if (row.cells[0].empty()) {
      const int signs = (CountsAcross(row, 1) ? (row.Width() > 3 ? 2 : 1) : 0) +
                        (FirstColumnCountsFrom(0, below) ? (below.size() > 1 ? 2 : 1) : 0) +
                        (FirstColumnHasLabels(below) ? 2 : 0);
      if (signs >= 2 && !below[0].cells[0].empty()) UseHeader(row);
      return;
    }
    if (!CountsAcross(row, 0)) return;
    const bool others_have_decimals =
        std::none_of(below.begin(), below.end(), [](const Row& other) {
          return std::any_of(other.cells.begin(), other.cells.end(), IsIntegerText);
        });
    const std::string doubt = "line " + std::to_string(row.line) +
                              " counts from 0, as pandas' default header does; give "
                              "--csv-header=true to skip it or --csv-header=false to read it";
    if (others_have_decimals && row.Width() > 2) CUMATRIX_THROW << doubt;
    if (others_have_decimals || row.Width() > 2) layout_.doubt = doubt;
  }

  /// "1,5" on every line is two columns, unless something speaks for one with decimal commas.
  void CheckNotOneColumn() const {
    if (sample_.separator != ',' || options_.separator != "auto" || options_.decimal != "auto" ||
        GreatestWidth(data_) != 2 || (header_ != nullptr && header_->cells.size() > 1)) {
      return;
    }
    const Row* sign =
        data_.data() > rows_.data() && data_.data()[-1].cells.size() == 1 ? &data_[0] : nullptr;
    for (const Row& row : data_) {
      if (row.has_quotes || row.cells.size() > 2 || !IsIntegerText(row.cells[0])) return;
      const std::string_view second = row.cells.size() == 2 ? row.cells[1] : "0";
      if (!AreAllDigits(second)) return;
      if (sign == nullptr && (row.cells[0] == "-0" || (second.size() > 1 && second[0] == '0')))
        sign = &row;
    }
    if (sign == nullptr) return;
    CUMATRIX_THROW << "line " << sign->line
                   << ": the rows could be two columns, or one with decimal "
                   << "commas; give --csv-separator=comma or --csv-decimal=comma";
  }

  // pandas gives its index no name, and calls it "Unnamed: 0" once it has read that back.
  void ChooseAllButIndex() {
    const auto is_unnamed = [](std::string_view name) {
      return name.empty() || name.starts_with("Unnamed: 0");
    };
    size_t first = 0;
    while (header_ != nullptr && first + 1 < layout_.width && is_unnamed(header_->cells[first]))
      ++first;
    layout_.columns.resize(layout_.width - first);
    std::iota(layout_.columns.begin(), layout_.columns.end(), first);
  }

  void ChooseAsAsked() {
    for (const ColumnChoice& choice : choices_) {
      if (choice.is_name) {
        layout_.columns.push_back(ColumnNamed(choice.text));
        continue;
      }
      const size_t last = choice.last.value_or(layout_.width);
      if (choice.first < 1 || choice.first > last || last > layout_.width) {
        CUMATRIX_THROW << "--csv-columns has " << Quoted(choice.text)
                       << ", but the columns are 1 to " << layout_.width;
      }
      for (size_t column = choice.first; column <= last; ++column)
        layout_.columns.push_back(column - 1);
    }
  }

  size_t ColumnNamed(std::string_view name) const {
    const auto names = std::span(header_->cells).first(layout_.width);
    const auto uses = std::count(names.begin(), names.end(), name);
    if (uses == 0) ThrowNoSuchColumn(name, *header_);
    if (uses > 1)
      CUMATRIX_THROW << "line " << header_->line << " names " << uses << " columns "
                     << Quoted(name);
    return std::find(names.begin(), names.end(), name) - names.begin();
  }

  [[noreturn]] static void ThrowNoSuchColumn(std::string_view name, const Row& header) {
    const std::string_view meant = Likeliest(name, header.cells);
    CUMATRIX_THROW << "line " << header.line << " names no column " << Quoted(name)
                   << (meant.empty() ? "" : "; did you mean " + Quoted(meant) + '?');
  }

  [[noreturn]] void ThrowNoNumbers() const {
    const Row& last = rows_.back();
    CUMATRIX_THROW << "there is no row of numbers up to line " << last.line
                   << ", which starts with " << Quoted(last.cells[0], 40)
                   << (rows_.size() == CsvSample::kMaxRows
                           ? "; --csv-skip=N skips a longer preamble"
                           : "");
  }

  const CsvOptions& options_;
  const CsvSample sample_;
  const Rows rows_;
  std::vector<ColumnChoice> choices_;
  const Row* header_ = nullptr;
  Rows data_;
  CsvLayout layout_;
};

}  // namespace

CsvLayout FindLayout(const CsvScanner& start, const CsvOptions& options) {
  return LayoutFinder(start, options).Find();
}

}  // namespace kaldi::internal
