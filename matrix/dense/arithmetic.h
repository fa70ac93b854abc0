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
  /// Y(r, c) = 1 where r == c, else 0
  void SetUnit();
  /// Y(r, c) = 0 where c > r
  void SetZeroAboveDiag();
  /// Y(i, i) += value
  void AddToDiag(Real value);

  // For square matrices.
  /// Y(r, c) = Y(c, r) where c > r
  void CopyLowerToUpper();
  /// Y(r, c) = Y(c, r) where c < r
  void CopyUpperToLower();
  void Transpose();

  /// Y += alpha * X, or its transpose
  void AddMat(Real alpha, const AnyMatrix& x, MatrixTransposeType trans = kNoTrans);
  /// Adds alpha * X to each block of a larger Y, or the blocks of a larger X to Y.
  void AddMatBlocks(Real alpha, const AnyMatrix& x, MatrixTransposeType trans = kNoTrans);
  /// Y = alpha * A .* B + beta * Y
  void AddMatMatElements(Real alpha, const AnyMatrix& a, const AnyMatrix& b, Real beta);
  /// Y = A .* B ./ C, or A where C is 0
  void SetMatMatDivMat(const AnyMatrix& a, const AnyMatrix& b, const AnyMatrix& c);
  /// mask = 1 where Y == X, else 0. It is resized.
  void EqualElementMask(const AnyMatrix& x, typename Traits::template Matrix<Real>* mask) const;

  // In the templates the vectors may have either precision.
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

  // Each factor of these products is transposed as marked.
  /// Y = alpha * diag(v) * X + beta * Y
  void AddDiagVecMat(Real alpha, const AnyVector& v, const AnyMatrix& x, MatrixTransposeType trans,
                     Real beta = 1);
  /// Y = alpha * X * diag(v) + beta * Y
  void AddMatDiagVec(Real alpha, const AnyMatrix& x, MatrixTransposeType trans, const AnyVector& v,
                     Real beta = 1);
  /// Y = alpha * A * B + beta * Y
  void AddMatMat(Real alpha, const AnyMatrix& a, MatrixTransposeType trans_a, const AnyMatrix& b,
                 MatrixTransposeType trans_b, Real beta);
  /// Y = alpha * X * X' + beta * Y, in the lower triangle only
  void SymAddMat2(Real alpha, const AnyMatrix& x, MatrixTransposeType trans, Real beta);
  /// Y = alpha * A * B * C + beta * Y. It holds the cheaper of A * B and B * C in a temporary.
  void AddMatMatMat(Real alpha, const AnyMatrix& a, MatrixTransposeType trans_a, const AnyMatrix& b,
                    MatrixTransposeType trans_b, const AnyMatrix& c, MatrixTransposeType trans_c,
                    Real beta);

 private:
  void AddToLines(Axis axis, Real alpha, const EitherSpan& x, Real beta);
  void AddOuterProduct(Real alpha, const EitherSpan& col, const EitherSpan& row);
};

}  // namespace kaldi::internal
