// Vectors on the selected device. They share their members with the host vectors: see
// matrix/vector-members.h.
#pragma once

#include "cudamatrix/cu-array.h"
#include "cudamatrix/cu-common.h"
#include "cudamatrix/cu-value.h"
#include "cudamatrix/host-view.h"
#include "matrix/kaldi-vector.h"

namespace kaldi {

/// What functions take: a CuVector or a CuSubVector.
template <class Real>
class CuVectorBase : public internal::VectorMembers<internal::CuTraits, Real> {
 public:
  // Unlike the host's, these return nothing, and so do not wait for the GPU.
  void ApplySoftMax();
  void ApplyLogSoftMax();

  /// This vector as a host one. Throws if it is on a GPU. Like any view, it ends with a resize.
  VectorBase<Real>& Vec() { return host_view_.Of("Vec", this->span_); }
  const VectorBase<Real>& Vec() const { return host_view_.Of("Vec", this->span_); }

 protected:
  using internal::VectorMembers<internal::CuTraits, Real>::VectorMembers;
  CuVectorBase(const CuVectorBase&) = default;

 private:
  internal::HostView<SubVector<Real>> host_view_;
};

template <class Real>
class CuVector : public internal::VectorOwner<internal::CuTraits, Real> {
 public:
  using internal::VectorOwner<internal::CuTraits, Real>::VectorOwner;
  using internal::VectorOwner<internal::CuTraits, Real>::operator=;
  CuVector() = default;
  // Kaldi lets these two convert implicitly.
  CuVector(MatrixIndexT length, MatrixResizeType contents = kSetZero) {
    this->Resize(length, contents);
  }
  CuVector(const VectorBase<Real>& other) { this->Assign(SpanOf(other)); }
};

template <class Real>
class CuSubVector : public internal::VectorWindow<internal::CuTraits, Real> {
 public:
  using internal::VectorWindow<internal::CuTraits, Real>::VectorWindow;

  /// Wraps the caller's memory on that device, which need not be selected.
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
