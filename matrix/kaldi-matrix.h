// Host matrices, stored by row. matrix-members.h leads to their members.
#pragma once

#include "matrix/algebra/matrix-algebra.h"
#include "matrix/kaldi-vector.h"
#include "matrix/matrix-common.h"
#include "matrix/matrix-members.h"
#include "matrix/owners.h"

namespace kaldi {

/// What functions take: a Matrix or a SubMatrix.
template <class Real>
class MatrixBase : public internal::MatrixMembers<internal::HostTraits, Real>,
                   public internal::MatrixAlgebra<internal::HostTraits, Real> {
 public:
  Real& Index(MatrixIndexT r, MatrixIndexT c) { return (*this)(r, c); }

  /// Whether no element differs from the unit matrix's by more than the cutoff.
  bool IsUnit(Real cutoff = 1e-5) const { return this->DistanceFromUnit(INFINITY) <= cutoff; }
  /// Whether, in sums of absolute values, (Y - Y') / 2 is at most `cutoff` of (Y + Y') / 2.
  bool IsSymmetric(Real cutoff = 1e-5) const;
  /// Whether, in sums of absolute values, what is off the diagonal is at most `cutoff` of it.
  bool IsDiagonal(Real cutoff = 1e-5) const;
  /// Branches on every element, so that valgrind reports any that was never set.
  void TestUninitialized() const;

 protected:
  using internal::MatrixMembers<internal::HostTraits, Real>::MatrixMembers;
  MatrixBase(const MatrixBase&) = default;
};

template <class Real>
class Matrix : public internal::MatrixOwner<internal::HostTraits, Real> {
 public:
  using internal::MatrixOwner<internal::HostTraits, Real>::MatrixOwner;
  using internal::MatrixOwner<internal::HostTraits, Real>::operator=;
};

template <class Real>
class SubMatrix : public internal::MatrixWindow<internal::HostTraits, Real> {
 public:
  using internal::MatrixWindow<internal::HostTraits, Real>::MatrixWindow;
};

// Inherited constructors deduce nothing by themselves.
template <class Real, class... Rest>
Matrix(const MatrixBase<Real>&, Rest...) -> Matrix<Real>;
template <class Real, class... Rest>
SubMatrix(const MatrixBase<Real>&, MatrixIndexT, Rest...) -> SubMatrix<Real>;
template <class Real, class... Rest>
SubMatrix(const Real*, Rest...) -> SubMatrix<Real>;

}  // namespace kaldi
