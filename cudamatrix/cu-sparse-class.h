// Sparse matrices on the selected device, as compressed rows.
#pragma once

#include <iosfwd>
#include <memory>

#include "cudamatrix/cu-dense-matrix.h"
#include "matrix/sparse-matrix.h"

namespace kaldi {
namespace internal {

template <class Real>
class Csr;

}  // namespace internal

/// A sparse matrix on the selected device, in compressed sparse row (CSR) form. It stores at most
/// 2^31 - 1 elements. Members that change it may wait for the GPU.
template <class Real>
class CuSparseMatrix {
 public:
  /// An empty matrix, or a copy of X or of its transpose.
  CuSparseMatrix() noexcept;
  explicit CuSparseMatrix(const SparseMatrix<Real>& x);
  CuSparseMatrix(const CuSparseMatrix& x, MatrixTransposeType trans = kNoTrans);
  CuSparseMatrix(CuSparseMatrix&& x) noexcept;
  /// A matrix of `dim` columns with a 1 at each `(r, indexes[r])`, or its transpose. A negative
  /// index leaves its row empty.
  CuSparseMatrix(const CuArrayBase<int32>& indexes, int32 dim,
                 MatrixTransposeType trans = kNoTrans);
  /// The same, with `weights(r)` in place of 1.
  CuSparseMatrix(const CuArrayBase<int32>& indexes, const CuVectorBase<Real>& weights, int32 dim,
                 MatrixTransposeType trans = kNoTrans);

  ~CuSparseMatrix();

  CuSparseMatrix& operator=(CuSparseMatrix x) noexcept;
  CuSparseMatrix& operator=(const SparseMatrix<Real>& x);

  /// The shape of the matrix.
  MatrixIndexT NumRows() const;
  MatrixIndexT NumCols() const;
  /// The number of stored elements.
  MatrixIndexT NumElements() const;
  /// Whether the elements are in GPU memory.
  bool IsOnGpu() const;

  /// The sum of the elements.
  Real Sum() const;
  /// The square root of the sum of squares.
  Real FrobeniusNorm() const;

  /// Expands this matrix, or its transpose, into `y`.
  template <class OtherReal>
  void CopyToMat(CuMatrixBase<OtherReal>* y, MatrixTransposeType trans = kNoTrans) const;
  /// Copies this matrix to the host, and resizes `y`. Stored zeros are dropped.
  template <class OtherReal>
  void CopyToSmat(SparseMatrix<OtherReal>* y) const;
  /// Copies only the NumElements() stored values into `y`, row by row.
  void CopyElementsToVec(CuVectorBase<Real>* y) const;

  /// Copies X or its transpose, and takes its size.
  template <class OtherReal>
  void CopyFromSmat(const SparseMatrix<OtherReal>& x);
  void CopyFromSmat(const CuSparseMatrix& x, MatrixTransposeType trans = kNoTrans);
  /// Makes row r a copy of row `indexes[r]` of X, and takes the size that results.
  void SelectRows(const CuArrayBase<int32>& indexes, const CuSparseMatrix& x);
  /// Makes each element 0 with probability `zero_prob`, and otherwise standard normal. `srand()`
  /// seeds it.
  void SetRandn(float zero_prob);
  /// Exchanges contents. With a host matrix, this copies.
  void Swap(CuSparseMatrix* other) noexcept { contents_.swap(other->contents_); }
  void Swap(SparseMatrix<Real>* other);

  /// Writes or reads the format of SparseMatrix.
  void Write(std::ostream& os, bool binary) const;
  void Read(std::istream& is, bool binary);

  friend const internal::Csr<Real>& CsrOf(const CuSparseMatrix& x, MatrixTransposeType trans) {
    return x.Rows(trans);
  }

 private:
  struct Contents;

  /// The transpose is made at first use, and kept until the matrix changes.
  const internal::Csr<Real>& Rows(MatrixTransposeType trans = kNoTrans) const;
  void Take(internal::Csr<Real> rows);

  std::unique_ptr<Contents> contents_;  // Null if there are no rows.
};

/// The trace of `A * B`, accumulated in double.
template <class Real>
Real TraceMatSmat(const CuMatrixBase<Real>& a, const CuSparseMatrix<Real>& b,
                  MatrixTransposeType trans = kNoTrans);

}  // namespace kaldi
