// Symmetric and triangular matrices on the selected device. They share their members with the host
// classes: see matrix/packed/.
#pragma once

#include "cudamatrix/cu-dense-matrix.h"
#include "matrix/sp-matrix.h"
#include "matrix/tp-matrix.h"

namespace kaldi {

/// The base class of CuSpMatrix and CuTpMatrix.
template <class Real>
class CuPackedMatrix : public internal::PackedMembers<internal::CuTraits, Real> {
 public:
  using internal::PackedMembers<internal::CuTraits, Real>::PackedMembers;
};

/// A symmetric matrix on the selected device.
template <class Real>
class CuSpMatrix : public internal::SymmetricMembers<internal::CuTraits, Real> {
 public:
  using internal::SymmetricMembers<internal::CuTraits, Real>::SymmetricMembers;

  /// Whether the squares of the elements of `Y - I` sum to at most `tolerance * NumRows()`.
  bool IsUnit(Real tolerance = 0.001) const;
};

/// A lower triangular matrix on the selected device.
template <class Real>
class CuTpMatrix : public internal::TriangularMembers<internal::CuTraits, Real> {
 public:
  using internal::TriangularMembers<internal::CuTraits, Real>::TriangularMembers;
};

}  // namespace kaldi
