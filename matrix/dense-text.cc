// Reads "[ 1 2 \n 3 4 ]". A line end or ';' ends a row, and blank rows are ignored.
#include <istream>
#include <limits>
#include <string>
#include <type_traits>

#include "base/io-funcs.h"
#include "base/kaldi-error.h"
#include "base/number-text.h"
#include "matrix/dense-io.h"

namespace kaldi::internal {
namespace {

constexpr size_t kMaxNumberBytes = 2048;
constexpr size_t kShownBytes = 40;

bool EndsRow(int c) { return c == '\n' || c == '\r' || c == ';'; }
bool EndsNumber(int c) { return c == EOF || c == ']' || c == ';' || IsSpace(c); }

template <class Real>
class TextParser {
 public:
  TextParser(std::streambuf& input, bool is_vector) : input_(input), is_vector_(is_vector) {}

  DenseValues<Real> Parse() && {
    TakeOpeningBracket();
    for (int c = input_.sgetc(); c != ']'; c = input_.sgetc()) {
      if (c == EOF) CUMATRIX_THROW << "the input is cut off in row " << Row() << ": no closing ']'";
      if (EndsRow(c)) EndRow();
      EndsNumber(c) ? static_cast<void>(input_.sbumpc()) : TakeNumber();
    }
    EndRow();
    // The line end belongs to this object.
    if (input_.snextc() == '\r') input_.sbumpc();
    if (input_.sgetc() == '\n') input_.sbumpc();

    if (is_vector_ && read_.rows > 1) {
      CUMATRIX_THROW << "expected a vector, found a matrix of " << read_.rows << " rows";
    }
    if (is_vector_) read_.rows = 1;
    return std::move(read_);
  }

 private:
  int64 Row() const { return int64{read_.rows} + 1; }

  void TakeWord() {
    word_.clear();
    for (int c = input_.sgetc(); !EndsNumber(c) && word_.size() <= kMaxNumberBytes;
         c = input_.snextc()) {
      word_ += static_cast<char>(c);
    }
  }

  void TakeOpeningBracket() {
    while (IsSpace(input_.sgetc())) input_.sbumpc();
    const int first = input_.sgetc();
    if (first != '[') {
      TakeWord();
      if (word_.empty()) word_ = static_cast<char>(first);
      CUMATRIX_THROW << "expected " << (is_vector_ ? "a vector" : "a matrix")
                     << ", which in text starts with '[', found "
                     << (first == EOF ? "the end of the input" : Quoted(word_, kShownBytes));
    }
    input_.sbumpc();
  }

  void TakeNumber() {
    TakeWord();
    ++row_length_;
    const auto number = word_.size() > kMaxNumberBytes ? std::nullopt : ParseNumber<Real>(word_);
    if (!number) {
      CUMATRIX_THROW << "row " << Row() << ", column " << row_length_ << ": "
                     << Quoted(word_, kShownBytes) << WhyNotANumber();
    }
    read_.values.push_back(*number);
  }

  const char* WhyNotANumber() const {
    if (std::is_same_v<Real, float> && ParseNumber<double>(word_))
      return " is too large for a float";
    if (word_.find(',') != std::string::npos) {
      return " has a comma; separate values with spaces, and write decimals with a point";
    }
    return " is not a number in range";
  }

  void EndRow() {
    constexpr int64 kMaxSide = std::numeric_limits<int32>::max();
    if (row_length_ == 0) return;
    if (row_length_ > kMaxSide || Row() > kMaxSide) {
      CUMATRIX_THROW << "a matrix has at most 2^31 - 1 rows and columns";
    }
    if (read_.rows > 0 && row_length_ != read_.cols) {
      CUMATRIX_THROW << "row " << Row() << " has " << row_length_ << " values, but row 1 has "
                     << read_.cols;
    }
    read_.cols = static_cast<int32>(row_length_);
    ++read_.rows;
    row_length_ = 0;
  }

  std::streambuf& input_;
  const bool is_vector_;
  DenseValues<Real> read_;
  std::string word_;
  int64 row_length_ = 0;
};

}  // namespace

template <class Real>
DenseValues<Real> ReadDenseText(std::istream& is, bool is_vector) {
  if (is.fail()) CUMATRIX_THROW << "the stream cannot be read: it is not open, or has failed";
  return TextParser<Real>(*is.rdbuf(), is_vector).Parse();
}

template DenseValues<float> ReadDenseText(std::istream&, bool);
template DenseValues<double> ReadDenseText(std::istream&, bool);

}  // namespace kaldi::internal
