#include "matrix/dense-io.h"

#include <cmath>
#include <istream>
#include <ostream>
#include <string>
#include <type_traits>

#include "base/io-funcs.h"
#include "base/kaldi-error.h"
#include "base/number-text.h"
#include "matrix/checks.h"
#include "matrix/compressed-matrix.h"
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

template <class Real, class Stored>
std::vector<Real> ReadConverted(std::istream& is, int64 count) {
  std::vector<Stored> stored = ReadRawValues<Stored>(is, count);
  if constexpr (std::is_same_v<Real, Stored>) {
    return stored;
  } else {
    std::vector<Real> values(stored.begin(), stored.end());
    for (int64 i = 0; i < count; ++i) {
      if (std::isinf(values[i]) && !std::isinf(stored[i])) {
        CUMATRIX_THROW << "value " << i + 1 << " is " << stored[i] << ", too large for a float";
      }
    }
    return values;
  }
}

template <class Real>
DenseValues<Real> ReadCompressed(std::istream& is) {
  CompressedMatrix compressed;
  compressed.Read(is, true);
  const int32 rows = compressed.NumRows(), cols = compressed.NumCols();
  DenseValues<Real> read{rows, cols, std::vector<Real>(int64{rows} * cols)};
  SubMatrix<Real>(read.values.data(), rows, cols, cols).CopyFromMat(compressed);
  return read;
}

template <class Real>
DenseValues<Real> ReadDenseBinary(std::istream& is, bool is_vector) {
  if (!is_vector && is.peek() == 'C') return ReadCompressed<Real>(is);
  const char* wanted = is_vector ? "a vector" : "a matrix";
  if (is.peek() == sizeof(int32)) CUMATRIX_THROW << "expected " << wanted << ", found integers";
  std::string token;
  ReadToken(is, true, &token);
  if (is.eof()) CUMATRIX_THROW << "the input is cut off at the start of " << wanted;
  const bool is_double = token == TypeToken(true, is_vector);
  if (!is_double && token != TypeToken(false, is_vector)) {
    CUMATRIX_THROW << "expected " << wanted << ", found " << DescribeObject(token);
  }

  DenseValues<Real> read{1, 0, {}};
  if (!is_vector) ReadBasicType(is, true, &read.rows);
  ReadBasicType(is, true, &read.cols);
  is_vector ? CheckLength("bad header", read.cols)
            : CheckMatrixSize("bad header", read.rows, read.cols);
  const int64 count = int64{read.rows} * read.cols;
  read.values = ReadBinaryValues<Real>(is, count, is_double);
  return read;
}

// Calls use(a block in host memory, whether it starts rows) for all of `span`, in order.
template <class Real, class Use>
void ForEachHostBlock(const Span<Real>& span, const Use& use) {
  if (span.Empty()) return;
  if (!span.device->IsGpu()) return use(span, true);
  ForEachSmallBlock(span, [&](int32 row, int32 rows, int32 col, int32 cols) {
    use(CopyOnDevice("Write", CpuDevice(), BlockOf(span, row, rows, col, cols)).span, col == 0);
  });
}

template <class Real>
void WriteDenseBinary(std::ostream& os, const Span<Real>& span) {
  WriteToken(os, true, TypeToken(std::is_same_v<Real, double>, span.is_vector));
  if (!span.is_vector) WriteBasicType(os, true, span.rows);
  WriteBasicType(os, true, span.cols);
  ForEachHostBlock(span, [&](const Span<Real>& block, bool /*starts_rows*/) {
    const bool contiguous = block.stride == block.cols;
    const int64 run_bytes = (contiguous ? block.Size() : block.cols) * int64{sizeof(Real)};
    for (int64 run = 0; run < (contiguous ? 1 : block.rows); ++run) {
      os.write(reinterpret_cast<const char*>(block.Row(run)), run_bytes);
    }
  });
}

template <class Real>
void WriteDenseText(std::ostream& os, const Span<Real>& span) {
  constexpr size_t kFlushBytes = 1 << 16;
  std::string text = span.is_vector || span.Empty() ? " [ " : " [";
  ForEachHostBlock(span, [&](const Span<Real>& block, bool starts_rows) {
    for (int64 row = 0; row < block.rows; ++row) {
      if (starts_rows && !span.is_vector) text += "\n  ";
      for (int64 col = 0; col < block.cols; ++col) {
        const Real value = block.Row(row)[col];
        AppendNumber(std::isnan(value) ? std::abs(value) : value, &text);  // Kaldi refuses "-nan".
        text += ' ';
        if (text.size() < kFlushBytes) continue;
        CheckWritten(os << text);
        text.clear();
      }
    }
  });
  os << text << "]\n";
}

}  // namespace

template <class Real>
std::vector<Real> ReadBinaryValues(std::istream& is, int64 count, bool are_doubles) {
  return are_doubles ? ReadConverted<Real, double>(is, count)
                     : ReadConverted<Real, float>(is, count);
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

template std::vector<float> ReadBinaryValues(std::istream&, int64, bool);
template std::vector<double> ReadBinaryValues(std::istream&, int64, bool);
template DenseValues<float> ReadDense(std::istream&, bool, bool);
template DenseValues<double> ReadDense(std::istream&, bool, bool);
template void WriteDense(std::ostream&, bool, const Span<float>&);
template void WriteDense(std::ostream&, bool, const Span<double>&);

}  // namespace kaldi::internal
