// Host vectors. vector-members.h leads to their members.
#pragma once

#include "base/kaldi-common.h"
#include "matrix/dense/functions.h"
#include "matrix/matrix-common.h"
#include "matrix/owners.h"
#include "matrix/vector-members.h"

namespace kaldi {

/// The base class of Vector and SubVector, and so the type that functions take. Only host vectors
/// have the member below.
template <class Real>
class VectorBase : public internal::VectorMembers<internal::HostTraits, Real> {
 public:
  /// Draws an index, with a probability that is proportional to its element.
  MatrixIndexT RandCategorical() const;

 protected:
  using internal::VectorMembers<internal::HostTraits, Real>::VectorMembers;
  VectorBase(const VectorBase&) = default;
};

/// A host vector that owns its memory.
template <class Real>
class Vector : public internal::VectorOwner<internal::HostTraits, Real> {
 public:
  using internal::VectorOwner<internal::HostTraits, Real>::VectorOwner;
  using internal::VectorOwner<internal::HostTraits, Real>::operator=;
};

/// A view of a host vector, of a row, or of your own memory. It owns nothing.
template <class Real>
class SubVector : public internal::VectorWindow<internal::HostTraits, Real> {
 public:
  using internal::VectorWindow<internal::HostTraits, Real>::VectorWindow;
  /// A view of a packed matrix's stored elements, row by row.
  SubVector(const PackedMatrix<Real>& matrix)
      : SubVector(matrix.Data(), TriangleLength(matrix.NumRows())) {}

 private:
  static int32 TriangleLength(int64 side) {
    internal::CheckLength("a view of a packed matrix", side * (side + 1) / 2);
    return static_cast<int32>(side * (side + 1) / 2);
  }
};

// Inherited constructors deduce nothing by themselves.
template <class Real, class... Rest>
Vector(const VectorBase<Real>&, Rest...) -> Vector<Real>;
template <class Real, class... Rest>
SubVector(const VectorBase<Real>&, MatrixIndexT, Rest...) -> SubVector<Real>;
template <class Real>
SubVector(const MatrixBase<Real>&, MatrixIndexT) -> SubVector<Real>;
template <class Real, class... Rest>
SubVector(const Real*, Rest...) -> SubVector<Real>;

}  // namespace kaldi
