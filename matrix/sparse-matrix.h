// Sparse vectors and matrices on the host, and GeneralMatrix. The code is in sparse/.
#pragma once

#include <iosfwd>
#include <utility>
#include <vector>

#include "matrix/compressed-matrix.h"
#include "matrix/kaldi-matrix.h"

namespace kaldi {

/// Pairs of an index and a value, with indexes that rise strictly. Other elements are 0.
template <class Real>
class SparseVector {
  using Pair = std::pair<MatrixIndexT, Real>;

 public:
  SparseVector() = default;
  explicit SparseVector(MatrixIndexT dim) { Resize(dim); }
  /// From pairs in any order. Those with one index are summed, and zeros are dropped.
  SparseVector(MatrixIndexT dim, std::vector<Pair> pairs);
  /// The elements of x that are not 0.
  explicit SparseVector(const VectorBase<Real>& x);

  MatrixIndexT Dim() const { return dim_; }
  /// The number of pairs.
  MatrixIndexT NumElements() const { return static_cast<MatrixIndexT>(pairs_.size()); }
  const Pair& GetElement(MatrixIndexT i) const {
    internal::CheckIndex("stored elements", i, NumElements());
    return pairs_[i];
  }
  /// Null if there are no pairs.
  Pair* Data() { return pairs_.empty() ? nullptr : pairs_.data(); }
  const Pair* Data() const { return pairs_.empty() ? nullptr : pairs_.data(); }

  Real Sum() const;
  /// The greatest element and its index. Among equals a stored one comes first, then the lowest.
  Real Max(int32* index) const;

  /// y = this
  template <class OtherReal>
  void CopyElementsToVec(VectorBase<OtherReal>* y) const;
  /// y += alpha * this
  template <class OtherReal>
  void AddToVec(Real alpha, VectorBase<OtherReal>* y) const;

  /// this = x, with its length
  template <class OtherReal>
  void CopyFromSvec(const SparseVector<OtherReal>& x) {
    pairs_ = std::vector<Pair>(x.Data(), x.Data() + x.NumElements());
    dim_ = x.Dim();
  }
  /// this *= alpha
  void Scale(Real alpha);
  /// Each element is 0 with probability zero_prob, else standard normal. srand() seeds it.
  void SetRandn(float zero_prob);
  /// kCopyData keeps the pairs that still fit. The other types keep none.
  void Resize(MatrixIndexT dim, MatrixResizeType contents = kSetZero);
  void Swap(SparseVector* other) { std::swap(*this, *other); }

  void Write(std::ostream& os, bool binary) const;
  void Read(std::istream& is, bool binary);

 private:
  MatrixIndexT dim_ = 0;
  std::vector<Pair> pairs_;
};

/// The dot product, accumulated in double.
template <class Real>
Real VecSvec(const VectorBase<Real>& a, const SparseVector<Real>& b);

/// Rows of one length. With no rows it has no columns. Whatever fails leaves the object as it was.
template <class Real>
class SparseMatrix {
 public:
  SparseMatrix() = default;
  SparseMatrix(int32 num_rows, int32 num_cols) { Resize(num_rows, num_cols); }
  SparseMatrix(const SparseMatrix& x, MatrixTransposeType trans) { CopyFromSmat(x, trans); }
  /// The elements of X that are not 0.
  explicit SparseMatrix(const MatrixBase<Real>& x);
  /// Row r is SparseVector(dim, pairs[r]).
  SparseMatrix(int32 dim, const std::vector<std::vector<std::pair<MatrixIndexT, Real>>>& pairs);
  /// this(r, indexes[r]) = 1, with `dim` columns; or the transpose. A negative index sets nothing.
  SparseMatrix(const std::vector<int32>& indexes, int32 dim, MatrixTransposeType trans = kNoTrans);
  /// The same with weights(r) in place of 1.
  SparseMatrix(const std::vector<int32>& indexes, const VectorBase<Real>& weights, int32 dim,
               MatrixTransposeType trans = kNoTrans);

  MatrixIndexT NumRows() const { return static_cast<MatrixIndexT>(rows_.size()); }
  MatrixIndexT NumCols() const { return rows_.empty() ? 0 : rows_[0].Dim(); }
  /// The number of pairs in all rows.
  MatrixIndexT NumElements() const;
  const SparseVector<Real>& Row(MatrixIndexT r) const {
    internal::CheckIndex("rows", r, NumRows());
    return rows_[r];
  }
  /// Null if there are no rows.
  SparseVector<Real>* Data() { return rows_.empty() ? nullptr : rows_.data(); }
  const SparseVector<Real>* Data() const { return rows_.empty() ? nullptr : rows_.data(); }

  Real Sum() const;
  /// The square root of the sum of squares.
  Real FrobeniusNorm() const;

  /// Y = this or its transpose
  template <class OtherReal>
  void CopyToMat(MatrixBase<OtherReal>* y, MatrixTransposeType trans = kNoTrans) const;
  /// Y += alpha * this, or its transpose
  void AddToMat(Real alpha, MatrixBase<Real>* y, MatrixTransposeType trans = kNoTrans) const;
  /// y = the NumElements() stored values, row by row
  void CopyElementsToVec(VectorBase<Real>* y) const;

