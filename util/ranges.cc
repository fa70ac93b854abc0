#include "util/ranges.h"

#include "base/number-text.h"
#include "util/words.h"

namespace kaldi {
namespace {

using namespace internal;

// Times that were rounded to frames may name a few frames past the end.
constexpr int64 kSlack = 3;

Interval ParseInterval(const std::string& range, std::string_view text, int32 size,
                       const char* unit, int64 slack) {
  if (text == ":") return {0, size};
  const std::string shown = Quoted('[' + range + ']');
  const std::vector<std::string_view> ends = Split(text, ':');
  const auto first = ParseNumber<int32>(ends.front()), last = ParseNumber<int32>(ends.back());
  if (ends.size() != 2 || !first || !last || *first < 0 || *first > *last) {
    CUMATRIX_THROW << "the range " << shown << " is not like [0:9], [0:9,2:3] or [:,2:3]";
  }
  if (*last >= size) {
    const std::string problem = "the range " + shown + " runs past the " + Counted(size, unit) +
                                "; it counts from 0, and includes its end";
    if (*last >= size + slack || *first > size) CUMATRIX_THROW << problem;
    KALDI_WARN << "Shortened: " << problem;
  }
  return {*first, std::min(*last, size - 1) - *first + 1};
}

}  // namespace

Block internal::ParseMatrixRange(const std::string& range, int32 rows, int32 cols) {
  const std::string_view text = range;
  const size_t comma = text.find(',');
  const std::string_view second = comma == std::string_view::npos ? ":" : text.substr(comma + 1);
  const Block block{ParseInterval(range, Trimmed(text.substr(0, comma)), rows, "row", kSlack),
                    ParseInterval(range, Trimmed(second), cols, "column", 0)};
  return block.rows.count == 0 ? Block{} : block;
}

Interval internal::ParseVectorRange(const std::string& range, int32 length) {
  if (range.find(',') != std::string::npos) {
    CUMATRIX_THROW << "the range " << Quoted('[' + range + ']') << " has two parts, for a vector";
  }
  return ParseInterval(range, Trimmed(range), length, "element", kSlack);
}

void internal::ThrowTakesNoRange() {
  CUMATRIX_THROW << "a range cannot be taken of this kind of object; read a Matrix or a Vector";
}

template <class Real>
bool ExtractObjectRange(const Matrix<Real>& whole, const std::string& range, Matrix<Real>* part) {
  const auto [rows, cols] = ParseMatrixRange(range, whole.NumRows(), whole.NumCols());
  *part = whole.Range(rows.first, rows.count, cols.first, cols.count);
  return true;
}

template <class Real>
bool ExtractObjectRange(const Vector<Real>& whole, const std::string& range, Vector<Real>* part) {
  const Interval elements = ParseVectorRange(range, whole.Dim());
  *part = whole.Range(elements.first, elements.count);
  return true;
}

template <class Real>
bool ExtractObjectRange(const CompressedMatrix& whole, const std::string& range,
                        Matrix<Real>* part) {
  const auto [rows, cols] = ParseMatrixRange(range, whole.NumRows(), whole.NumCols());
  part->Resize(rows.count, cols.count, kUndefined);
  whole.CopyToMat(rows.first, cols.first, part);
  return true;
}

bool ExtractObjectRange(const GeneralMatrix& whole, const std::string& range, GeneralMatrix* part) {
  Matrix<BaseFloat> block;
  if (whole.Type() == kCompressedMatrix) {
    ExtractObjectRange(whole.GetCompressedMatrix(), range, &block);
  } else if (whole.Type() == kFullMatrix) {
    ExtractObjectRange(whole.GetFullMatrix(), range, &block);
  } else {
    const auto [rows, cols] = ParseMatrixRange(range, whole.NumRows(), whole.NumCols());
    block.Resize(rows.count, cols.count);
    for (int32 r = 0; r < rows.count; ++r) {
      const SparseVector<BaseFloat>& row = whole.GetSparseMatrix().Row(rows.first + r);
      for (int32 i = 0; i < row.NumElements(); ++i) {
        const auto [col, value] = row.GetElement(i);
        if (col >= cols.first && col - cols.first < cols.count) block(r, col - cols.first) = value;
      }
    }
  }
  part->Clear();
  part->SwapFullMatrix(&block);
  return true;
}

#define CUMATRIX_INSTANTIATE(Real)                                                          \
  template bool ExtractObjectRange(const Matrix<Real>&, const std::string&, Matrix<Real>*); \
  template bool ExtractObjectRange(const Vector<Real>&, const std::string&, Vector<Real>*); \
  template bool ExtractObjectRange(const CompressedMatrix&, const std::string&, Matrix<Real>*);
CUMATRIX_INSTANTIATE(float)
CUMATRIX_INSTANTIATE(double)

}  // namespace kaldi
