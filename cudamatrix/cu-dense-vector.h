// Vectors on the selected device. They share their members with the host vectors: see
// matrix/vector-members.h.
#pragma once

#include "cudamatrix/cu-array.h"
#include "cudamatrix/cu-common.h"
#include "cudamatrix/cu-value.h"
#include "cudamatrix/host-view.h"
#include "matrix/kaldi-vector.h"

namespace kaldi {

/// The base class of CuVector and CuSubVector, and so the type that functions take.
template <class Real>
class CuVectorBase : public internal::VectorMembers<internal::CuTraits, Real> {
 public:
  /// # Softmax of a Cu vector

  /// Replaces the vector with its softmax, or with the logarithm of that. Unlike the host versions
  /// these return nothing, so they do not wait for the GPU.
  void ApplySoftMax();
  void ApplyLogSoftMax();

  /// # A Cu vector as a host vector

  /// A host view of this vector. It throws if the vector is on a GPU. Like any view, it is valid
  /// until the vector is resized.
  VectorBase<Real>& Vec() { return host_view_.Of("Vec", this->span_); }
  const VectorBase<Real>& Vec() const { return host_view_.Of("Vec", this->span_); }

 protected:
  using internal::VectorMembers<internal::CuTraits, Real>::VectorMembers;
  CuVectorBase(const CuVectorBase&) = default;

 private:
  internal::HostView<SubVector<Real>> host_view_;
};

/// A vector that owns its memory, on the device that was selected when that was allocated.
template <class Real>
class CuVector : public internal::VectorOwner<internal::CuTraits, Real> {
 public:
  using internal::VectorOwner<internal::CuTraits, Real>::VectorOwner;
  using internal::VectorOwner<internal::CuTraits, Real>::operator=;
  CuVector() = default;
  /// As in Kaldi, a length or a host vector converts to a CuVector implicitly.
  CuVector(MatrixIndexT length, MatrixResizeType contents = kSetZero) {
    this->Resize(length, contents);
  }
  CuVector(const VectorBase<Real>& other) { this->Assign(SpanOf(other)); }
};

/// A view of a Cu vector, of a row, or of your own memory. It owns nothing.
template <class Real>
class CuSubVector : public internal::VectorWindow<internal::CuTraits, Real> {
 public:
  using internal::VectorWindow<internal::CuTraits, Real>::VectorWindow;

  /// Wraps your own memory on the named device, which need not be selected. It opens that GPU, and
  /// throws if the memory is somewhere else.
  CuSubVector(const Real* data, MatrixIndexT length, CuGpuId device)
      : CuSubVector(internal::CallersVector(
            data, length,
            internal::CuTraits::NamedDevice(device.number, length == 0 ? nullptr : data))) {}
};

// Inherited constructors deduce nothing by themselves.
template <class Real, class... Rest>
CuVector(const CuVectorBase<Real>&, Rest...) -> CuVector<Real>;
template <class Real, class... Rest>
CuSubVector(const CuVectorBase<Real>&, MatrixIndexT, Rest...) -> CuSubVector<Real>;
template <class Real>
CuSubVector(const CuMatrixBase<Real>&, MatrixIndexT) -> CuSubVector<Real>;
template <class Real, class... Rest>
CuSubVector(const Real*, Rest...) -> CuSubVector<Real>;

}  // namespace kaldi
