// What SpMatrix and TpMatrix share. Most members are in packed/packed-members.h.
#pragma once

#include "matrix/kaldi-matrix.h"
#include "matrix/packed/packed-members.h"

namespace kaldi {

/// The base class of SpMatrix and TpMatrix.
template <class Real>
class PackedMatrix : public internal::PackedMembers<internal::HostTraits, Real> {
  using Members = internal::PackedMembers<internal::HostTraits, Real>;

 public:
  using Members::Members;
  using Members::operator();
  using Members::Swap;

  /// A reference to a stored element. It throws above the diagonal, so read those elements through
  /// a const reference.
  Real& operator()(MatrixIndexT r, MatrixIndexT c) {
    const MatrixIndexT index = this->MirroredIndex(r, c);
    if (c > r) {
      CUMATRIX_THROW << "element (" << r << ", " << c << ") of a packed matrix is not stored; "
                     << "read above the diagonal through a const reference";
    }
    return this->elements_(index);
  }

  /// Exchanges lower triangles with a square matrix, which gets zeros above its diagonal.
  void Swap(Matrix<Real>* other);
};

}  // namespace kaldi
