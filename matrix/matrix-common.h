// Enumerations and forward declarations.
#pragma once

#include "base/kaldi-types.h"

namespace kaldi {

using MatrixIndexT = int32;
using SignedMatrixIndexT = int32;
using UnsignedMatrixIndexT = uint32;

enum MatrixTransposeType { kNoTrans = 111, kTrans = 112 };  // The values of CBLAS.
enum MatrixResizeType { kSetZero, kUndefined, kCopyData };
/// Rows are not padded, so today both give Stride() == NumCols(). Only the second promises it.
enum MatrixStrideType { kDefaultStride, kStrideEqualNumCols };

template <class Real>
class MatrixBase;
template <class Real>
class Matrix;
template <class Real>
class SubMatrix;
template <class Real>
class VectorBase;
template <class Real>
class Vector;
template <class Real>
class SubVector;

namespace internal {

class Device;

/// The members of matrices and vectors are written once, for a family of classes: this or CuFamily.
struct HostFamily {
  template <class Real>
  using MatrixBase = kaldi::MatrixBase<Real>;
  template <class Real>
  using SubMatrix = kaldi::SubMatrix<Real>;
  template <class Real>
  using VectorBase = kaldi::VectorBase<Real>;
  template <class Real>
  using SubVector = kaldi::SubVector<Real>;

  template <class Real>
  using Element = Real&;
  template <class Real>
  static Real& ElementAt(Real* address, const Device* /*device*/) {
    return *address;
  }

  static const Device& DeviceForNewObjects();
  static const Device& DeviceHolding(const void* /*pointer*/) { return DeviceForNewObjects(); }
};

}  // namespace internal
}  // namespace kaldi
