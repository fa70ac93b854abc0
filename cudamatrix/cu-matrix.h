// Matrices on the selected device. They share their members with the host matrices: see
// matrix/dense-members.h, matrix/matrix-members.h and matrix/owners.h.
#pragma once

#include "cudamatrix/cu-array.h"
#include "cudamatrix/cu-common.h"
#include "cudamatrix/cu-matrixdim.h"
#include "cudamatrix/cu-vector.h"
#include "matrix/kaldi-matrix.h"

namespace kaldi {

/// What functions take: a CuMatrix or a CuSubMatrix.
template <class Real>
class CuMatrixBase : public internal::MatrixMembers<internal::CuFamily, Real> {
 public:
  ::MatrixDim Dim() const { return {this->NumRows(), this->NumCols(), this->Stride()}; }

  // `indexes` has NumRows() elements. One that names no row, such as -1, gives zeros or is skipped.
  /// Y(r, c) = X(indexes[r], c)
  void CopyRows(const CuMatrixBase& x, const CuArrayBase<MatrixIndexT>& indexes) {
    this->GatherRows(x, SpanOf(indexes));
  }
  /// Y(indexes[r], c) += alpha * this(r, c). A GPU adds repeated indexes in no fixed order.
  void AddToRows(Real alpha, const CuArrayBase<MatrixIndexT>& indexes, CuMatrixBase* y) const {
    this->ScatterAddRows(alpha, SpanOf(indexes), y);
  }

 protected:
  using internal::MatrixMembers<internal::CuFamily, Real>::MatrixMembers;
  CuMatrixBase(const CuMatrixBase&) = default;
};

template <class Real>
class CuMatrix : public internal::MatrixOwner<internal::CuFamily, Real> {
 public:
  using internal::MatrixOwner<internal::CuFamily, Real>::MatrixOwner;
  using internal::MatrixOwner<internal::CuFamily, Real>::operator=;
};

template <class Real>
class CuSubMatrix : public internal::MatrixWindow<internal::CuFamily, Real> {
 public:
  using internal::MatrixWindow<internal::CuFamily, Real>::MatrixWindow;
};

}  // namespace kaldi
