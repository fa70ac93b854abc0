// Block-diagonal matrices on the selected device.
#pragma once

#include <sstream>
#include <vector>

#include "cudamatrix/cu-dense-matrix.h"

namespace kaldi {

/// Each block starts at the row and column after the last one's. All other elements are 0.
template <class Real>
class CuBlockMatrix {
 public:
  CuBlockMatrix() = default;
  /// No block may be empty.
  CuBlockMatrix(const std::vector<CuMatrix<Real>>& blocks);

  MatrixIndexT NumRows() const {
    return places_.empty() ? 0 : places_.back().row + places_.back().rows;
  }
  MatrixIndexT NumCols() const { return side_by_side_.NumCols(); }
  MatrixIndexT NumBlocks() const { return static_cast<MatrixIndexT>(places_.size()); }
  MatrixIndexT MaxBlockRows() const { return side_by_side_.NumRows(); }
  MatrixIndexT MaxBlockCols() const;
  /// A view.
  CuSubMatrix<Real> Block(MatrixIndexT b) const;

  /// Y = alpha * A * B + beta * Y within the blocks, with A or B transposed as marked
  void AddMatMat(Real alpha, const CuMatrixBase<Real>& a, MatrixTransposeType trans_a,
                 const CuMatrixBase<Real>& b, MatrixTransposeType trans_b, Real beta);
  /// Y = X within the blocks
  void CopyFromMat(const CuMatrixBase<Real>& x);
  /// Divides each column by its sum. One that cannot be gets equal elements that sum to 1.
  void NormalizeColumns();

  void Swap(CuBlockMatrix* other);
  /// A failed read leaves the matrix as it was.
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

template <class Real>
std::ostream& operator<<(std::ostream& os, const CuBlockMatrix<Real>& matrix) {
  matrix.Write(os, false);
  return os;
}

}  // namespace kaldi
