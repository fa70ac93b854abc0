// Definitions for layers.h, compiled once per family.
#pragma once

#include "kernels/ops/row-wise.h"
#include "kernels/ops/rules.h"
#include "matrix/dense-members-inl.h"
#include "matrix/dense/layers.h"

namespace kaldi::internal {

template <class Family, class Real, class Program, class... Sources>
void RowsFrom(const char* call, const Span<Real>& y, Program program, const Sources&... x) {
  (CheckElementwise(call, y, SpanOf(x)), ...);
  ForEachRowOf<Family>({y, call}, program, Out<Real>(y), In<Real>(SpanOf(x))...);
}

template <class Family, class Real, class AnyMatrix, class AnyVector>
void ScaleBySign(const char* call, const Span<Real>& y, const AnyMatrix& sign, const AnyMatrix& x,
                 const AnyVector& alpha, const AnyVector& beta) {
  CheckElementwise(call, y, SpanOf(sign));
  CheckElementwise(call, y, SpanOf(x));
  CheckOnePer(Axis::kCols, call, y, SpanOf(alpha));
  CheckOnePer(Axis::kCols, call, y, SpanOf(beta));
  MapOver<Family>({y, call}, op::ScaleBySign<Real>{}, Out<Real>(y), In<Real>(SpanOf(sign)),
                  In<Real>(SpanOf(x)), In<Real>(SpanOf(alpha)), In<Real>(SpanOf(beta)));
}

inline int32 GroupSize(const char* call, const Layout& wide, const Layout& narrow) {
  if (wide.rows != narrow.rows || (narrow.cols > 0 && wide.cols % narrow.cols != 0)) {
    ThrowMisfit(call, wide, narrow,
                "the first needs the same rows, and a whole group of columns for each column of "
                "the second");
  }
  if (!AreSameElements(wide, narrow)) CheckSeparate(call, wide, narrow);
  return narrow.cols == 0 ? 1 : static_cast<int32>(wide.cols / narrow.cols);
}

template <class Real>
auto OfGroups(const char* call, const Span<Real>& wide, const Span<Real>& narrow) {
  return PerGroup<Real>(narrow, GroupSize(call, wide, narrow));
}

/// use(p), where the usual 2 is a constant.
template <class Real, class Use>
void WithNormPower(const char* call, Real p, const Use& use) {
  CheckNormPower(call, p);
  p == 2 ? use(op::Two<Real>{}) : use(p);
}

template <class Family, class Real, class Functor, class... Narrow>
void MapFromGroups(const char* call, const Span<Real>& y, Functor functor, const Span<Real>& x,
                   const Narrow&... narrow) {
  CheckElementwise(call, y, x);
  MapOver<Family>({y, call}, functor, Out<Real>(y), In<Real>(x), OfGroups(call, y, narrow)...);
}

template <class Family, class Real>
void MatrixLayers<Family, Real>::DiffSigmoid(const AnyMatrix& value, const AnyMatrix& diff) {
  const Span<Real>& y = SpanOf(AsMatrixBase(this));
  MapFrom<Family>("DiffSigmoid", y, op::DiffSigmoid<Real>{}, value, diff);
}

template <class Family, class Real>
void MatrixLayers<Family, Real>::DiffTanh(const AnyMatrix& value, const AnyMatrix& diff) {
  const Span<Real>& y = SpanOf(AsMatrixBase(this));
  MapFrom<Family>("DiffTanh", y, op::DiffTanh<Real>{}, value, diff);
}

template <class Family, class Real>
void MatrixLayers<Family, Real>::SoftMaxPerRow(const AnyMatrix& x) {
  const Span<Real>& y = SpanOf(AsMatrixBase(this));
  CuRepeatable::IsOn()
      ? RowsFrom<Family>("SoftMaxPerRow", y, op::SoftMax<Real>{}, x)
      : RowsFrom<Family>("SoftMaxPerRow", y, op::SoftMax<Real, portable::kIsFloat<Real>>{}, x);
}

template <class Family, class Real>
void MatrixLayers<Family, Real>::LogSoftMaxPerRow(const AnyMatrix& x) {
  const Span<Real>& y = SpanOf(AsMatrixBase(this));
  CuRepeatable::IsOn() ? RowsFrom<Family>("LogSoftMaxPerRow", y, op::LogSoftMax<Real>{}, x)
                       : RowsFrom<Family>("LogSoftMaxPerRow", y,
                                          op::LogSoftMax<Real, portable::kIsFloat<Real>>{}, x);
}

template <class Family, class Real>
void MatrixLayers<Family, Real>::DiffSoftmaxPerRow(const AnyMatrix& value, const AnyMatrix& diff) {
  const Span<Real>& y = SpanOf(AsMatrixBase(this));
  RowsFrom<Family>("DiffSoftmaxPerRow", y, op::DiffSoftMax<Real>{}, value, diff);
}

template <class Family, class Real>
void MatrixLayers<Family, Real>::DiffLogSoftmaxPerRow(const AnyMatrix& value,
                                                      const AnyMatrix& diff) {
  const Span<Real>& y = SpanOf(AsMatrixBase(this));
  RowsFrom<Family>("DiffLogSoftmaxPerRow", y, op::DiffLogSoftMax<Real>{}, value, diff);
}

template <class Family, class Real>
void MatrixLayers<Family, Real>::ParametricRelu(const AnyMatrix& x, const AnyVector& alpha,
                                                const AnyVector& beta) {
  const Span<Real>& y = SpanOf(AsMatrixBase(this));
  ScaleBySign<Family>("ParametricRelu", y, x, x, alpha, beta);
}

template <class Family, class Real>
void MatrixLayers<Family, Real>::DiffParametricRelu(const AnyMatrix& x, const AnyMatrix& diff,
                                                    const AnyVector& alpha, const AnyVector& beta) {
  const Span<Real>& y = SpanOf(AsMatrixBase(this));
  ScaleBySign<Family>("DiffParametricRelu", y, x, diff, alpha, beta);
}

template <class Family, class Real>
void MatrixLayers<Family, Real>::GroupPnorm(const AnyMatrix& x, Real p) {
  const Span<Real>& y = SpanOf(AsMatrixBase(this));
  WithNormPower("GroupPnorm", p, [&]<class Exponent>(Exponent power) {
    const rule::GroupMax<Real> groups{In<Real>(SpanOf(x)), GroupSize("GroupPnorm", SpanOf(x), y)};
    MapOver<Family>({y, "GroupPnorm"}, op::Copy{}, Out<Real>(y),
                    Fetched(rule::GroupPnorm<Real, Exponent>{groups, power}));
  });
}

template <class Family, class Real>
void MatrixLayers<Family, Real>::GroupMax(const AnyMatrix& x) {
  const Span<Real>& y = SpanOf(AsMatrixBase(this));
  const rule::GroupMax<Real> groups{In<Real>(SpanOf(x)), GroupSize("GroupMax", SpanOf(x), y)};
  MapOver<Family>(y, op::Copy{}, Out<Real>(y), Fetched(groups));
}

template <class Family, class Real>
void MatrixLayers<Family, Real>::GroupPnormDeriv(const AnyMatrix& x, const AnyMatrix& value,
                                                 Real p) {
  const Span<Real>& y = SpanOf(AsMatrixBase(this));
  WithNormPower("GroupPnormDeriv", p, [&]<class Exponent>(Exponent power) {
    MapFromGroups<Family>("GroupPnormDeriv", y, op::DiffPnorm<Real, Exponent>{power}, SpanOf(x),
                          SpanOf(value));
  });
}

template <class Family, class Real>
void MatrixLayers<Family, Real>::DiffGroupPnorm(const AnyMatrix& x, const AnyMatrix& value,
                                                const AnyMatrix& diff, Real p) {
  const Span<Real>& y = SpanOf(AsMatrixBase(this));
  WithNormPower("DiffGroupPnorm", p, [&]<class Exponent>(Exponent power) {
    CheckSameShape("DiffGroupPnorm", SpanOf(value), SpanOf(diff));
    MapFromGroups<Family>("DiffGroupPnorm", y, op::DiffPnorm<Real, Exponent>{power}, SpanOf(x),
                          SpanOf(value), SpanOf(diff));
  });
}

template <class Family, class Real>
void MatrixLayers<Family, Real>::GroupMaxDeriv(const AnyMatrix& x, const AnyMatrix& value) {
  const Span<Real>& y = SpanOf(AsMatrixBase(this));
  MapFromGroups<Family>("GroupMaxDeriv", y, op::MarkEqual<Real>{}, SpanOf(x), SpanOf(value));
}

template <class Family, class Real>
void MatrixLayers<Family, Real>::MulRowsGroupMat(const AnyMatrix& x) {
  const Span<Real>& y = SpanOf(AsMatrixBase(this));
  MapOver<Family>(y, op::Multiply<Real>{}, InOut<Real>(y),
                  OfGroups("MulRowsGroupMat", y, SpanOf(x)));
}

}  // namespace kaldi::internal
