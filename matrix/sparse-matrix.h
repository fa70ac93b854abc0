// Sparse vectors and matrices on the host, and GeneralMatrix. The code is in sparse/.
#pragma once

#include <iosfwd>
#include <utility>
#include <vector>

#include "matrix/compressed-matrix.h"
#include "matrix/kaldi-matrix.h"

namespace kaldi {

/// A sparse vector on the host: pairs of an index and a value, in strictly ascending order of
/// index. All other elements are 0.
template <class Real>
class SparseVector {
  using Pair = std::pair<MatrixIndexT, Real>;

 public:
  /// A vector of zeros, of length 0 or `dim`.
  SparseVector() = default;
  explicit SparseVector(MatrixIndexT dim) { Resize(dim); }
  /// Takes pairs in any order. Those with the same index are summed, and zeros are dropped.
  SparseVector(MatrixIndexT dim, std::vector<Pair> pairs);
  /// Takes the nonzero elements of `x`.
  explicit SparseVector(const VectorBase<Real>& x);

  /// The length, including the zeros.
  MatrixIndexT Dim() const { return dim_; }
  /// The number of stored pairs.
  MatrixIndexT NumElements() const { return static_cast<MatrixIndexT>(pairs_.size()); }
  /// Stored pair number `i`.
  const Pair& GetElement(MatrixIndexT i) const {
    internal::CheckIndex("stored elements", i, NumElements());
    return pairs_[i];
  }
  /// The stored pairs, or null if there are none.
  Pair* Data() { return pairs_.empty() ? nullptr : pairs_.data(); }
  const Pair* Data() const { return pairs_.empty() ? nullptr : pairs_.data(); }

  /// The sum of the elements.
  Real Sum() const;
  /// The largest element, and its index. A tie goes to a stored element, and then to the lowest
  /// index.
  Real Max(int32* index) const;

  /// Sets `y` to the whole vector, including its zeros.
  template <class OtherReal>
  void CopyElementsToVec(VectorBase<OtherReal>* y) const;
  /// y += alpha * this
  template <class OtherReal>
  void AddToVec(Real alpha, VectorBase<OtherReal>* y) const;

  /// Copies `x`, and takes its length.
  template <class OtherReal>
  void CopyFromSvec(const SparseVector<OtherReal>& x) {
    pairs_ = std::vector<Pair>(x.Data(), x.Data() + x.NumElements());
    dim_ = x.Dim();
  }
  /// Multiplies every element by `alpha`.
  void Scale(Real alpha);
  /// Makes each element 0 with probability `zero_prob`, and otherwise standard normal. `srand()`
  /// seeds it.
  void SetRandn(float zero_prob);
  /// Changes the length. `kCopyData` keeps the pairs that still fit, and the other types keep none.
  void Resize(MatrixIndexT dim, MatrixResizeType contents = kSetZero);
  /// Exchanges contents.
  void Swap(SparseVector* other) { std::swap(*this, *other); }

  /// Writes or reads Kaldi's format. In text it is `dim=5 [ 0 1.5 3 2 ]`, where each value follows
  /// its index.
  void Write(std::ostream& os, bool binary) const;
  void Read(std::istream& is, bool binary);

 private:
  MatrixIndexT dim_ = 0;
  std::vector<Pair> pairs_;
};

/// # Dot product with a sparse vector

/// The dot product, accumulated in double.
template <class Real>
Real VecSvec(const VectorBase<Real>& a, const SparseVector<Real>& b);

/// A sparse matrix on the host: a SparseVector for each row. It stores at most 2^31 - 1 elements.
/// With no rows it has no columns.
template <class Real>
class SparseMatrix {
 public:
  /// A matrix of zeros, which is empty or has the given size.
  SparseMatrix() = default;
  SparseMatrix(int32 num_rows, int32 num_cols) { Resize(num_rows, num_cols); }
  /// Copies X or its transpose.
  SparseMatrix(const SparseMatrix& x, MatrixTransposeType trans) { CopyFromSmat(x, trans); }
  /// Takes the nonzero elements of X.
  explicit SparseMatrix(const MatrixBase<Real>& x);
  /// Row r is `SparseVector(dim, pairs[r])`.
  SparseMatrix(int32 dim, const std::vector<std::vector<std::pair<MatrixIndexT, Real>>>& pairs);
  /// A matrix of `dim` columns with a 1 at each `(r, indexes[r])`, or its transpose. A negative
  /// index leaves its row empty.
  SparseMatrix(const std::vector<int32>& indexes, int32 dim, MatrixTransposeType trans = kNoTrans);
  /// The same, with `weights(r)` in place of 1.
  SparseMatrix(const std::vector<int32>& indexes, const VectorBase<Real>& weights, int32 dim,
               MatrixTransposeType trans = kNoTrans);

