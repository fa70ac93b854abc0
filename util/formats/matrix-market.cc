#include "util/formats/matrix-market.h"

#include "base/number-text.h"
#include "util/words.h"

namespace kaldi::internal {
namespace {

class MarketReader {
 public:
  explicit MarketReader(std::istream& is) : is_(is) {}

  template <class Real>
  RawArray Read() {
    ReadLines();
    CheckCanExpand(rows_, cols_, count_);
    return {{rows_, cols_}, Dense<Real>(), "text"};
  }

  SparseEntries ReadEntries() {
    ReadLines();
    SparseEntries list{static_cast<int32>(rows_), static_cast<int32>(cols_), {}};
    list.entries.reserve(values_.size() * (IsGeneral() ? 1 : 2));
    ForEachEntry<double>([&](int64 row, int64 col, double value) {
      list.entries.push_back({static_cast<int32>(row), static_cast<int32>(col), value});
    });
    return list;
  }

 private:
  void ReadLines() {
    WithContext([&] { return "line " + NumberText(line_number_); },
                [&] {
                  ReadBanner();
                  ReadSizes();
                  while (NextWords()) AddElement();
                });
    if (std::ssize(values_) < count_) {
      CUMATRIX_THROW << "it is cut off: it claims " << Counted(count_, "element") << ", and holds "
                     << values_.size();
    }
  }

  /// Of the next line that is not blank, nor a comment after the banner. False at the end.
  bool NextWords() {
    const bool has_banner = !symmetry_.empty();
    int64 skipped = 0;
    do {
      ++line_number_;
      if (!ReadLine(is_, &line_)) return false;
      CheckBlankRun(skipped += std::ssize(line_) + 1);
      std::replace(line_.begin(), line_.end(), '\t', ' ');
      words_ = Split(line_, ' ');
      std::erase(words_, "");
    } while (words_.empty() || (has_banner && words_[0].starts_with('%')));
    return true;
  }

  std::string Choice(size_t place, const std::vector<std::string_view>& choices) const {
    std::string word = place < words_.size() ? Lowercase(words_[place]) : "";
    if (std::count(choices.begin(), choices.end(), word) > 0) return word;
    CUMATRIX_THROW << "the Matrix Market banner has " << Quoted(word, 40) << ", and only "
                   << Alternatives(choices) << " can be read";
  }

  void ReadBanner() {
    NextWords();
    Choice(1, {"matrix"});
    is_listed_ = Choice(2, {"coordinate", "array"}) == "coordinate";
    has_values_ =
        Choice(3, {"real", "double", "integer", "unsigned-integer", "pattern"}) != "pattern";
    if (!is_listed_ && !has_values_) CUMATRIX_THROW << "an array cannot be a pattern";
    symmetry_ = Choice(4, {"general", "symmetric", "skew-symmetric", "hermitian"});
  }

  void ExpectWords(size_t count) const {
    if (words_.size() == count) return;
    CUMATRIX_THROW << "expected " << Counted(static_cast<int64>(count), "number") << ", found "
                   << Quoted(line_, 80);
  }

  int64 Whole(size_t place, int64 least, int64 most) const {
    const std::optional<int64> number = ParseNumber<int64>(words_[place]);
    if (number && *number >= least && *number <= most) return *number;
    CUMATRIX_THROW << Quoted(words_[place], 40) << " is not a whole number from " << least << " to "
                   << most;
  }

  bool IsGeneral() const { return symmetry_ == "general"; }
  bool IsSkew() const { return symmetry_ == "skew-symmetric"; }

  void ReadSizes() {
    if (!NextWords()) CUMATRIX_THROW << "it is cut off before its sizes";
    ExpectWords(is_listed_ ? 3 : 2);
    rows_ = Whole(0, 0, INT32_MAX);
    cols_ = Whole(1, 0, INT32_MAX);
    if (!IsGeneral() && rows_ != cols_) CUMATRIX_THROW << "a " << symmetry_ << " matrix is square";
    count_ = is_listed_    ? Whole(2, 0, INT64_MAX)
             : IsGeneral() ? rows_ * cols_
                           : rows_ * (rows_ + (IsSkew() ? -1 : 1)) / 2;
  }

  void AddElement() {
    if (std::ssize(values_) == count_)
      CUMATRIX_THROW << "more follows the " << Counted(count_, "element") << " that it claims";
    ExpectWords((is_listed_ ? 2 : 0) + (has_values_ ? 1 : 0));
    if (is_listed_) places_.emplace_back(Whole(0, 1, rows_) - 1, Whole(1, 1, cols_) - 1);
    const std::optional<double> value = has_values_ ? ParseNumber<double>(words_.back()) : 1;
    if (!value) CUMATRIX_THROW << Quoted(words_.back(), 40) << " is not a number in range";
    values_.push_back(*value);
  }

  template <class Real>
  HostValues<Real> Dense() const {
    HostValues<Real> dense;
    dense.resize(rows_ * cols_);
    std::fill_n(dense.data(), dense.size(), 0);
    ForEachEntry<Real>(
        [&](int64 row, int64 col, Real value) { dense.data()[row * cols_ + col] += value; });
    return dense;
  }

  template <class Real, class Visit>
  void ForEachEntry(const Visit& visit) const {
    int64 index = 0;
    const auto add = [&](int64 row, int64 col) {
      const Real value = CheckedCast<Real>(values_[index], index);
      ++index;
      visit(row, col, value);
      if (!IsGeneral() && row != col) visit(col, row, IsSkew() ? -value : value);
    };
    for (const auto& [row, col] : places_) add(row, col);
    // An array runs down its columns, and a symmetric one has only its lower triangle.
    for (int64 col = 0; index < count_; ++col) {
      for (int64 row = IsGeneral() ? 0 : col + (IsSkew() ? 1 : 0); row < rows_; ++row)
        add(row, col);
    }
  }

  std::istream& is_;
  std::string line_, symmetry_;
  std::vector<std::string_view> words_;
  int64 line_number_ = 0, rows_ = 0, cols_ = 0, count_ = 0;
  bool is_listed_ = false, has_values_ = true;
  std::vector<std::pair<int32, int32>> places_;
  std::vector<double> values_;
};

}  // namespace

RawArray ReadMatrixMarket(std::istream& is, Precision precision) {
  MarketReader reader(is);
  return precision == Precision::kFloat ? reader.Read<float>() : reader.Read<double>();
}

SparseEntries ReadMarketEntries(std::istream& is) { return MarketReader(is).ReadEntries(); }

}  // namespace kaldi::internal
