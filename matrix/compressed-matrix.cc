#include "matrix/compressed-matrix.h"

#include <array>
#include <string_view>

#include "base/number-text.h"
#include "matrix/sparse/blocks.h"

namespace kaldi {
namespace {

using namespace internal;

/// In the order of CodeFormat.
constexpr std::array<std::string_view, 3> kTokens = {"CM", "CM2", "CM3"};

struct Ends {
  float min, max;
};

/// There is one.
template <class Real, class Test>
Position FirstWhere(const Span<Real>& x, const Test& test) {
  for (int64 row = 0;; ++row) {
    const Real* found = std::find_if(x.Row(row), x.Row(row) + x.cols, test);
    if (found != x.Row(row) + x.cols) return {row, found - x.Row(row)};
  }
}

template <class Real>
Ends EndsOf(const MatrixBase<Real>& matrix) {
  const Span<Real>& x = SpanOf(matrix);
  if (std::isnan(matrix.LargestAbsElem())) {
    const Position nan = FirstWhere(x, [](Real value) { return std::isnan(value); });
    CUMATRIX_THROW << "cannot compress " << Layout(x) << ": element (" << nan.row << ", " << nan.col
                   << ") is NaN";
  }
  Real min = matrix.Min();
  if (min == 0) {  // Kaldi's header has the sign of the first zero.
    const Position zero = FirstWhere(x, [](Real value) { return value == 0; });
    min = x.Row(zero.row)[zero.col];
  }
  return {static_cast<float>(min), static_cast<float>(matrix.Max())};
}

template <class Real>
Codes Compressed(const MatrixBase<Real>& matrix, CompressionMethod method) {
  const Span<Real>& x = SpanOf(matrix);
  const Ends ends = EndsOf(matrix);
  const auto between_ends = [&](CodeFormat format) {
    const auto above_min = static_cast<float>(ends.min + (1.0 + std::abs(ends.min)));
    const float range = (ends.max == ends.min ? above_min : ends.max) - ends.min;
    if (!std::isfinite(range)) {
      CUMATRIX_THROW << "cannot compress " << Layout(x) << ": its range, from " << ends.min
                     << " to " << ends.max << ", is too wide for a float";
    }
    return Encode(x, format, ends.min, range);
  };
  switch (method) {
    case kAutomaticMethod:
      return between_ends(x.rows > 8 ? CodeFormat::kQuartiles : CodeFormat::kTwoBytes);
    case kSpeechFeature:
      return between_ends(CodeFormat::kQuartiles);
    case kTwoByteAuto:
      return between_ends(CodeFormat::kTwoBytes);
    case kTwoByteSignedInteger:
      return Encode(x, CodeFormat::kTwoBytes, -32768, 65535);
    case kOneByteAuto:
      return between_ends(CodeFormat::kOneByte);
    case kOneByteUnsignedInteger:
      return Encode(x, CodeFormat::kOneByte, 0, 255);
    case kOneByteZeroOne:
      return Encode(x, CodeFormat::kOneByte, 0, 1);
  }
  CUMATRIX_THROW << "the compression method must be from 1 to 7, not " << static_cast<int>(method);
}

Codes ReadCodes(std::istream& is) {
  std::string token;
  ReadToken(is, true, &token);
  CodeHeader header;
  if (!is.read(reinterpret_cast<char*>(&header), sizeof header)) {
    CUMATRIX_THROW << "the input is cut off in the header of a compressed matrix";
  }
  const auto* known = std::find(kTokens.begin(), kTokens.end(), token);
  if (known == kTokens.end()) CUMATRIX_THROW << "expected a matrix, found " << Quoted(token, 20);
  CheckMatrixSize("bad header", header.rows, header.cols);
  if (header.rows == 0) {
    // Kaldi ends an empty matrix with four zeros too many.
    for (int i = 0; i < 4 && is.rdbuf()->sgetc() == 0; ++i) is.get();
    return {};
  }
  if (!std::isfinite(header.min) || !std::isfinite(header.range)) {
    CUMATRIX_THROW << "bad header: a compressed matrix with minimum " << header.min << " and range "
                   << header.range;
  }
  const auto format = static_cast<CodeFormat>(known - kTokens.begin());
  return {format, header,
          ReadRawValues<uint8, Codes::Bytes>(is, CodeBytes(format, {header.rows, header.cols}))};
}

}  // namespace

CompressedMatrix::CompressedMatrix(const CompressedMatrix& x, MatrixIndexT row_offset,
                                   MatrixIndexT num_rows, MatrixIndexT col_offset,
                                   MatrixIndexT num_cols, bool allow_padding) {
  if (!allow_padding || num_rows < 0) {
    CheckRange("CompressedMatrix", "rows", row_offset, num_rows, x.NumRows());
  }
  CheckRange("CompressedMatrix", "columns", col_offset, num_cols, x.NumCols());
  if (num_rows == 0 || num_cols == 0) return;
  codes_ = CodesOfBlock(x.codes_, {row_offset, col_offset}, num_rows, num_cols);
  if (codes_.format == CodeFormat::kQuartiles && num_rows < 8) {
    CopyFromMat(Matrix<float>(*this), kTwoByteAuto);
  }
}

template <class Real>
void CompressedMatrix::CopyFromMat(const MatrixBase<Real>& x, CompressionMethod method) {
  codes_ = x.NumRows() == 0 ? Codes{} : Compressed(x, method);
}

template <class Real>
void CompressedMatrix::CopyToMat(MatrixBase<Real>* y, MatrixTransposeType trans) const {
  CopyCompressed<HostTraits>("CopyToMat", *this, trans, SpanOf(*y));
}

template <class Real>
void CompressedMatrix::CopyToMat(int32 row_offset, int32 col_offset, MatrixBase<Real>* y) const {
  CheckRange("CopyToMat", "rows", row_offset, y->NumRows(), NumRows());
  CheckRange("CopyToMat", "columns", col_offset, y->NumCols(), NumCols());
  Decode(codes_, {row_offset, col_offset}, SpanOf(*y));
}

template <class Real>
void CompressedMatrix::CopyRowToVec(MatrixIndexT row, VectorBase<Real>* y) const {
  CheckRange("CopyRowToVec", "rows", row, 1, NumRows());
  CheckOnePer(Axis::kCols, "CopyRowToVec", Outline(*this), SpanOf(*y));
  Decode(codes_, {row, 0}, SpanOf(*y));
}

template <class Real>
void CompressedMatrix::CopyColToVec(MatrixIndexT col, VectorBase<Real>* y) const {
  CheckRange("CopyColToVec", "columns", col, 1, NumCols());
  CheckOnePer(Axis::kRows, "CopyColToVec", Outline(*this), SpanOf(*y));
  Decode(codes_, {0, col}, Span<Real>{y->Data(), y->Dim(), 1, 1});
}

void CompressedMatrix::Scale(float alpha) {
  const float min = codes_.header.min * alpha, range = codes_.header.range * alpha;
  if (NumRows() > 0 && !(std::isfinite(min) && std::isfinite(range))) {
    CUMATRIX_THROW << "Scale: a compressed matrix times " << alpha << " is not finite";
  }
  codes_.header.min = min;
  codes_.header.range = range;
}

void CompressedMatrix::Write(std::ostream& os, bool binary) const {
  // Kaldi misreads its own form of an empty compressed matrix, but takes a plain one in its place.
  if (!binary || NumRows() == 0) return Matrix<float>(*this).Write(os, binary);
  os << kTokens[static_cast<size_t>(codes_.format)] << ' ';
  os.write(reinterpret_cast<const char*>(&codes_.header), sizeof codes_.header);
  CheckWritten(os.write(static_cast<const char*>(Data()), std::ssize(codes_.bytes)));
}

void CompressedMatrix::Read(std::istream& is, bool binary) {
  if (binary && is.peek() == 'C') {
    codes_ = ReadCodes(is);
    return;
  }
  Matrix<float> plain;
  plain.Read(is, binary);
  CopyFromMat(plain);
}

#define CUMATRIX_INSTANTIATE(Real)                                                         \
  template void CompressedMatrix::CopyFromMat(const MatrixBase<Real>&, CompressionMethod); \
  template void CompressedMatrix::CopyToMat(MatrixBase<Real>*, MatrixTransposeType) const; \
  template void CompressedMatrix::CopyToMat(int32, int32, MatrixBase<Real>*) const;        \
  template void CompressedMatrix::CopyRowToVec(MatrixIndexT, VectorBase<Real>*) const;     \
  template void CompressedMatrix::CopyColToVec(MatrixIndexT, VectorBase<Real>*) const;
CUMATRIX_INSTANTIATE(float)
CUMATRIX_INSTANTIATE(double)

}  // namespace kaldi
