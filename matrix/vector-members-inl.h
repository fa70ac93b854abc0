// Definitions for vector-members.h, compiled once per family.
#pragma once

#include "kernels/ops/rules.h"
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
    : Base(CallersVector(data, length, Family::DeviceHolding(data))) {}

template <class Family, class Real>
auto VectorMembers<Family, Real>::Range(MatrixIndexT offset, MatrixIndexT length) const
    -> VectorView {
  return VectorView(PartOf(span_, offset, length));
}

template <class Family, class Real>
void VectorMembers<Family, Real>::Unfold(const char* call, const EitherSpan& x,
                                         MatrixTransposeType trans) {
  const auto copy = [&](const auto& matrix) {
    if (matrix.Size() != span_.cols)
      ThrowMisfit(call, span_, matrix, "they must have as many elements");
    const Span<Real> folded = trans == kTrans ? Folded(span_, matrix.cols, matrix.rows)
                                              : Folded(span_, matrix.rows, matrix.cols);
    internal::CopyElements<Family>(call, folded, matrix, trans);
  };
  std::visit(copy, x);
}

template <class Family, class Real>
void VectorMembers<Family, Real>::CopyElements(const AnyMatrix& x, MatrixTransposeType trans,
                                               typename Family::template List<int32> indexes) {
  const Span<int32> list = Family::SpanOfList(indexes, Dim());
  CheckOnePer(Axis::kRows, "CopyElements", {SpanOf(x), trans}, span_);
  CheckOnePer(Axis::kRows, "CopyElements", {SpanOf(x), trans}, list);
  const GuardedList guarded("CopyElements", trans == kTrans ? IndexRule::kRow : IndexRule::kColumn,
                            SpanOf(x).Shape(), list);
  const Span<Real> y = AsColumn(span_);
  MapOver<Family>(y, op::Copy{}, Out<Real>(y),
                  Fetched(rule::OnePerLine<Real>{Bounded(SpanOf(x)), guarded, trans == kTrans}));
}

template <class Family, class Real>
int32 CountOutside(const Span<Real>& x, double low, double high) {
  return static_cast<int32>(
      TotalOver<Family>(x, op::SumOf<op::IsOutside>{{}, {low, high}}, In<Real>(x)));
}

template <class Family, class Real>
void VectorMembers<Family, Real>::Floor(const AnyVector& x, Real floor, MatrixIndexT* count) {
  CheckElementwise("Floor", span_, SpanOf(x));
  if (count != nullptr) *count = CountOutside<Family>(SpanOf(x), floor, INFINITY);
  Dense::Floor(x, floor);
}

template <class Family, class Real>
void VectorMembers<Family, Real>::Ceiling(const AnyVector& x, Real ceiling, MatrixIndexT* count) {
  CheckElementwise("Ceiling", span_, SpanOf(x));
  if (count != nullptr) *count = CountOutside<Family>(SpanOf(x), -INFINITY, ceiling);
  Dense::Ceiling(x, ceiling);
}

template <class Family, class Real>
MatrixIndexT VectorMembers<Family, Real>::ApplyFloor(const AnyVector& floors) {
  CheckElementwise("ApplyFloor", span_, SpanOf(floors));
  const double count =
      TotalOver<Family>(span_, op::SumOf<op::IsLess>{}, In<Real>(span_), In<Real>(SpanOf(floors)));
  Max(floors);
  return static_cast<MatrixIndexT>(count);
}

template <class Family, class Real>
Real VectorMembers<Family, Real>::ApplyLogSoftMax() {
  const auto [max, sum] = ExpTotal<Family>(span_, -1);
  MapOver<Family>(span_, op::SubtractBoth<Real>{max, static_cast<Real>(host::Log(sum))},
                  Out<Real>(span_), In<Real>(span_));
  return static_cast<Real>(max + host::Log(sum));
}

template <class Family, class Real>
Real VectorMembers<Family, Real>::Located(const char* call, Real value, MatrixIndexT* index) const {
  if (span_.Empty()) CUMATRIX_THROW << call << ": an empty vector has no index to give";
  const op::LargestOf<op::Nearness> first{{value, static_cast<double>(Dim())}};
  const double nearness = TotalOver<Family>({span_, call}, first, In<Real>(span_), Coordinates{});
  *index = nearness == 0 ? 0 : Dim() - static_cast<int32>(nearness);
  return value;
}

template <class Family, class Real>
Real VectorMembers<Family, Real>::Norm(Real p) const {
  CheckNormPower("Norm", p);
  return static_cast<Real>(NormOfGaps<Family>(span_, p, In<Real>(span_)));
}

template <class Family, class Real>
Real VectorMembers<Family, Real>::SumLog() const {
  return static_cast<Real>(TotalOver<Family>(span_, op::SumOf<op::LogTerm>{}, In<Real>(span_)));
}

}  // namespace kaldi::internal
