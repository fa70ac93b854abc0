/// Include `cudamatrix/cu-matrix-lib.h`, or `matrix/matrix-lib.h` for the host classes alone.
///
/// | Class | Header | What it holds |
/// | --- | --- | --- |
/// | `SparseVector` | `matrix/sparse-matrix.h` | Pairs of an index and a value |
/// | `SparseMatrix` | `matrix/sparse-matrix.h` | A `SparseVector` for each row |
/// | `CuSparseMatrix` | `cudamatrix/cu-sparse-matrix.h` | CSR, on the selected device |
/// | `CompressedMatrix` | `matrix/compressed-matrix.h` | One or two bytes for each element |
/// | `CuBlockMatrix` | `cudamatrix/cu-block-matrix.h` | Diagonal blocks, on the selected device |
/// | `GeneralMatrix` | `matrix/sparse-matrix.h` | A full, compressed or sparse matrix |
///
/// All of these can be copied and moved. A wrong shape, a bad index or a damaged file throws, and
/// changes nothing. In the formulas, an operand that is passed with `kTrans` stands for its
/// transpose.
///
/// ```cpp
/// CuArray<int32> labels(std::vector<int32>{2, 0, 2});
/// CuSparseMatrix<float> one_hot(labels, 5);                // 3 x 5
/// CuMatrix<float> table(5, 8), rows(3, 8);
/// rows.AddSmatMat(1, one_hot, kNoTrans, table, 0);         // look up
/// table.AddSmatMat(-0.1, one_hot, kTrans, rows, 1);        // update
/// ```
#pragma once

#include "matrix/matrix-fwd.h"

namespace kaldi::internal {

/// The members of dense matrices that take sparse, compressed or general ones.
template <class Traits, class Real>
class MatrixWithSparse {
  using DenseOperand = typename Traits::template MatrixBase<Real>;
  using SparseOperand = typename Traits::template SparseMatrix<Real>;

 public:
  /// # Dense matrices with sparse operands
  ///
  /// Y is the dense matrix. A host matrix takes a SparseMatrix, and a Cu matrix takes a
  /// CuSparseMatrix on its own device.
  ///
  /// Products repeat bit for bit, and agree between the CPU and a GPU. An element that the sparse
  /// matrix does not store adds nothing, even when it would multiply NaN. One thread sums each
  /// result, so a few very long rows use little of a GPU.
  ///
  /// AddSmatMat with `kTrans` and AddMatSmat with `kNoTrans` need the transpose of the sparse
  /// matrix. A CuSparseMatrix makes it on the host at first use, which waits for the GPU, and keeps
  /// it until the matrix changes. A SparseMatrix is converted to compressed rows in every call, so
  /// for repeated products a CuSparseMatrix is faster even on the CPU.

  /// Y += alpha * X
  void AddSmat(Real alpha, const SparseOperand& x, MatrixTransposeType trans = kNoTrans);
  /// Y = alpha * A * B + beta * Y
  void AddSmatMat(Real alpha, const SparseOperand& a, MatrixTransposeType trans_a,
                  const DenseOperand& b, Real beta);
  void AddMatSmat(Real alpha, const DenseOperand& a, const SparseOperand& b,
                  MatrixTransposeType trans_b, Real beta);

  /// The same as AddMatMat. These are Kaldi's names for a dense A or B that has many zeros.
  void AddSmatMat(Real alpha, const DenseOperand& a, MatrixTransposeType trans_a,
                  const DenseOperand& b, MatrixTransposeType trans_b, Real beta);
  void AddMatSmat(Real alpha, const DenseOperand& a, MatrixTransposeType trans_a,
                  const DenseOperand& b, MatrixTransposeType trans_b, Real beta);

  /// Copies X or its transpose, whichever form it has, to this matrix on any device.
  void CopyFromGeneralMat(const GeneralMatrix& x, MatrixTransposeType trans = kNoTrans);

 protected:
  void CopyFromCompressed(const CompressedMatrix& x);
};

}  // namespace kaldi::internal
