// Block-diagonal matrices on the selected device.
#pragma once

#include <sstream>
#include <vector>

#include "cudamatrix/cu-dense-matrix.h"

namespace kaldi {

/// A block-diagonal matrix on the selected device. Each block starts at the row and the column
/// after the previous block's last, and all other elements are 0. On a GPU, a product is one
/// batched call if the blocks have the same shape, and otherwise a call for each block.
template <class Real>
class CuBlockMatrix {
 public:
  CuBlockMatrix() = default;
  /// Copies the blocks, none of which may be empty.
  CuBlockMatrix(const std::vector<CuMatrix<Real>>& blocks);

  /// The shape of the whole matrix.
  MatrixIndexT NumRows() const {
    return places_.empty() ? 0 : places_.back().row + places_.back().rows;
  }
  MatrixIndexT NumCols() const { return side_by_side_.NumCols(); }
  /// The number of blocks.
  MatrixIndexT NumBlocks() const { return static_cast<MatrixIndexT>(places_.size()); }
  /// The most rows, or the most columns, that any block has.
  MatrixIndexT MaxBlockRows() const { return side_by_side_.NumRows(); }
  MatrixIndexT MaxBlockCols() const;
  /// A view of block `b`.
  CuSubMatrix<Real> Block(MatrixIndexT b) const;

  /// Y = alpha * A * B + beta * Y
  /// Only the elements within the blocks are computed.
  void AddMatMat(Real alpha, const CuMatrixBase<Real>& a, MatrixTransposeType trans_a,
                 const CuMatrixBase<Real>& b, MatrixTransposeType trans_b, Real beta);
  /// Copies the elements of X that lie within the blocks.
  void CopyFromMat(const CuMatrixBase<Real>& x);
  /// Scales each column to sum to 1. A column whose sum is 0 or not finite gets equal elements.
  void NormalizeColumns();

  /// Exchanges contents.
  void Swap(CuBlockMatrix* other);
  /// Reads or writes Kaldi's format.
  void Read(std::istream& is, bool binary);
  void Write(std::ostream& os, bool binary) const;

 private:
  friend class CuMatrixBase<Real>;

  struct Place {
    MatrixIndexT row, rows, col, cols;

    Place Turned(MatrixTransposeType trans) const {
      return trans == kTrans ? Place{col, cols, row, rows} : *this;
    }
    CuSubMatrix<Real> In(const CuMatrixBase<Real>& x) const {
      return x.Range(row, rows, col, cols);
    }
  };

  /// This matrix as the checks of a call see it.
  internal::Layout Outline(MatrixTransposeType trans = kNoTrans) const;

  CuMatrix<Real> side_by_side_;
  std::vector<Place> places_;
};

/// Writes a block-diagonal matrix as text.
template <class Real>
std::ostream& operator<<(std::ostream& os, const CuBlockMatrix<Real>& matrix) {
  matrix.Write(os, false);
  return os;
}

}  // namespace kaldi
