// Lower triangular matrices on the host. Their members are in packed/packed-members.h and
// packed/triangular-members.h.
#pragma once

#include "matrix/packed-matrix.h"
#include "matrix/packed/triangular-members.h"

namespace kaldi {

/// A lower triangular matrix on the host.
template <class Real>
class TpMatrix : public internal::TriangularMembers<internal::HostTraits, Real> {
  using Members = internal::TriangularMembers<internal::HostTraits, Real>;

 public:
  using Members::Members;
  using Members::operator();

  /// A reference to a stored element. It throws above the diagonal, so read those elements through
  /// a const reference.
  Real& operator()(MatrixIndexT r, MatrixIndexT c) { return PackedMatrix<Real>::operator()(r, c); }
};

}  // namespace kaldi
