// The members of VectorBase and CuVectorBase, beside those in dense-members.h.
#pragma once

#include "matrix/checks.h"
#include "matrix/dense-members.h"
#include "matrix/packed/with-packed.h"

namespace kaldi::internal {

template <class T>
Span<T> VectorSpan(T* data, int32 length, const Device* device) {
  return {length == 0 ? nullptr : data, 1, length, length, length == 0 ? nullptr : device, true};
}

template <class T>
Span<T> HostSpan(const T* data, int32 length) {
  return VectorSpan(const_cast<T*>(data), length, &CpuDevice());
}

template <class Family, class T>
Span<T> CallersVector(const T* data, int32 length) {
  CheckLength("a view of a pointer", length);
  CheckPointer(data, length, length);
  return VectorSpan(const_cast<T*>(data), length, &Family::DeviceHolding(data));
}

template <class T>
Span<T> PartOf(const Span<T>& vector, int32 offset, int32 length) {
  CheckRange("Range", "elements", offset, length, vector.cols);
  return VectorSpan(vector.data + offset, length, vector.device);
}

/// Wherever there is a beta, beta == 0 ignores the old contents, even NaN.
template <class Family, class Real>
class VectorMembers : public DenseMembers<Family, Real, typename Family::template VectorBase<Real>>,
                      public VectorWithPacked<Family, Real> {
  using AnyMatrix = typename Family::template MatrixBase<Real>;
  using AnyVector = typename Family::template VectorBase<Real>;
  using VectorView = typename Family::template SubVector<Real>;

 public:
  MatrixIndexT Dim() const { return span_.cols; }

  /// On a GPU each access is a copy, so use these for a few elements only.
  typename Family::template Element<Real> operator()(MatrixIndexT i) {
    return Family::ElementAt(CheckedElement(i), span_.device);
  }
  Real operator()(MatrixIndexT i) const {
    return Family::ElementAt(CheckedElement(i), span_.device);
  }

  /// A view that shares this vector's memory. As in Kaldi, that of a const vector is writable.
  VectorView Range(MatrixIndexT offset, MatrixIndexT length) const;

  /// y = x, from either precision and any device.
  template <class OtherFamily, class OtherReal>
  void CopyFromVec(const VectorMembers<OtherFamily, OtherReal>& x) {
    this->CopyFrom("CopyFromVec", SpanOf(x), kNoTrans);
  }
  template <class OtherFamily, class OtherReal>
  void CopyToVec(VectorMembers<OtherFamily, OtherReal>* y) const {
    y->CopyFromVec(*this);
  }

  /// y = alpha * x + beta * y
  void AddVec(Real alpha, const AnyVector& x, Real beta = 1);
  /// y(c) = alpha * the sum of X(r, c) over r + beta * y(c)
  void AddRowSumMat(Real alpha, const AnyMatrix& x, Real beta = 1);
  /// y(r) = alpha * the sum of X(r, c) over c + beta * y(r)
  void AddColSumMat(Real alpha, const AnyMatrix& x, Real beta = 1);

 protected:
  using Dense = DenseMembers<Family, Real, AnyVector>;
  using Dense::Dense;
  using Dense::span_;

 private:
  Real* CheckedElement(MatrixIndexT i) const {
    CheckIndex("elements", i, span_.cols);
    return span_.data + i;
  }
};

template <class Family, class Real>
Real DotProduct(const VectorMembers<Family, Real>& a, const VectorMembers<Family, Real>& b);

/// SubVector and CuSubVector: a window onto memory that something else owns.
template <class Family, class Real>
class VectorWindow : public Family::template VectorBase<Real> {
  using Base = typename Family::template VectorBase<Real>;

 public:
  VectorWindow(const Base& vector, MatrixIndexT offset, MatrixIndexT length);
  VectorWindow(const typename Family::template MatrixBase<Real>& matrix, MatrixIndexT row);
  /// Wraps the caller's memory. For a CuSubVector that may be GPU memory, once a GPU is selected.
  VectorWindow(const Real* data, MatrixIndexT length);
  explicit VectorWindow(const Span<Real>& span) : Base(span) {}
};

}  // namespace kaldi::internal
