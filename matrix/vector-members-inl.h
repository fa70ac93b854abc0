// Definitions for vector-members.h, compiled for the host and for the Cu classes.
#pragma once

#include "kernels/ops/rules.h"
#include "matrix/dense-members-inl.h"
#include "matrix/vector-members.h"

namespace kaldi::internal {

template <class Traits, class Real>
VectorWindow<Traits, Real>::VectorWindow(const Base& vector, MatrixIndexT offset,
                                         MatrixIndexT length)
    : VectorWindow(vector.Range(offset, length)) {}

template <class Traits, class Real>
VectorWindow<Traits, Real>::VectorWindow(const typename Traits::template MatrixBase<Real>& matrix,
                                         MatrixIndexT row)
    : VectorWindow(matrix.Row(row)) {}

template <class Traits, class Real>
VectorWindow<Traits, Real>::VectorWindow(const Real* data, MatrixIndexT length)
    : Base(CallersVector(data, length, Traits::DeviceHolding(data))) {}

template <class Traits, class Real>
auto VectorMembers<Traits, Real>::Range(MatrixIndexT offset, MatrixIndexT length) const
    -> VectorView {
  return VectorView(PartOf(span_, offset, length));
}

template <class Traits, class Real>
void VectorMembers<Traits, Real>::Unfold(const char* call, const EitherSpan& x,
                                         MatrixTransposeType trans) {
  const auto copy = [&](const auto& matrix) {
    if (matrix.Size() != span_.cols)
      ThrowMisfit(call, span_, matrix, "they must have as many elements");
    const Span<Real> folded = trans == kTrans ? Folded(span_, matrix.cols, matrix.rows)
                                              : Folded(span_, matrix.rows, matrix.cols);
    internal::CopyElements<Traits>(call, folded, matrix, trans);
  };
  std::visit(copy, x);
}

template <class Traits, class Real>
void VectorMembers<Traits, Real>::CopyElements(const AnyMatrix& x, MatrixTransposeType trans,
                                               typename Traits::template List<int32> indexes) {
  const Span<int32> list = Traits::SpanOfList(indexes, Dim());
  CheckOnePer(Axis::kRows, "CopyElements", {SpanOf(x), trans}, span_);
  CheckOnePer(Axis::kRows, "CopyElements", {SpanOf(x), trans}, list);
  const GuardedList guarded("CopyElements", trans == kTrans ? IndexRule::kRow : IndexRule::kColumn,
                            SpanOf(x).Shape(), list);
  const Span<Real> y = AsColumn(span_);
  MapOver<Traits>(y, op::Copy{}, Out<Real>(y),
                  Fetched(rule::OnePerLine<Real>{Bounded(SpanOf(x)), guarded, trans == kTrans}));
}

template <class Traits, class Real>
int32 CountOutside(const Span<Real>& x, double low, double high) {
  return static_cast<int32>(
      TotalOver<Traits>(x, op::SumOf<op::IsOutside>{{}, {low, high}}, In<Real>(x)));
}

template <class Traits, class Real>
void VectorMembers<Traits, Real>::Floor(const AnyVector& x, Real floor, MatrixIndexT* count) {
  CheckElementwise("Floor", span_, SpanOf(x));
  if (count != nullptr) *count = CountOutside<Traits>(SpanOf(x), floor, INFINITY);
  Dense::Floor(x, floor);
}

template <class Traits, class Real>
void VectorMembers<Traits, Real>::Ceiling(const AnyVector& x, Real ceiling, MatrixIndexT* count) {
  CheckElementwise("Ceiling", span_, SpanOf(x));
  if (count != nullptr) *count = CountOutside<Traits>(SpanOf(x), -INFINITY, ceiling);
  Dense::Ceiling(x, ceiling);
}

template <class Traits, class Real>
MatrixIndexT VectorMembers<Traits, Real>::ApplyFloor(const AnyVector& floors) {
  CheckElementwise("ApplyFloor", span_, SpanOf(floors));
  const double count =
      TotalOver<Traits>(span_, op::SumOf<op::IsLess>{}, In<Real>(span_), In<Real>(SpanOf(floors)));
  Max(floors);
  return static_cast<MatrixIndexT>(count);
}

template <class Traits, class Real>
Real VectorMembers<Traits, Real>::ApplyLogSoftMax() {
  const auto [max, sum] = ExpTotal<Traits>(span_, -1);
  MapOver<Traits>(span_, op::SubtractBoth<Real>{max, static_cast<Real>(host::Log(sum))},
                  Out<Real>(span_), In<Real>(span_));
  return static_cast<Real>(max + host::Log(sum));
}

template <class Traits, class Real>
Real VectorMembers<Traits, Real>::Located(const char* call, Real value, MatrixIndexT* index) const {
  if (span_.Empty()) CUMATRIX_THROW << call << ": an empty vector has no index to give";
  const op::LargestOf<op::Nearness> first{{value, static_cast<double>(Dim())}};
  const double nearness = TotalOver<Traits>({span_, call}, first, In<Real>(span_), Coordinates{});
  *index = nearness == 0 ? 0 : Dim() - static_cast<int32>(nearness);
  return value;
}

template <class Traits, class Real>
Real VectorMembers<Traits, Real>::Norm(Real p) const {
  CheckNormPower("Norm", p);
  return static_cast<Real>(NormOfGaps<Traits>(span_, p, In<Real>(span_)));
}

template <class Traits, class Real>
Real VectorMembers<Traits, Real>::SumLog() const {
  return static_cast<Real>(TotalOver<Traits>(span_, op::SumOf<op::LogTerm>{}, In<Real>(span_)));
}

}  // namespace kaldi::internal
