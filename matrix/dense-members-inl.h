// Definitions for dense-members.h, compiled once per family.
#pragma once

#include <type_traits>

#include "matrix/checks.h"
#include "matrix/dense-io.h"
#include "matrix/dense-members.h"
#include "matrix/ops/elementwise.h"
#include "matrix/ops/row-wise.h"
#include "matrix/ops/run.h"
#include "matrix/random/fills.h"

namespace kaldi::internal {

template <class T>
Storage<T> CopyOnDevice(const char* call, const Device& device, const Span<T>& source) {
  Storage<T> copy(call, device, source.rows, source.cols);
  copy.span.is_vector = source.is_vector;
  CopyBytes(copy.span, source);
  return copy;
}

template <class Family, class Real, class Other>
void CopyElements(const char* call, const Span<Real>& y, const Span<Other>& x,
                  MatrixTransposeType trans) {
  CheckSameShape(call, y, {x, trans});
  if (y.Empty() || AreSameElements(y, {x, trans})) return;
  if (y.device->IsGpu() != x.device->IsGpu()) {
    if constexpr (std::is_same_v<Real, Other>) {
      if (trans == kNoTrans) return CopyBytes(y, x);
    }
    return CopyElements<Family>(call, y, CopyOnDevice(call, *y.device, x).span, trans);
  }
  CheckSeparate(call, y, {x, trans});
  if (trans == kTrans) {
    MapOver<Family>(y, op::Copy{}, Out<Real>(y), Transposed<Other>(x));
  } else {
    MapOver<Family>(y, op::Copy{}, Out<Real>(y), In<Other>(x));
  }
}

template <class Family, class Real, class Self>
void DenseMembers<Family, Real, Self>::CopyFrom(const char* call, const Span<float>& source,
                                                MatrixTransposeType trans) {
  CopyElements<Family>(call, span_, source, trans);
}

template <class Family, class Real, class Self>
void DenseMembers<Family, Real, Self>::CopyFrom(const char* call, const Span<double>& source,
                                                MatrixTransposeType trans) {
  CopyElements<Family>(call, span_, source, trans);
}

template <class Family, class Real, class Self>
void DenseMembers<Family, Real, Self>::Set(Real value) {
  MapOver<Family>(span_, op::Set<Real>{value}, Out<Real>(span_));
}

template <class Family, class Real, class Self>
void DenseMembers<Family, Real, Self>::Add(Real value) {
  MapOver<Family>(span_, op::Add<Real>{value}, InOut<Real>(span_));
}

template <class Family, class Real, class Self>
void DenseMembers<Family, Real, Self>::Scale(Real alpha) {
  MapOver<Family>(span_, op::Scale<Real>{alpha}, InOut<Real>(span_));
}

template <class Family, class Real, class Self>
void DenseMembers<Family, Real, Self>::MulElements(const Self& x) {
  CheckElementwise("MulElements", span_, SpanOf(x));
  MapOver<Family>(span_, op::Multiply<Real>{}, InOut<Real>(span_), In<Real>(SpanOf(x)));
}

template <class Family, class Real, class Self>
void DenseMembers<Family, Real, Self>::Sigmoid(const Self& x) {
  CheckElementwise("Sigmoid", span_, SpanOf(x));
  MapOver<Family>(span_, op::Sigmoid<Real>{}, Out<Real>(span_), In<Real>(SpanOf(x)));
}

template <class Family, class Real, class Self>
void DenseMembers<Family, Real, Self>::SetRandUniform() {
  FillUniform<Family>(Generator::OfThisThread(), span_);
}

template <class Family, class Real, class Self>
void DenseMembers<Family, Real, Self>::SetRandn() {
  FillNormal<Family>(Generator::OfThisThread(), span_);
}

template <class Family, class Real, class Self>
void DenseMembers<Family, Real, Self>::BinarizeProbs(const Self& p) {
  FillBernoulli<Family>(Generator::OfThisThread(), span_, SpanOf(p));
}

template <class Family, class Real, class Self>
void DenseMembers<Family, Real, Self>::BinarizeProbs() {
  FillBernoulli<Family>(Generator::OfThisThread(), span_, span_);
}

template <class Family, class Real, class Self>
Real DenseMembers<Family, Real, Self>::Sum() const {
  return static_cast<Real>(TotalOver<Family>(span_, op::Sum{}, In<Real>(span_)));
}

template <class Family, class Real, class Self>
void DenseMembers<Family, Real, Self>::Write(std::ostream& os, bool binary) const {
  if (!IsOnGpu()) return WriteDense(os, binary, span_);
  WriteDense(os, binary, CopyOnDevice("Write", CpuDevice(), span_).span);
}

}  // namespace kaldi::internal
