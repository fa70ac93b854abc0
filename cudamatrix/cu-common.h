// What the Cu classes share.
#pragma once

#include "base/kaldi-error.h"
#include "cudamatrix/cu-matrixdim.h"
#include "cudamatrix/cu-own-calls.h"
#include "matrix/matrix-common.h"

namespace kaldi {

template <class Real>
class CuValue;
template <class Real>
class CuRand;
template <class Real>
class CuBlockMatrix;
template <class T>
class CuArrayBase;
template <class T>
class CuArray;

/// Names the device that holds your own memory, for the constructors of CuSubMatrix and
/// CuSubVector. Its `number` is a GPU's, or `CuScope::kCpu`.
struct CuGpuId {
  explicit CuGpuId(int32 gpu_id) : number(gpu_id) {}
  int32 number;
};

namespace internal {

/// The counterpart of HostTraits, for objects that live on the selected device.
struct CuTraits {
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

  template <class T>
  using List = const CuArrayBase<T>&;
  template <class T>
  static Span<T> SpanOfList(const CuArrayBase<T>& list, int32 /*count*/) {
    return SpanOf(list);
  }

  template <class T>
  using OwnedList = CuArray<T>;
  template <class T>
  static Span<T> Resized(CuArray<T>* list, int32 count) {
    list->Resize(count, kUndefined);
    return SpanOf(*list);
  }

  /// Extra columns for the next new matrix.
  static int32 RowPadding();
  static const Device& DeviceForNewObjects();
  static const Device& DeviceHolding(const void* pointer);
  /// Throws if `pointer` is somewhere else.
  static const Device& NamedDevice(int32 gpu_id, const void* pointer);
};

}  // namespace internal
}  // namespace kaldi
