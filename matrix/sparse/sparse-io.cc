// Kaldi's formats for sparse objects. In text a matrix is "rows=2 dim=5 [ 0 1.5 3 2 ] dim=5 [ ]".
#include <cmath>
#include <string_view>

#include "base/number-text.h"
#include "matrix/sparse-matrix.h"

namespace kaldi {
namespace {

using namespace internal;

constexpr size_t kShownBytes = 40;

/// The size that starts an object: after `token` in binary, and after `label` in text.
int32 ReadSize(std::istream& is, bool binary, const char* token, std::string_view label) {
  int32 size = 0;
  if (binary) {
    std::string found;
    ReadToken(is, true, &found);
    if (is.eof()) CUMATRIX_THROW << "the input is cut off at the start of a sparse object";
    if (found != token) {
      CUMATRIX_THROW << "expected the sparse type " << token << ", found " << Quoted(found, 20);
    }
    ReadBasicType(is, true, &size);
  } else {
    const std::string word = ReadWord(is, "a sparse object", '[');
    if (!word.starts_with(label)) {
      CUMATRIX_THROW << "expected '" << label << "', found " << Quoted(word, kShownBytes);
    }
    size = NumberFrom<int32>(word.substr(label.size()));
  }
  CheckLength("bad header", size);
  return size;
}

template <class Real>
std::vector<std::pair<int32, Real>> ReadBinaryPairs(std::istream& is, int32 dim) {
  int32 count = 0;
  ReadBasicType(is, true, &count);
  if (count < 0 || count > dim) {
    CUMATRIX_THROW << "bad header: " << count << " elements in a vector of length " << dim;
  }
  std::vector<std::pair<int32, Real>> pairs;
  pairs.reserve(std::min(count, 1 << 12));  // The count may be false.
  while (std::ssize(pairs) < count) {
    int32 index = 0;
    double value = 0;
    ReadBasicType(is, true, &index);
    ReadBasicType(is, true, &value);
    if (std::isinf(pairs.emplace_back(index, static_cast<Real>(value)).second) &&
        !std::isinf(value)) {
      CUMATRIX_THROW << "the value at index " << index << " is " << value
                     << ", too large for a float";
    }
  }
  return pairs;
}

template <class Real>
std::vector<std::pair<int32, Real>> ReadTextPairs(std::istream& is) {
  if (Peek(is, false) != '[') {
    CUMATRIX_THROW << "expected '[', found " << Quoted(ReadWord(is, "'['"), kShownBytes);
  }
  is.get();
  std::vector<std::pair<int32, Real>> pairs;
  while (Peek(is, false) != ']') {
    const auto index = NumberFrom<int32>(ReadWord(is, "an index or ']'", ']'));
    if (Peek(is, false) == ']') CUMATRIX_THROW << "index " << index << " has no value";
    pairs.emplace_back(index, NumberFrom<Real>(ReadWord(is, "a value", ']')));
  }
  is.get();
  return pairs;
}

void WriteSize(std::ostream& os, bool binary, const char* token, const char* label, int32 size) {
  binary ? WriteToken(os, true, token) : CheckWritten(os << label);
  WriteBasicType(os, binary, size);
}

}  // namespace

template <class Real>
void SparseVector<Real>::Write(std::ostream& os, bool binary) const {
  WriteSize(os, binary, "SV", "dim=", dim_);
  binary ? WriteBasicType(os, true, NumElements()) : CheckWritten(os << "[ ");
  for (const auto& [index, value] : pairs_) {
    WriteBasicType(os, binary, index);
    WriteBasicType(os, binary, value);
  }
  if (!binary) CheckWritten(os << "] ");
}

template <class Real>
void SparseVector<Real>::Read(std::istream& is, bool binary) {
  SparseVector read(ReadSize(is, binary, "SV", "dim="));
  read.pairs_ = binary ? ReadBinaryPairs<Real>(is, read.dim_) : ReadTextPairs<Real>(is);
  CheckPairs("bad sparse vector", read);
  Swap(&read);
}

template <class Real>
void SparseMatrix<Real>::Write(std::ostream& os, bool binary) const {
  WriteSize(os, binary, "SM", "rows=", NumRows());
  for (const SparseVector<Real>& row : rows_) row.Write(os, binary);
  if (!binary) CheckWritten(os << '\n');
}

template <class Real>
void SparseMatrix<Real>::Read(std::istream& is, bool binary) {
  const int32 count = ReadSize(is, binary, "SM", "rows=");
  std::vector<SparseVector<Real>> rows;
  while (std::ssize(rows) < count) {
    SparseVector<Real>& row = rows.emplace_back();
    WithContext("row " + std::to_string(rows.size()), [&] { row.Read(is, binary); });
    if (row.Dim() != rows[0].Dim()) {
      CUMATRIX_THROW << "row " << rows.size() << " has length " << row.Dim() << ", but row 1 has "
                     << rows[0].Dim();
    }
  }
  rows_ = std::move(rows);
}

#define CUMATRIX_INSTANTIATE(Class)                      \
  template void Class::Write(std::ostream&, bool) const; \
  template void Class::Read(std::istream&, bool);
CUMATRIX_INSTANTIATE(SparseVector<float>)
CUMATRIX_INSTANTIATE(SparseVector<double>)
CUMATRIX_INSTANTIATE(SparseMatrix<float>)
CUMATRIX_INSTANTIATE(SparseMatrix<double>)

}  // namespace kaldi
