// Definitions for vector-members.h, compiled once per family.
#pragma once

#include "matrix/dense-members-inl.h"
#include "matrix/vector-members.h"

namespace kaldi::internal {

template <class Family, class Real>
VectorWindow<Family, Real>::VectorWindow(const Base& vector, MatrixIndexT offset,
                                         MatrixIndexT length)
    : VectorWindow(vector.Range(offset, length)) {}

template <class Family, class Real>
VectorWindow<Family, Real>::VectorWindow(const typename Family::template MatrixBase<Real>& matrix,
                                         MatrixIndexT row)
    : VectorWindow(matrix.Row(row)) {}

template <class Family, class Real>
VectorWindow<Family, Real>::VectorWindow(const Real* data, MatrixIndexT length)
    : Base(CallersVector<Family>(data, length)) {}

template <class Family, class Real>
auto VectorMembers<Family, Real>::Range(MatrixIndexT offset, MatrixIndexT length) const
    -> VectorView {
  return VectorView(PartOf(span_, offset, length));
}

template <class Family, class Real>
void VectorMembers<Family, Real>::AddVec(Real alpha, const AnyVector& x, Real beta) {
  CheckElementwise("AddVec", span_, SpanOf(x));
  MapOver<Family>(span_, op::AddScaled<Real>{alpha}, Blended<Real>(span_, beta),
                  In<Real>(SpanOf(x)));
}

/// y = alpha * (a total for each row or column of x) + beta * y
template <class Family, class Real, class Reducer, class... Operands>
void BlendTotals(Axis axis, const char* call, Real alpha, const Span<Real>& x, Real beta,
                 const Span<Real>& y, Reducer reducer, Operands... operands) {
  CheckOnePer(axis, call, x, y);
  if (y.Empty()) return;
  const op::BlendTotal<Real> sink{alpha, Blended<Real>(y, beta)};
  OnDevice(Family{}, {y, call}, [&](auto backend) {
    axis == Axis::kRows ? backend.ReduceEachRow(x.Shape(), reducer, sink, operands...)
                        : backend.ReduceEachColumn(x.Shape(), reducer, sink, operands...);
  });
}

template <class Family, class Real>
void VectorMembers<Family, Real>::AddRowSumMat(Real alpha, const AnyMatrix& x, Real beta) {
  BlendTotals<Family>(Axis::kCols, "AddRowSumMat", alpha, SpanOf(x), beta, span_, op::Sum{},
                      In<Real>(SpanOf(x)));
}

template <class Family, class Real>
void VectorMembers<Family, Real>::AddColSumMat(Real alpha, const AnyMatrix& x, Real beta) {
  BlendTotals<Family>(Axis::kRows, "AddColSumMat", alpha, SpanOf(x), beta, span_, op::Sum{},
                      In<Real>(SpanOf(x)));
}

template <class Family, class Real>
Real DotProduct(const VectorMembers<Family, Real>& a, const VectorMembers<Family, Real>& b) {
  CheckSameShape("VecVec", SpanOf(a), SpanOf(b));
  CheckSameDevice("VecVec", SpanOf(a), SpanOf(b));
  return static_cast<Real>(
      TotalOver<Family>(SpanOf(a), op::Dot{}, In<Real>(SpanOf(a)), In<Real>(SpanOf(b))));
}

}  // namespace kaldi::internal
