// Forward declarations of the Cu classes.
#pragma once

#include "matrix/matrix-common.h"

namespace kaldi {

template <class Real>
class CuMatrixBase;
template <class Real>
class CuMatrix;
template <class Real>
class CuSubMatrix;
template <class Real>
class CuVectorBase;
template <class Real>
class CuVector;
template <class Real>
class CuSubVector;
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
