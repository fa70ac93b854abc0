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

/// The members mean what SparseMatrix's do. Those that change the matrix may wait for the GPU, and
/// leave it as it was if they fail.
template <class Real>
class CuSparseMatrix {
 public:
  CuSparseMatrix() noexcept;
  explicit CuSparseMatrix(const SparseMatrix<Real>& x);
  CuSparseMatrix(const CuSparseMatrix& x, MatrixTransposeType trans = kNoTrans);
  CuSparseMatrix(CuSparseMatrix&& x) noexcept;
  /// this(r, indexes[r]) = 1, with `dim` columns; or the transpose. A negative index sets nothing.
  CuSparseMatrix(const CuArrayBase<int32>& indexes, int32 dim,
                 MatrixTransposeType trans = kNoTrans);
  /// The same with weights(r) in place of 1.
  CuSparseMatrix(const CuArrayBase<int32>& indexes, const CuVectorBase<Real>& weights, int32 dim,
                 MatrixTransposeType trans = kNoTrans);
  ~CuSparseMatrix();

  CuSparseMatrix& operator=(CuSparseMatrix x) noexcept;
  CuSparseMatrix& operator=(const SparseMatrix<Real>& x);

  MatrixIndexT NumRows() const;
  MatrixIndexT NumCols() const;
  MatrixIndexT NumElements() const;
  bool IsOnGpu() const;

  Real Sum() const;
  /// The square root of the sum of squares.
  Real FrobeniusNorm() const;

  /// Y = this or its transpose
  template <class OtherReal>
  void CopyToMat(CuMatrixBase<OtherReal>* y, MatrixTransposeType trans = kNoTrans) const;
  /// Y = this, with its size. Stored zeros are dropped.
  template <class OtherReal>
  void CopyToSmat(SparseMatrix<OtherReal>* y) const;
  /// y = the NumElements() stored values, row by row
  void CopyElementsToVec(CuVectorBase<Real>* y) const;

  /// this = X, with its size
  template <class OtherReal>
  void CopyFromSmat(const SparseMatrix<OtherReal>& x);
  /// this = X or its transpose, with its size
  void CopyFromSmat(const CuSparseMatrix& x, MatrixTransposeType trans = kNoTrans);
  /// this(r, c) = X(indexes[r], c), with that size
  void SelectRows(const CuArrayBase<int32>& indexes, const CuSparseMatrix& x);
  /// Each element is 0 with probability zero_prob, else standard normal. srand() seeds it.
  void SetRandn(float zero_prob);
  void Swap(CuSparseMatrix* other) noexcept { contents_.swap(other->contents_); }
  /// This one copies.
  void Swap(SparseMatrix<Real>* other);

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

/// The trace of A * B, with B transposed as marked, accumulated in double.
template <class Real>
Real TraceMatSmat(const CuMatrixBase<Real>& a, const CuSparseMatrix<Real>& b,
                  MatrixTransposeType trans = kNoTrans);

}  // namespace kaldi