  /// The shape of the matrix.
  MatrixIndexT NumRows() const { return static_cast<MatrixIndexT>(rows_.size()); }
  MatrixIndexT NumCols() const { return rows_.empty() ? 0 : rows_[0].Dim(); }
  /// The number of stored elements.
  MatrixIndexT NumElements() const;
  /// Row `r`.
  const SparseVector<Real>& Row(MatrixIndexT r) const {
    internal::CheckIndex("rows", r, NumRows());
    return rows_[r];
  }
  /// The rows, or null if there are none.
  SparseVector<Real>* Data() { return rows_.empty() ? nullptr : rows_.data(); }
  const SparseVector<Real>* Data() const { return rows_.empty() ? nullptr : rows_.data(); }

  /// The sum of the elements.
  Real Sum() const;
  /// The square root of the sum of squares.
  Real FrobeniusNorm() const;

  /// Expands this matrix, or its transpose, into `y`.
  template <class OtherReal>
  void CopyToMat(MatrixBase<OtherReal>* y, MatrixTransposeType trans = kNoTrans) const;
  /// Y += alpha * this
  void AddToMat(Real alpha, MatrixBase<Real>* y, MatrixTransposeType trans = kNoTrans) const;
  /// Copies only the NumElements() stored values into `y`, row by row.
  void CopyElementsToVec(VectorBase<Real>* y) const;

  /// Copies X or its transpose, and takes its size.
  template <class OtherReal>
  void CopyFromSmat(const SparseMatrix<OtherReal>& x, MatrixTransposeType trans = kNoTrans);
  /// Replaces row `r`.
  void SetRow(int32 r, const SparseVector<Real>& x);
  /// Makes row r a copy of row `indexes[r]` of X, and takes the size that results.
  void SelectRows(const std::vector<int32>& indexes, const SparseMatrix& x);
  /// Replaces this matrix with the rows of all the inputs, in order. It leaves `inputs` empty.
  void AppendSparseMatrixRows(std::vector<SparseMatrix>* inputs);
  /// Multiplies every element by `alpha`.
  void Scale(Real alpha);
  /// Makes each element 0 with probability `zero_prob`, and otherwise standard normal. `srand()`
  /// seeds it.
  void SetRandn(float zero_prob);
  /// Changes the size. `kCopyData` keeps the elements that still fit, and the other types keep
  /// none.
  void Resize(MatrixIndexT rows, MatrixIndexT cols, MatrixResizeType contents = kSetZero);
  /// Exchanges contents.
  void Swap(SparseMatrix* other) { rows_.swap(other->rows_); }

  /// Writes or reads Kaldi's format. In text it is `rows=2 dim=5 [ 0 1.5 3 2 ] dim=5 [ ]`, where
  /// each value follows its index.
  void Write(std::ostream& os, bool binary) const;
  void Read(std::istream& is, bool binary);

 private:
  std::vector<SparseVector<Real>> rows_;
};

/// # Trace with a host sparse matrix

/// The trace of `A * B`, accumulated in double.
template <class Real>
Real TraceMatSmat(const MatrixBase<Real>& a, const SparseMatrix<Real>& b,
                  MatrixTransposeType trans = kNoTrans);

/// # Forms of a general matrix

/// The forms that a GeneralMatrix can have.
enum GeneralMatrixType { kFullMatrix, kCompressedMatrix, kSparseMatrix };

/// A host matrix of `BaseFloat` that is full, compressed or sparse.
class GeneralMatrix {
 public:
  GeneralMatrix() = default;
  explicit GeneralMatrix(const MatrixBase<BaseFloat>& x) : full_(x) {}
  explicit GeneralMatrix(CompressedMatrix x) : compressed_(std::move(x)) {}
  explicit GeneralMatrix(SparseMatrix<BaseFloat> x) : sparse_(std::move(x)) {}
  GeneralMatrix& operator=(const MatrixBase<BaseFloat>& x) { return *this = GeneralMatrix(x); }
  GeneralMatrix& operator=(const CompressedMatrix& x) { return *this = GeneralMatrix(x); }
  GeneralMatrix& operator=(const SparseMatrix<BaseFloat>& x) { return *this = GeneralMatrix(x); }

