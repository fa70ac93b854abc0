#include <algorithm>
#include <array>

#include "matrix/sparse-matrix.h"

namespace kaldi {

GeneralMatrixType GeneralMatrix::Type() const {
  if (sparse_.NumRows() > 0) return kSparseMatrix;
  return compressed_.NumRows() > 0 ? kCompressedMatrix : kFullMatrix;
}

MatrixIndexT GeneralMatrix::NumRows() const {
  return std::max({full_.NumRows(), compressed_.NumRows(), sparse_.NumRows()});
}

MatrixIndexT GeneralMatrix::NumCols() const {
  return std::max({full_.NumCols(), compressed_.NumCols(), sparse_.NumCols()});
}

void GeneralMatrix::CheckType(const char* call, GeneralMatrixType wanted) const {
  constexpr std::array kNames = {"full", "compressed", "sparse"};
  if (Type() != wanted && NumRows() > 0) {
    CUMATRIX_THROW << call << ": the matrix is " << kNames[Type()] << ", not " << kNames[wanted];
  }
}

const Matrix<BaseFloat>& GeneralMatrix::GetFullMatrix() const {
  CheckType("GetFullMatrix", kFullMatrix);
  return full_;
}

const CompressedMatrix& GeneralMatrix::GetCompressedMatrix() const {
  CheckType("GetCompressedMatrix", kCompressedMatrix);
  return compressed_;
}

const SparseMatrix<BaseFloat>& GeneralMatrix::GetSparseMatrix() const {
  CheckType("GetSparseMatrix", kSparseMatrix);
  return sparse_;
}

void GeneralMatrix::SwapFullMatrix(Matrix<BaseFloat>* other) {
  CheckType("SwapFullMatrix", kFullMatrix);
  full_.Swap(other);
}

void GeneralMatrix::SwapCompressedMatrix(CompressedMatrix* other) {
  CheckType("SwapCompressedMatrix", kCompressedMatrix);
  compressed_.Swap(other);
}

void GeneralMatrix::SwapSparseMatrix(SparseMatrix<BaseFloat>* other) {
  CheckType("SwapSparseMatrix", kSparseMatrix);
  sparse_.Swap(other);
}

void GeneralMatrix::GetMatrix(Matrix<BaseFloat>* y) const {
  y->Resize(NumRows(), NumCols(), kUndefined);
  CopyToMat(y);
}

void GeneralMatrix::Compress() {
  if (Type() == kFullMatrix) *this = GeneralMatrix(CompressedMatrix(full_));
}

void GeneralMatrix::Uncompress() {
  if (Type() != kCompressedMatrix) return;
  full_ = Matrix<BaseFloat>(compressed_);
  compressed_.Clear();
}

void GeneralMatrix::Scale(BaseFloat alpha) {
  full_.Scale(alpha);
  compressed_.Scale(alpha);
  sparse_.Scale(alpha);
}

void GeneralMatrix::Write(std::ostream& os, bool binary) const {
  if (Type() == kSparseMatrix) return sparse_.Write(os, binary);
  if (Type() == kCompressedMatrix) return compressed_.Write(os, binary);
  full_.Write(os, binary);
}

void GeneralMatrix::Read(std::istream& is, bool binary) {
  GeneralMatrix read;
  const int first = Peek(is, binary);
  if (first == (binary ? 'S' : 'r')) {
    read.sparse_.Read(is, binary);
  } else if (binary && first == 'C') {
    read.compressed_.Read(is, binary);
  } else {
    read.full_.Read(is, binary);
  }
  Swap(&read);
}

}  // namespace kaldi
