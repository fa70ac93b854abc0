// Symmetric and triangular matrices on the selected device. They share their members with the host
// classes: see matrix/packed/.
#pragma once

#include "cudamatrix/cu-dense-matrix.h"
#include "matrix/sp-matrix.h"
#include "matrix/tp-matrix.h"

namespace kaldi {

template <class Real>
class CuPackedMatrix : public internal::PackedMembers<internal::CuTraits, Real> {
 public:
  using internal::PackedMembers<internal::CuTraits, Real>::PackedMembers;
};

template <class Real>
class CuSpMatrix : public internal::SymmetricMembers<internal::CuTraits, Real> {
 public:
  using internal::SymmetricMembers<internal::CuTraits, Real>::SymmetricMembers;

  /// The sum of (Y(r, c) - I(r, c))^2 <= tolerance * NumRows()
  bool IsUnit(Real tolerance = 0.001) const;
};

template <class Real>
class CuTpMatrix : public internal::TriangularMembers<internal::CuTraits, Real> {
 public:
  using internal::TriangularMembers<internal::CuTraits, Real>::TriangularMembers;
};

}  // namespace kaldi