  /// The form that it has. An empty matrix is `kFullMatrix`.
  GeneralMatrixType Type() const;
  /// The shape of the matrix.
  MatrixIndexT NumRows() const;
  MatrixIndexT NumCols() const;

  /// Reads the matrix in one form, or exchanges it with another. These throw unless it has that
  /// form or is empty.
  const Matrix<BaseFloat>& GetFullMatrix() const;
  const CompressedMatrix& GetCompressedMatrix() const;
  const SparseMatrix<BaseFloat>& GetSparseMatrix() const;
  void SwapFullMatrix(Matrix<BaseFloat>* other);
  void SwapCompressedMatrix(CompressedMatrix* other);
  void SwapSparseMatrix(SparseMatrix<BaseFloat>* other);

  /// Expands any form into `y`, which is resized.
  void GetMatrix(Matrix<BaseFloat>* y) const;
  /// Expands any form, or its transpose, into a matrix of the right size on any device.
  void CopyToMat(MatrixBase<BaseFloat>* y, MatrixTransposeType trans = kNoTrans) const;
  void CopyToMat(CuMatrixBase<BaseFloat>* y, MatrixTransposeType trans = kNoTrans) const;
  /// Y += alpha * this
  /// Y may be on any device.
  void AddToMat(BaseFloat alpha, MatrixBase<BaseFloat>* y,
                MatrixTransposeType trans = kNoTrans) const;
  void AddToMat(BaseFloat alpha, CuMatrixBase<BaseFloat>* y,
                MatrixTransposeType trans = kNoTrans) const;

  /// Makes a full matrix compressed, and leaves the other forms alone.
  void Compress();
  /// Makes a compressed matrix full, and leaves the other forms alone.
  void Uncompress();
  /// Multiplies every element by `alpha`.
  void Scale(BaseFloat alpha);
  /// Makes the matrix empty.
  void Clear() { *this = GeneralMatrix(); }
  /// Exchanges contents.
  void Swap(GeneralMatrix* other) { std::swap(*this, *other); }

  /// Writes or reads Kaldi's format. In text, a compressed matrix is written as a full one.
  void Write(std::ostream& os, bool binary) const;
  void Read(std::istream& is, bool binary);

 private:
  void CheckType(const char* call, GeneralMatrixType wanted) const;

  // At most one has rows.
  Matrix<BaseFloat> full_;
  CompressedMatrix compressed_;
  SparseMatrix<BaseFloat> sparse_;
};

/// # Selecting and stacking rows
///
/// In all of these, `out` is resized, and may be one of the inputs.

/// Stacks the rows of all the inputs. The result is sparse if every input that has rows is sparse,
/// and otherwise full.
void AppendGeneralMatrixRows(const std::vector<const GeneralMatrix*>& inputs, GeneralMatrix* out);

/// Takes `num_rows` rows from `row_offset` on, in the same form. Outside the matrix, its first or
/// last row is repeated.
void ExtractRowRangeWithPadding(const GeneralMatrix& in, int32 row_offset, int32 num_rows,
                                GeneralMatrix* out);

/// Keeps each row r for which `keep_rows[r]` is true. At least one must be kept.
template <class Real>
void FilterMatrixRows(const MatrixBase<Real>& in, const std::vector<bool>& keep_rows,
                      Matrix<Real>* out);
template <class Real>
void FilterSparseMatrixRows(const SparseMatrix<Real>& in, const std::vector<bool>& keep_rows,
                            SparseMatrix<Real>* out);
void FilterCompressedMatrixRows(const CompressedMatrix& in, const std::vector<bool>& keep_rows,
                                Matrix<BaseFloat>* out);
/// The same for any form. A compressed matrix that loses rows becomes full.
void FilterGeneralMatrixRows(const GeneralMatrix& in, const std::vector<bool>& keep_rows,
                             GeneralMatrix* out);

namespace internal {

/// Throws unless the indexes are in range and rise. Data() lets a caller break that.
template <class Real>
void CheckPairs(const char* call, const SparseVector<Real>& x);

}  // namespace internal
}  // namespace kaldi
