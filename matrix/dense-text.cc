#include "matrix/dense-text.h"

#include <array>
#include <charconv>
#include <cmath>
#include <istream>
#include <limits>
#include <ostream>
#include <span>
#include <string>
#include <type_traits>

#include "base/basic-io.h"
#include "base/kaldi-error.h"
#include "base/number-text.h"
#include "base/stream-window.h"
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
    for (int c = TakeBufferedNumbers(); c != ']'; c = TakeBufferedNumbers()) {
      if (c == EOF) CUMATRIX_THROW << "the input is cut off in row " << Row() << ": no closing ']'";
      if (EndsRow(c)) EndRow();
      if (read_.values.size() > values_seen_) blank_bytes_ = 0;
      values_seen_ = read_.values.size();
      CheckBlankRun(++blank_bytes_);
      EndsNumber(c) ? static_cast<void>(input_.sbumpc()) : TakeNumber();
    }
    EndRow();
    TakeClosingBracket(input_);

    if (is_vector_ && read_.rows > 1) {
      CUMATRIX_THROW << "expected a vector, found a matrix of " << read_.rows << " rows";
    }
    if (is_vector_) read_.rows = 1;
    return std::move(read_);
  }

 private:
  int64 Row() const { return int64{read_.rows} + 1; }

  /// Takes the plain numbers and spaces that the buffer holds whole. Returns the next character.
  int TakeBufferedNumbers() {
    const std::string_view held = BufferedBytes(input_);
    const char *next = held.data(), *end = next + held.size();
    while (true) {
      while (next != end && *next == ' ') ++next;
      Real value = 0;
      const auto [stop, error] = std::from_chars(next, end, value);
      if (error != std::errc() || stop == end || !IsSpace(*stop)) break;
      if (static_cast<size_t>(stop - next) > kMaxNumberBytes) break;
      read_.values.push_back(value);
      ++row_length_;
      next = stop;
    }
    TakeBuffered(input_, next - held.data());
    blank_bytes_ += next - held.data();
    return input_.sgetc();
  }

  void TakeOpeningBracket() {
    const int first = SkipBlanks(input_);
    if (first != '[') {
      word_ = TakeNumberText(input_);
      if (word_.empty()) word_ = static_cast<char>(first);
      CUMATRIX_THROW << "expected " << (is_vector_ ? "a vector" : "a matrix")
                     << ", which in text starts with '[', found "
                     << (first == EOF ? "the end of the input" : Quoted(word_, kShownBytes));
    }
    input_.sbumpc();
  }

  void TakeNumber() {
    word_ = TakeNumberText(input_);
    ++row_length_;
    const auto number = ParseNumber<Real>(word_);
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
  int64 row_length_ = 0, blank_bytes_ = 0, values_seen_ = 0;
};

}  // namespace

template <class Real>
DenseValues<Real> ReadDenseText(std::istream& is, bool is_vector) {
  if (is.fail()) CUMATRIX_THROW << "the stream cannot be read: it is not open, or has failed";
  return TextParser<Real>(*is.rdbuf(), is_vector).Parse();
}

std::string TakeNumberText(std::streambuf& input) {
  std::string text;
  for (int c = input.sgetc(); !EndsNumber(c); c = input.snextc()) {
    if (text.size() == kMaxNumberBytes) return text + "...";
    text += static_cast<char>(c);
  }
  return text;
}

void TakeClosingBracket(std::streambuf& input) {
  if (input.snextc() == '\r') input.sbumpc();
  if (input.sgetc() == '\n') input.sbumpc();
}

template <class Real>
void WriteTextRows(std::ostream& os, const Span<Real>& span, const RowLayout& layout) {
  constexpr int kRoomForOne = 48;
  std::array<char, 1 << 14> text;
  char* next = text.data();
  const auto put = [&next](std::string_view part) {
    for (const char c : part) *next++ = c;
  };
  const auto flush = [&] {
    CheckWritten(os.write(text.data(), next - text.data()));
    next = text.data();
  };
  int32 col = 0;
  ForEachHostBlock<Real>(span, [&](const Span<Real>& block) {
    for (int64 row = 0; row < block.rows; ++row) {
      for (const Real value : std::span(block.Row(row), block.cols)) {
        if (text.end() - next < kRoomForOne) flush();
        put(col == 0 ? layout.start : layout.between);
        if (layout.spells_out_counts && IsExactInteger(value)) {
          next = std::to_chars(next, text.end(), value, std::chars_format::fixed).ptr;
        } else {
          // Kaldi refuses "-nan".
          next = std::to_chars(next, text.end(), std::isnan(value) ? std::abs(value) : value).ptr;
        }
        if (++col < span.cols) continue;
        put(layout.end);
        col = 0;
      }
    }
  });
  flush();
}

template void WriteTextRows(std::ostream&, const Span<float>&, const RowLayout&);
template void WriteTextRows(std::ostream&, const Span<double>&, const RowLayout&);
template DenseValues<float> ReadDenseText(std::istream&, bool);
template DenseValues<double> ReadDenseText(std::istream&, bool);

}  // namespace kaldi::internal
