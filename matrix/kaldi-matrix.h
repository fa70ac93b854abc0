// Host matrices, stored by row. matrix-members.h leads to their members.
#pragma once

#include "matrix/algebra/matrix-algebra.h"
#include "matrix/kaldi-vector.h"
#include "matrix/matrix-common.h"
#include "matrix/matrix-members.h"
#include "matrix/owners.h"

namespace kaldi {

/// The base class of Matrix and SubMatrix, and so the type that functions take. The members below
/// are those that only host matrices have.
template <class Real>
class MatrixBase : public internal::MatrixMembers<internal::HostTraits, Real>,
                   public internal::MatrixAlgebra<internal::HostTraits, Real> {
 public:
  /// The same as `operator()`.
  Real& Index(MatrixIndexT r, MatrixIndexT c) { return (*this)(r, c); }

  /// Whether no element differs from the identity matrix's by more than `cutoff`.
  bool IsUnit(Real cutoff = 1e-5) const { return this->DistanceFromUnit(INFINITY) <= cutoff; }
  /// Whether the antisymmetric part, `(Y - Y') / 2`, is at most `cutoff` times the symmetric part.
  /// Each part is measured by its sum of magnitudes.
  bool IsSymmetric(Real cutoff = 1e-5) const;
  /// Whether the sum of magnitudes off the diagonal is at most `cutoff` times that on it.
  bool IsDiagonal(Real cutoff = 1e-5) const;
  /// Branches on every element, so that valgrind reports any that was never set.
  void TestUninitialized() const;

 protected:
  using internal::MatrixMembers<internal::HostTraits, Real>::MatrixMembers;
  MatrixBase(const MatrixBase&) = default;
};

/// A host matrix that owns its memory.
template <class Real>
class Matrix : public internal::MatrixOwner<internal::HostTraits, Real> {
 public:
  using internal::MatrixOwner<internal::HostTraits, Real>::MatrixOwner;
  using internal::MatrixOwner<internal::HostTraits, Real>::operator=;
};

/// A view of a host matrix, or of your own memory. It owns nothing.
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
