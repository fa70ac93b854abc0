// Host matrices, stored by row. Their members are in dense-members.h, matrix-members.h and
// owners.h.
#pragma once

#include "matrix/algebra/matrix-algebra.h"
#include "matrix/kaldi-vector.h"
#include "matrix/matrix-common.h"
#include "matrix/matrix-members.h"
#include "matrix/owners.h"

namespace kaldi {

/// What functions take: a Matrix or a SubMatrix.
template <class Real>
class MatrixBase : public internal::MatrixMembers<internal::HostFamily, Real>,
                   public internal::MatrixAlgebra<internal::HostFamily, Real> {
 public:
  // `indexes` has NumRows() elements. One that names no row, such as -1, gives zeros or is skipped.
  /// Y(r, c) = X(indexes[r], c)
  void CopyRows(const MatrixBase& x, const MatrixIndexT* indexes) {
    this->GatherRows(x, internal::HostSpan(indexes, this->NumRows()));
  }
  /// Y(indexes[r], c) += alpha * this(r, c)
  void AddToRows(Real alpha, const MatrixIndexT* indexes, MatrixBase* y) const {
    this->ScatterAddRows(alpha, internal::HostSpan(indexes, this->NumRows()), y);
  }

 protected:
  using internal::MatrixMembers<internal::HostFamily, Real>::MatrixMembers;
  MatrixBase(const MatrixBase&) = default;
};

template <class Real>
class Matrix : public internal::MatrixOwner<internal::HostFamily, Real> {
 public:
  using internal::MatrixOwner<internal::HostFamily, Real>::MatrixOwner;
  using internal::MatrixOwner<internal::HostFamily, Real>::operator=;
};

template <class Real>
class SubMatrix : public internal::MatrixWindow<internal::HostFamily, Real> {
 public:
  using internal::MatrixWindow<internal::HostFamily, Real>::MatrixWindow;
};

}  // namespace kaldi
