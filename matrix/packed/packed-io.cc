#include "matrix/packed/packed-io.h"

#include <cmath>
#include <istream>
#include <ostream>
#include <string>
#include <type_traits>

#include "base/io-funcs.h"
#include "base/kaldi-error.h"
#include "base/number-text.h"
#include "matrix/dense-io.h"
#include "matrix/packed/packed-span.h"

namespace kaldi::internal {
namespace {

constexpr size_t kMaxNumberBytes = 2048;
constexpr size_t kShownBytes = 40;

template <class Real>
void AppendParsed(const std::string& word, std::vector<Real>* values) {
  const auto number = word.size() > kMaxNumberBytes ? std::nullopt : ParseNumber<Real>(word);
  if (!number) {
    CUMATRIX_THROW << "value " << values->size() + 1
                   << " of a packed matrix: " << Quoted(word, kShownBytes)
                   << " is not a number in range";
  }
  values->push_back(*number);
}

// Whether the white space skipped held a line end.
bool SkipSpace(std::streambuf& input) {
  bool ended_line = false;
  while (IsSpace(input.sgetc())) ended_line |= input.sbumpc() == '\n';
  return ended_line;
}

std::string TakeWord(std::streambuf& input) {
  if (input.sgetc() == EOF) CUMATRIX_THROW << "the input is cut off in a packed matrix";
  std::string word;
  for (int c = input.sgetc(); c != EOF && c != ']' && !IsSpace(c) && word.size() <= kMaxNumberBytes;
       c = input.snextc()) {
    word += static_cast<char>(c);
  }
  return word;
}

// Reads "[ 1 \n 2 3 ]". Lines may end only where rows do, so a full matrix is not taken for one.
template <class Real>
PackedValues<Real> ReadBracketed(std::streambuf& input) {
  PackedValues<Real> read;
  int32 in_row = 0;
  input.sbumpc();
  for (bool ended_line = SkipSpace(input);; ended_line = SkipSpace(input)) {
    const bool closes = input.sgetc() == ']';
    if ((ended_line || closes) && in_row > 0) {
      CUMATRIX_THROW << "row " << read.rows + 1 << " of a packed matrix needs " << read.rows + 1
                     << " values, not " << in_row;
    }
    if (closes) break;
    AppendParsed(TakeWord(input), &read.values);
    if (++in_row > read.rows) {
      packed::CheckedElementCount("Read", ++read.rows);
      in_row = 0;
    }
  }
  // The line end belongs to this object.
  if (input.snextc() == '\r') input.sbumpc();
  if (input.sgetc() == '\n') input.sbumpc();
  return read;
}

template <class Real>
PackedValues<Real> ReadCounted(std::istream& is, bool binary) {
  std::string token;
  ReadToken(is, binary, &token);
  if (token != "FP" && token != "DP") {
    CUMATRIX_THROW << "expected a packed matrix, found " << Quoted(token, kShownBytes);
  }
  PackedValues<Real> read;
  ReadBasicType(is, binary, &read.rows);
  const int32 count = packed::CheckedElementCount("bad header", read.rows);
  if (binary) {
    read.values = ReadBinaryValues<Real>(is, count, token == "DP");
    return read;
  }
  for (int32 i = 0; i < count; ++i) {
    SkipSpace(*is.rdbuf());
    AppendParsed(TakeWord(*is.rdbuf()), &read.values);
  }
  return read;
}

template <class Real>
void WriteText(std::ostream& os, int32 rows, const Real* values) {
  os << (rows == 0 ? "[ " : "[");
  for (int32 row = 0; row < rows; ++row) {
    std::string line = "\n";
    for (int32 col = 0; col <= row; ++col, ++values) {
      AppendNumber(std::isnan(*values) ? std::abs(*values) : *values, &line);  // Never "-nan".
      line += ' ';
    }
    CheckWritten(os << line);
  }
  os << "]\n";
}

}  // namespace

template <class Real>
PackedValues<Real> ReadPacked(std::istream& is, bool binary) {
  if (is.fail()) CUMATRIX_THROW << "the stream cannot be read: it is not open, or has failed";
  if (binary) return ReadCounted<Real>(is, true);
  SkipSpace(*is.rdbuf());
  return is.peek() == '[' ? ReadBracketed<Real>(*is.rdbuf()) : ReadCounted<Real>(is, false);
}

template <class Real>
void WritePacked(std::ostream& os, bool binary, int32 rows, const Real* values) {
  if (binary) {
    WriteToken(os, true, std::is_same_v<Real, double> ? "DP" : "FP");
    WriteBasicType(os, true, rows);
    const int64 count = packed::CheckedElementCount("Write", rows);
    if (count > 0) os.write(reinterpret_cast<const char*>(values), count * int64{sizeof(Real)});
  } else {
    WriteText(os, rows, values);
  }
  CheckWritten(os);
}

template PackedValues<float> ReadPacked(std::istream&, bool);
template PackedValues<double> ReadPacked(std::istream&, bool);
template void WritePacked(std::ostream&, bool, int32, const float*);
template void WritePacked(std::ostream&, bool, int32, const double*);

}  // namespace kaldi::internal
