// Definitions for layers.h, compiled for the host and for the Cu classes.
#pragma once

#include "kernels/ops/row-wise.h"
#include "kernels/ops/rules.h"
#include "matrix/dense-members-inl.h"
#include "matrix/dense/layers.h"

namespace kaldi::internal {

template <class Traits, class Real, class Program, class... Sources>
void RowsFrom(const char* call, const Span<Real>& y, Program program, const Sources&... x) {
  (CheckElementwise(call, y, SpanOf(x)), ...);
  ForEachRowOf<Traits>({y, call}, program, Out<Real>(y), In<Real>(SpanOf(x))...);
}

template <class Traits, class Real, class AnyMatrix, class AnyVector>
void ScaleBySign(const char* call, const Span<Real>& y, const AnyMatrix& sign, const AnyMatrix& x,
                 const AnyVector& alpha, const AnyVector& beta) {
  CheckElementwise(call, y, SpanOf(sign));
  CheckElementwise(call, y, SpanOf(x));
  CheckOnePer(Axis::kCols, call, y, SpanOf(alpha));
  CheckOnePer(Axis::kCols, call, y, SpanOf(beta));
  MapOver<Traits>({y, call}, op::ScaleBySign<Real>{}, Out<Real>(y), In<Real>(SpanOf(sign)),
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

template <class Traits, class Real, class Functor, class... Narrow>
void MapFromGroups(const char* call, const Span<Real>& y, Functor functor, const Span<Real>& x,
                   const Narrow&... narrow) {
  CheckElementwise(call, y, x);
  MapOver<Traits>({y, call}, functor, Out<Real>(y), In<Real>(x), OfGroups(call, y, narrow)...);
}

template <class Traits, class Real>
void MatrixLayers<Traits, Real>::DiffSigmoid(const AnyMatrix& value, const AnyMatrix& diff) {
  const Span<Real>& y = SpanOf(AsMatrixBase(this));
  MapFrom<Traits>("DiffSigmoid", y, op::DiffSigmoid<Real>{}, value, diff);
}

template <class Traits, class Real>
void MatrixLayers<Traits, Real>::DiffTanh(const AnyMatrix& value, const AnyMatrix& diff) {
  const Span<Real>& y = SpanOf(AsMatrixBase(this));
  MapFrom<Traits>("DiffTanh", y, op::DiffTanh<Real>{}, value, diff);
}

template <class Traits, class Real>
void MatrixLayers<Traits, Real>::SoftMaxPerRow(const AnyMatrix& x) {
  const Span<Real>& y = SpanOf(AsMatrixBase(this));
  CuRepeatable::IsOn()
      ? RowsFrom<Traits>("SoftMaxPerRow", y, op::SoftMax<Real>{}, x)
      : RowsFrom<Traits>("SoftMaxPerRow", y, op::SoftMax<Real, portable::kIsFloat<Real>>{}, x);
}

template <class Traits, class Real>
void MatrixLayers<Traits, Real>::LogSoftMaxPerRow(const AnyMatrix& x) {
  const Span<Real>& y = SpanOf(AsMatrixBase(this));
  CuRepeatable::IsOn() ? RowsFrom<Traits>("LogSoftMaxPerRow", y, op::LogSoftMax<Real>{}, x)
                       : RowsFrom<Traits>("LogSoftMaxPerRow", y,
                                          op::LogSoftMax<Real, portable::kIsFloat<Real>>{}, x);
}

template <class Traits, class Real>
void MatrixLayers<Traits, Real>::DiffSoftmaxPerRow(const AnyMatrix& value, const AnyMatrix& diff) {
  const Span<Real>& y = SpanOf(AsMatrixBase(this));
  RowsFrom<Traits>("DiffSoftmaxPerRow", y, op::DiffSoftMax<Real>{}, value, diff);
}

template <class Traits, class Real>
void MatrixLayers<Traits, Real>::DiffLogSoftmaxPerRow(const AnyMatrix& value,
                                                      const AnyMatrix& diff) {
  const Span<Real>& y = SpanOf(AsMatrixBase(this));
  RowsFrom<Traits>("DiffLogSoftmaxPerRow", y, op::DiffLogSoftMax<Real>{}, value, diff);
}

template <class Traits, class Real>
void MatrixLayers<Traits, Real>::ParametricRelu(const AnyMatrix& x, const AnyVector& alpha,
                                                const AnyVector& beta) {
  const Span<Real>& y = SpanOf(AsMatrixBase(this));
  ScaleBySign<Traits>("ParametricRelu", y, x, x, alpha, beta);
}

template <class Traits, class Real>
void MatrixLayers<Traits, Real>::DiffParametricRelu(const AnyMatrix& x, const AnyMatrix& diff,
                                                    const AnyVector& alpha, const AnyVector& beta) {
  const Span<Real>& y = SpanOf(AsMatrixBase(this));
  ScaleBySign<Traits>("DiffParametricRelu", y, x, diff, alpha, beta);
}

template <class Traits, class Real>
void MatrixLayers<Traits, Real>::GroupPnorm(const AnyMatrix& x, Real p) {
  const Span<Real>& y = SpanOf(AsMatrixBase(this));
  WithNormPower("GroupPnorm", p, [&]<class Exponent>(Exponent power) {
    const rule::GroupMax<Real> groups{In<Real>(SpanOf(x)), GroupSize("GroupPnorm", SpanOf(x), y)};
    MapOver<Traits>({y, "GroupPnorm"}, op::Copy{}, Out<Real>(y),
                    Fetched(rule::GroupPnorm<Real, Exponent>{groups, power}));
  });
}

template <class Traits, class Real>
void MatrixLayers<Traits, Real>::GroupMax(const AnyMatrix& x) {
  const Span<Real>& y = SpanOf(AsMatrixBase(this));
  const rule::GroupMax<Real> groups{In<Real>(SpanOf(x)), GroupSize("GroupMax", SpanOf(x), y)};
  MapOver<Traits>(y, op::Copy{}, Out<Real>(y), Fetched(groups));
}

template <class Traits, class Real>
void MatrixLayers<Traits, Real>::GroupPnormDeriv(const AnyMatrix& x, const AnyMatrix& value,
                                                 Real p) {
  const Span<Real>& y = SpanOf(AsMatrixBase(this));
  WithNormPower("GroupPnormDeriv", p, [&]<class Exponent>(Exponent power) {
    MapFromGroups<Traits>("GroupPnormDeriv", y, op::DiffPnorm<Real, Exponent>{power}, SpanOf(x),
                          SpanOf(value));
  });
}

template <class Traits, class Real>
void MatrixLayers<Traits, Real>::DiffGroupPnorm(const AnyMatrix& x, const AnyMatrix& value,
                                                const AnyMatrix& diff, Real p) {
  const Span<Real>& y = SpanOf(AsMatrixBase(this));
  WithNormPower("DiffGroupPnorm", p, [&]<class Exponent>(Exponent power) {
    CheckSameShape("DiffGroupPnorm", SpanOf(value), SpanOf(diff));
    MapFromGroups<Traits>("DiffGroupPnorm", y, op::DiffPnorm<Real, Exponent>{power}, SpanOf(x),
                          SpanOf(value), SpanOf(diff));
  });
}

template <class Traits, class Real>
void MatrixLayers<Traits, Real>::GroupMaxDeriv(const AnyMatrix& x, const AnyMatrix& value) {
  const Span<Real>& y = SpanOf(AsMatrixBase(this));
  MapFromGroups<Traits>("GroupMaxDeriv", y, op::MarkEqual<Real>{}, SpanOf(x), SpanOf(value));
}

template <class Traits, class Real>
void MatrixLayers<Traits, Real>::MulRowsGroupMat(const AnyMatrix& x) {
  const Span<Real>& y = SpanOf(AsMatrixBase(this));
  MapOver<Traits>(y, op::Multiply<Real>{}, InOut<Real>(y),
                  OfGroups("MulRowsGroupMat", y, SpanOf(x)));
}

}  // namespace kaldi::internal
