// The members of dense matrices that take sparse, compressed or general ones.
#pragma once

#include "matrix/matrix-fwd.h"

namespace kaldi::internal {

/// An element that a sparse matrix does not store adds nothing, even times NaN.
template <class Traits, class Real>
class MatrixWithSparse {
  using DenseOperand = typename Traits::template MatrixBase<Real>;
  using SparseOperand = typename Traits::template SparseMatrix<Real>;

 public:
  /// Y += alpha * X, or its transpose
  void AddSmat(Real alpha, const SparseOperand& x, MatrixTransposeType trans = kNoTrans);
  /// Y = alpha * A * B + beta * Y, with A transposed as marked
  void AddSmatMat(Real alpha, const SparseOperand& a, MatrixTransposeType trans_a,
                  const DenseOperand& b, Real beta);
  /// Y = alpha * A * B + beta * Y, with B transposed as marked
  void AddMatSmat(Real alpha, const DenseOperand& a, const SparseOperand& b,
                  MatrixTransposeType trans_b, Real beta);

  /// These are AddMatMat, under Kaldi's names for a dense A or B with many zeros.
  void AddSmatMat(Real alpha, const DenseOperand& a, MatrixTransposeType trans_a,
                  const DenseOperand& b, MatrixTransposeType trans_b, Real beta);
  void AddMatSmat(Real alpha, const DenseOperand& a, MatrixTransposeType trans_a,
                  const DenseOperand& b, MatrixTransposeType trans_b, Real beta);

  /// Y = X or its transpose
  void CopyFromGeneralMat(const GeneralMatrix& x, MatrixTransposeType trans = kNoTrans);

 protected:
  void CopyFromCompressed(const CompressedMatrix& x);
};

}  // namespace kaldi::internal
