// The sums and products of matrices.
#pragma once

#include "matrix/views.h"

namespace kaldi::internal {

template <class Traits, class Real>
class MatrixArithmetic {
  using AnyMatrix = typename Traits::template MatrixBase<Real>;
  using AnyVector = typename Traits::template VectorBase<Real>;
  template <class Other>
  using VectorOf = VectorMembers<Traits, Other>;

 public:
  /// # Diagonals and triangles

  /// Sets the diagonal to 1, and the rest to 0. The matrix may have any shape.
  void SetUnit();
  /// Sets the elements above the diagonal to 0. The matrix may have any shape.
  void SetZeroAboveDiag();
  /// Y(i, i) += value
  /// The matrix may have any shape.
  void AddToDiag(Real value);

  /// Makes a square matrix symmetric, by copying its lower triangle over its upper one.
  void CopyLowerToUpper();
  /// Makes a square matrix symmetric, by copying its upper triangle over its lower one.
  void CopyUpperToLower();
  /// Transposes a square matrix in place. Matrix and CuMatrix also allow other shapes.
  void Transpose();

  /// # Elementwise arithmetic of matrices

  /// Y += alpha * X
  void AddMat(Real alpha, const AnyMatrix& x, MatrixTransposeType trans = kNoTrans);
  /// If Y is larger than X, it adds `alpha * X` to each block of Y that has the size of X. If X is
  /// larger, it adds alpha times each of its blocks to Y.
  void AddMatBlocks(Real alpha, const AnyMatrix& x, MatrixTransposeType trans = kNoTrans);
  /// Y = alpha * A .* B + beta * Y
  void AddMatMatElements(Real alpha, const AnyMatrix& a, const AnyMatrix& b, Real beta);
  /// Y = A .* B ./ C
  /// Where C is 0, the result is A.
  void SetMatMatDivMat(const AnyMatrix& a, const AnyMatrix& b, const AnyMatrix& c);
  /// Resizes `mask`, and sets it to 1 where this matrix equals `x`, and to 0 elsewhere.
  void EqualElementMask(const AnyMatrix& x, typename Traits::template Matrix<Real>* mask) const;

  /// # Matrices with vectors
  ///
  /// In the members that are templates, the vectors may have either precision.

  /// Y(r, c) = alpha * row(c) + beta * Y(r, c)
  template <class Other>
  void AddVecToRows(Real alpha, const VectorOf<Other>& row, Real beta = 1) {
    AddToLines(Axis::kCols, alpha, SpanOf(row), beta);
  }
  /// Y(r, c) = alpha * col(r) + beta * Y(r, c)
  template <class Other>
  void AddVecToCols(Real alpha, const VectorOf<Other>& col, Real beta = 1) {
    AddToLines(Axis::kRows, alpha, SpanOf(col), beta);
  }
  /// Y(r, c) += alpha * col(r) * row(c)
  template <class Other>
  void AddVecVec(Real alpha, const VectorOf<Other>& col, const VectorOf<Other>& row) {
    AddOuterProduct(alpha, SpanOf(col), SpanOf(row));
  }
  /// Y(r, c) *= scale(r)
  void MulRowsVec(const AnyVector& scale);
  /// Y(r, c) *= scale(c)
  void MulColsVec(const AnyVector& scale);
  /// Y(r, c) /= divisor(r)
  void DivRowsVec(const AnyVector& divisor);

  /// # Matrix products
  ///
  /// AddMatMat, SymAddMat2 and AddMatMatMat use cuBLAS on a GPU, and OpenBLAS or Eigen on the CPU.
  /// In a [repeatable scope](docs/repeatable.md) they use the library's own code instead.

  /// Y = alpha * diag(v) * X + beta * Y
  void AddDiagVecMat(Real alpha, const AnyVector& v, const AnyMatrix& x, MatrixTransposeType trans,
                     Real beta = 1);
  /// Y = alpha * X * diag(v) + beta * Y
  void AddMatDiagVec(Real alpha, const AnyMatrix& x, MatrixTransposeType trans, const AnyVector& v,
                     Real beta = 1);
  /// Y = alpha * A * B + beta * Y
  void AddMatMat(Real alpha, const AnyMatrix& a, MatrixTransposeType trans_a, const AnyMatrix& b,
                 MatrixTransposeType trans_b, Real beta);
  /// Y = alpha * X * X' + beta * Y
  /// Only the lower triangle of Y is changed.
  void SymAddMat2(Real alpha, const AnyMatrix& x, MatrixTransposeType trans, Real beta);
  /// Y = alpha * A * B * C + beta * Y
  /// It holds the cheaper of `A * B` and `B * C` in a temporary. In a repeatable scope it always
  /// multiplies A and B first.
  void AddMatMatMat(Real alpha, const AnyMatrix& a, MatrixTransposeType trans_a, const AnyMatrix& b,
                    MatrixTransposeType trans_b, const AnyMatrix& c, MatrixTransposeType trans_c,
                    Real beta);

 private:
  void AddToLines(Axis axis, Real alpha, const EitherSpan& x, Real beta);
  void AddOuterProduct(Real alpha, const EitherSpan& col, const EitherSpan& row);
};

}  // namespace kaldi::internal