  /// this = X or its transpose, with its size
  template <class OtherReal>
  void CopyFromSmat(const SparseMatrix<OtherReal>& x, MatrixTransposeType trans = kNoTrans);
  /// this(r, c) = x(c)
  void SetRow(int32 r, const SparseVector<Real>& x);
  /// this(r, c) = X(indexes[r], c), with that size
  void SelectRows(const std::vector<int32>& indexes, const SparseMatrix& x);
  /// this = the rows of all the inputs. It leaves `inputs` empty.
  void AppendSparseMatrixRows(std::vector<SparseMatrix>* inputs);
  /// this *= alpha
  void Scale(Real alpha);
  /// Each element is 0 with probability zero_prob, else standard normal. srand() seeds it.
  void SetRandn(float zero_prob);
  /// kCopyData keeps the elements that still fit. The other types keep none.
  void Resize(MatrixIndexT rows, MatrixIndexT cols, MatrixResizeType contents = kSetZero);
  void Swap(SparseMatrix* other) { rows_.swap(other->rows_); }

  void Write(std::ostream& os, bool binary) const;
  void Read(std::istream& is, bool binary);

 private:
  std::vector<SparseVector<Real>> rows_;
};

/// The trace of A * B, with B transposed as marked, accumulated in double.
template <class Real>
Real TraceMatSmat(const MatrixBase<Real>& a, const SparseMatrix<Real>& b,
                  MatrixTransposeType trans = kNoTrans);

enum GeneralMatrixType { kFullMatrix, kCompressedMatrix, kSparseMatrix };

/// A host matrix in any one of three forms.
class GeneralMatrix {
 public:
  GeneralMatrix() = default;
  explicit GeneralMatrix(const MatrixBase<BaseFloat>& x) : full_(x) {}
  explicit GeneralMatrix(CompressedMatrix x) : compressed_(std::move(x)) {}
  explicit GeneralMatrix(SparseMatrix<BaseFloat> x) : sparse_(std::move(x)) {}
  GeneralMatrix& operator=(const MatrixBase<BaseFloat>& x) { return *this = GeneralMatrix(x); }
  GeneralMatrix& operator=(const CompressedMatrix& x) { return *this = GeneralMatrix(x); }
  GeneralMatrix& operator=(const SparseMatrix<BaseFloat>& x) { return *this = GeneralMatrix(x); }

  /// kFullMatrix if it is empty.
  GeneralMatrixType Type() const;
  MatrixIndexT NumRows() const;
  MatrixIndexT NumCols() const;

  // These throw unless the matrix has that form, or is empty.
  const Matrix<BaseFloat>& GetFullMatrix() const;
  const CompressedMatrix& GetCompressedMatrix() const;
  const SparseMatrix<BaseFloat>& GetSparseMatrix() const;
  void SwapFullMatrix(Matrix<BaseFloat>* other);
  void SwapCompressedMatrix(CompressedMatrix* other);
  void SwapSparseMatrix(SparseMatrix<BaseFloat>* other);

  /// Y = this, with its size
  void GetMatrix(Matrix<BaseFloat>* y) const;
  /// Y = this or its transpose
  void CopyToMat(MatrixBase<BaseFloat>* y, MatrixTransposeType trans = kNoTrans) const;
  void CopyToMat(CuMatrixBase<BaseFloat>* y, MatrixTransposeType trans = kNoTrans) const;
  /// Y += alpha * this, or its transpose
  void AddToMat(BaseFloat alpha, MatrixBase<BaseFloat>* y,
                MatrixTransposeType trans = kNoTrans) const;
  void AddToMat(BaseFloat alpha, CuMatrixBase<BaseFloat>* y,
                MatrixTransposeType trans = kNoTrans) const;

  /// Makes a full matrix compressed, and leaves the other forms alone.
  void Compress();
  /// Makes a compressed matrix full, and leaves the other forms alone.
  void Uncompress();
  /// this *= alpha
  void Scale(BaseFloat alpha);
  void Clear() { *this = GeneralMatrix(); }
  void Swap(GeneralMatrix* other) { std::swap(*this, *other); }

  /// In text a compressed matrix is written as a full one.
  void Write(std::ostream& os, bool binary) const;
  void Read(std::istream& is, bool binary);

 private:
  void CheckType(const char* call, GeneralMatrixType wanted) const;

  // At most one has rows.
  Matrix<BaseFloat> full_;
  CompressedMatrix compressed_;
  SparseMatrix<BaseFloat> sparse_;
};

// In all of these, `out` takes its size and may be an input.

/// out = the rows of all the inputs. It is sparse if every one with rows is, and full otherwise.
void AppendGeneralMatrixRows(const std::vector<const GeneralMatrix*>& inputs, GeneralMatrix* out);

/// out(r, c) = in(row_offset + r, c), in the same form. Rows outside repeat the first or last.
void ExtractRowRangeWithPadding(const GeneralMatrix& in, int32 row_offset, int32 num_rows,
                                GeneralMatrix* out);

/// out = the rows r for which keep_rows[r]. To drop every row is an error.
template <class Real>
void FilterMatrixRows(const MatrixBase<Real>& in, const std::vector<bool>& keep_rows,
                      Matrix<Real>* out);
template <class Real>
void FilterSparseMatrixRows(const SparseMatrix<Real>& in, const std::vector<bool>& keep_rows,
                            SparseMatrix<Real>* out);
void FilterCompressedMatrixRows(const CompressedMatrix& in, const std::vector<bool>& keep_rows,
                                Matrix<BaseFloat>* out);
/// A compressed matrix that loses rows becomes full.
void FilterGeneralMatrixRows(const GeneralMatrix& in, const std::vector<bool>& keep_rows,
                             GeneralMatrix* out);

namespace internal {

/// Throws unless the indexes are in range and rise. Data() lets a caller break that.
template <class Real>
void CheckPairs(const char* call, const SparseVector<Real>& x);

}  // namespace internal
}  // namespace kaldi
