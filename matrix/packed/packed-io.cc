#include "matrix/packed/packed-io.h"

#include <istream>
#include <ostream>
#include <string>
#include <type_traits>

#include "base/basic-io.h"
#include "base/kaldi-error.h"
#include "base/number-text.h"
#include "matrix/dense-io.h"
#include "matrix/dense-text.h"
#include "matrix/packed/packed-forms.h"

namespace kaldi::internal {
namespace {

constexpr size_t kShownBytes = 40;

template <class Real>
void TakeNumber(std::streambuf& input, HostValues<Real>* values) {
  if (input.sgetc() == EOF) CUMATRIX_THROW << "the input is cut off in a packed matrix";
  const std::string word = TakeNumberText(input);
  const auto number = ParseNumber<Real>(word);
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
    TakeNumber(input, &read.values);
    if (++in_row > read.rows) {
      packed::CheckedElementCount("Read", ++read.rows);
      in_row = 0;
    }
  }
  TakeClosingBracket(input);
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
    TakeNumber(*is.rdbuf(), &read.values);
  }
  return read;
}

template <class Real>
void WriteText(std::ostream& os, int32 rows, const Real* values) {
  os << (rows == 0 ? "[ " : "[");
  for (int32 length = 1; length <= rows; values += length++) {
    const Span<Real> row{const_cast<Real*>(values), 1, length, length, &CpuDevice()};
    WriteTextRows(os, row, {"\n", " ", " "});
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
