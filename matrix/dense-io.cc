#include "matrix/dense-io.h"

#include <istream>
#include <ostream>
#include <string>
#include <type_traits>

#include "base/basic-io.h"
#include "base/kaldi-error.h"
#include "base/number-text.h"
#include "matrix/checks.h"
#include "matrix/compressed-matrix.h"
#include "matrix/dense-text.h"
#include "matrix/staging.h"

namespace kaldi::internal {
namespace {

std::string TypeToken(bool is_double, bool is_vector) {
  return {is_double ? 'D' : 'F', is_vector ? 'V' : 'M'};
}

std::string DescribeObject(const std::string& token) {
  if (token == "FM" || token == "DM") return "a matrix";
  if (token == "FV" || token == "DV") return "a vector";
  if (token == "FP" || token == "DP") return "a packed matrix";
  if (token == "SM") return "a sparse matrix";
  if (token == "SV") return "a sparse vector";
  if (token == "CM" || token == "CM2" || token == "CM3") return "a compressed matrix";
  return Quoted(token, 20);
}

template <class Real>
DenseValues<Real> ReadCompressed(std::istream& is) {
  CompressedMatrix compressed;
  compressed.Read(is, true);
  DenseValues<Real> read{compressed.NumRows(), compressed.NumCols(), {}};
  read.values.resize(int64{read.rows} * read.cols);
  SubMatrix<Real>(read.View()).CopyFromMat(compressed);
  return read;
}

template <class Real>
DenseValues<Real> ReadDenseBinary(std::istream& is, bool is_vector) {
  if (!is_vector && is.peek() == 'C') return ReadCompressed<Real>(is);
  const auto [is_double, rows, cols] = ReadDenseHeader(is, is_vector);
  return {rows, cols, ReadBinaryValues<Real>(is, int64{rows} * cols, is_double)};
}

template <class Real>
void WriteDenseBinary(std::ostream& os, const Span<Real>& span) {
  WriteToken(os, true, TypeToken(std::is_same_v<Real, double>, span.is_vector));
  if (!span.is_vector) WriteBasicType(os, true, span.rows);
  WriteBasicType(os, true, span.cols);
  WriteRawValues(os, span);
}

template <class Real>
void WriteDenseText(std::ostream& os, const Span<Real>& span) {
  os << (span.Empty() ? " [ " : " [");
  WriteTextRows(os, span, {span.is_vector ? " " : "\n  ", " ", " "});
  os << "]\n";
}

}  // namespace

DenseHeader ReadDenseHeader(std::istream& is, bool is_vector) {
  const char* wanted = is_vector ? "a vector" : "a matrix";
  if (is.peek() == sizeof(int32)) CUMATRIX_THROW << "expected " << wanted << ", found integers";
  std::string token;
  ReadToken(is, true, &token);
  if (is.eof()) CUMATRIX_THROW << "the input is cut off at the start of " << wanted;
  const bool is_double = token == TypeToken(true, is_vector);
  if (!is_double && token != TypeToken(false, is_vector)) {
    CUMATRIX_THROW << "expected " << wanted << ", found " << DescribeObject(token);
  }

  DenseHeader read{is_double, 1, 0};
  if (!is_vector) ReadBasicType(is, true, &read.rows);
  ReadBasicType(is, true, &read.cols);
  is_vector ? CheckLength("bad header", read.cols)
            : CheckMatrixSize("bad header", read.rows, read.cols);
  return read;
}

template <class Real>
HostValues<Real> ReadBinaryValues(std::istream& is, int64 count, bool are_doubles) {
  constexpr bool kWantsDoubles = std::is_same_v<Real, double>;
  if (are_doubles == kWantsDoubles) return ReadRawValues<Real, HostValues<Real>>(is, count);
  using Stored = std::conditional_t<kWantsDoubles, float, double>;
  return ReadConverted<Real, Stored>(is, count, CheckedCast<Real, Stored>);
}

template <class Real>
void ForEachHostBlock(const Span<Real>& span, const std::function<void(const Span<Real>&)>& use) {
  if (span.Empty()) return;
  if (!span.device->IsGpu()) return use(span);
  ForEachSmallBlock(span, [&](int32 row, int32 rows, int32 col, int32 cols) {
    use(CopyOnDevice("Write", CpuDevice(), BlockOf(span, row, rows, col, cols)).span);
  });
}

template <class Real>
void WriteRawValues(std::ostream& os, const Span<Real>& span) {
  ForEachHostBlock<Real>(span, [&](const Span<Real>& block) {
    const bool contiguous = block.stride == block.cols;
    const int64 run_bytes = (contiguous ? block.Size() : block.cols) * int64{sizeof(Real)};
    for (int64 run = 0; run < (contiguous ? 1 : block.rows); ++run) {
      os.write(reinterpret_cast<const char*>(block.Row(run)), run_bytes);
    }
  });
}

void ThrowTooLargeForFloat(double value, int64 index) {
  CUMATRIX_THROW << "value " << index + 1 << " is " << value << ", too large for a float";
}

template <class Real>
DenseValues<Real> ReadDense(std::istream& is, bool binary, bool is_vector) {
  return binary ? ReadDenseBinary<Real>(is, is_vector) : ReadDenseText<Real>(is, is_vector);
}

template <class Real>
void WriteDense(std::ostream& os, bool binary, const Span<Real>& span) {
  binary ? WriteDenseBinary(os, span) : WriteDenseText(os, span);
  CheckWritten(os);
}

#define CUMATRIX_INSTANTIATE(Real)                                               \
  template HostValues<Real> ReadBinaryValues(std::istream&, int64, bool);        \
  template DenseValues<Real> ReadDense(std::istream&, bool, bool);               \
  template void ForEachHostBlock(const Span<Real>&,                              \
                                 const std::function<void(const Span<Real>&)>&); \
  template void WriteRawValues(std::ostream&, const Span<Real>&);                \
  template void WriteDense(std::ostream&, bool, const Span<Real>&);
CUMATRIX_INSTANTIATE(float)
CUMATRIX_INSTANTIATE(double)

}  // namespace kaldi::internal
