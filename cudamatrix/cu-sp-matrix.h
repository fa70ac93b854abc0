// Symmetric matrices on the selected device. They share their members with SpMatrix: see
// matrix/packed/packed-members.h and matrix/packed/symmetric-members.h.
#pragma once

#include "cudamatrix/cu-packed-matrix.h"
#include "matrix/sp-matrix.h"

namespace kaldi {

template <class Real>
class CuSpMatrix : public internal::SymmetricMembers<internal::CuFamily, Real> {
 public:
  using internal::SymmetricMembers<internal::CuFamily, Real>::SymmetricMembers;

  /// The sum of (Y(r, c) - I(r, c))^2 <= tolerance * NumRows()
  bool IsUnit(Real tolerance = 0.001) const;
};

}  // namespace kaldi
