// Forward declarations of the Cu classes.
#pragma once

#include "matrix/matrix-common.h"

namespace kaldi {

template <class Real>
class CuValue;

namespace internal {

/// The counterpart of HostFamily, for objects that live on the selected device.
struct CuFamily {
  template <class Real>
  using MatrixBase = CuMatrixBase<Real>;
  template <class Real>
  using SubMatrix = CuSubMatrix<Real>;
  template <class Real>
  using VectorBase = CuVectorBase<Real>;
  template <class Real>
  using SubVector = CuSubVector<Real>;
  template <class Real>
  using Matrix = CuMatrix<Real>;
  template <class Real>
  using Vector = CuVector<Real>;
  template <class Real>
  using PackedMatrix = CuPackedMatrix<Real>;
  template <class Real>
  using SpMatrix = CuSpMatrix<Real>;
  template <class Real>
  using TpMatrix = CuTpMatrix<Real>;
  template <class Real>
  using SparseMatrix = CuSparseMatrix<Real>;

  template <class Real>
  using Element = CuValue<Real>;
  template <class Real>
  static CuValue<Real> ElementAt(Real* address, const Device* device) {
    return {address, *device};
  }

  static const Device& DeviceForNewObjects();
  static const Device& DeviceHolding(const void* pointer);
};

}  // namespace internal
}  // namespace kaldi
