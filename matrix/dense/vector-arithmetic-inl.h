// Definitions for vector-arithmetic.h, compiled once per family.
#pragma once

#include "matrix/cpu/vector-products.h"
#include "matrix/dense/arithmetic-inl.h"
#include "matrix/dense/vector-arithmetic.h"

namespace kaldi::internal {

/// The sink for y = alpha * (a total for each row or column of x) + beta * y.
template <class Real>
op::BlendTotal<Real> BlendInto(const char* call, const Span<Real>& y, Real alpha, Real beta,
                               Axis axis, const Layout& x) {
  CheckOnePer(axis, call, x, y);
  return {alpha, Blended<Real>(y, beta)};
}

/// The GPU's form of the one in cpu/vector-products.h.
template <class Backend, class Real>
void TimesVector(Backend backend, const Span<Real>& m, MatrixTransposeType trans,
                 const Span<Real>& v, const op::BlendTotal<Real>& sink) {
  trans == kTrans
      ? backend.ReduceEachColumn(m.Shape(), op::Dot{}, sink, In<Real>(m), PerRow<Real>(v))
      : backend.ReduceEachRow(m.Shape(), op::Dot{}, sink, In<Real>(m), In<Real>(v));
}

inline void CheckSquareProduct(const char* call, const Layout& left, const Layout& right) {
  CheckInnerDims(call, left, right);
  if (left.Shape().rows != right.Shape().cols)
    ThrowMisfit(call, left, right, "their product must be square");
}

template <class Family, class Real>
void VectorArithmetic<Family, Real>::AddVecVec(Real alpha, const AnyVector& a, const AnyVector& b,
                                               Real beta) {
  const Span<Real>& y = SpanOf(AsVectorBase(this));
  BlendPair<Family>("AddVecVec", y, beta, op::AddProduct<Real>{alpha}, SpanOf(a), SpanOf(b));
}

template <class Family, class Real>
void VectorArithmetic<Family, Real>::AddVecDivVec(Real alpha, const AnyVector& a,
                                                  const AnyVector& b, Real beta) {
  const Span<Real>& y = SpanOf(AsVectorBase(this));
  BlendPair<Family>("AddVecDivVec", y, beta, op::AddQuotient<Real>{alpha}, SpanOf(a), SpanOf(b));
}

template <class Family, class Real>
void VectorArithmetic<Family, Real>::AddRowSumMat(Real alpha, const AnyMatrix& x, Real beta) {
  const Span<Real>& y = SpanOf(AsVectorBase(this));
  TotalOfEachColumn<Family>(SpanOf(x), op::Sum{},
                            BlendInto("AddRowSumMat", y, alpha, beta, Axis::kCols, SpanOf(x)),
                            In<Real>(SpanOf(x)));
}

template <class Family, class Real>
void VectorArithmetic<Family, Real>::AddColSumMat(Real alpha, const AnyMatrix& x, Real beta) {
  const Span<Real>& y = SpanOf(AsVectorBase(this));
  TotalOfEachRow<Family>(SpanOf(x), op::Sum{},
                         BlendInto("AddColSumMat", y, alpha, beta, Axis::kRows, SpanOf(x)),
                         In<Real>(SpanOf(x)));
}

template <class Family, class Real>
[[gnu::flatten]] void VectorArithmetic<Family, Real>::AddMatVec(Real alpha, const AnyMatrix& x,
                                                                MatrixTransposeType trans,
                                                                const AnyVector& v, Real beta) {
  const Span<Real>& y = SpanOf(AsVectorBase(this));
  const Span<Real>& matrix = SpanOf(x);
  const Span<Real>& vector = SpanOf(v);
  const bool plainly_fits =
      IsPlainlyOnePer(trans == kTrans ? Axis::kCols : Axis::kRows, matrix, y) &&
      vector.cols == (trans == kTrans ? matrix.rows : matrix.cols);
  if (!plainly_fits) {
    CheckOnePer(Axis::kRows, "AddMatVec", {matrix, trans}, y);
    CheckFits(Axis::kCols, "AddMatVec", {matrix, trans}, vector);
  }
  CheckSeparate("AddMatVec", y, vector);
  if (matrix.Empty()) return;
  const op::BlendTotal<Real> sink{alpha, Blended<Real>(y, beta)};
  OnDevice(Family{}, matrix,
           [&](auto backend) { TimesVector(backend, matrix, trans, vector, sink); });
}

template <class Family, class Real>
void VectorArithmetic<Family, Real>::AddDiagMat2(Real alpha, const AnyMatrix& x,
                                                 MatrixTransposeType trans, Real beta) {
  const Span<Real>& y = SpanOf(AsVectorBase(this));
  const Span<Real>& matrix = SpanOf(x);
  const auto sink = BlendInto("AddDiagMat2", y, alpha, beta, Axis::kRows, {matrix, trans});
  trans == kTrans ? TotalOfEachColumn<Family>(matrix, op::SumOfSquares{}, sink, In<Real>(matrix))
                  : TotalOfEachRow<Family>(matrix, op::SumOfSquares{}, sink, In<Real>(matrix));
}

template <class Family, class Real>
void VectorArithmetic<Family, Real>::AddDiagMatMat(Real alpha, const AnyMatrix& a,
                                                   MatrixTransposeType trans_a, const AnyMatrix& b,
                                                   MatrixTransposeType trans_b, Real beta) {
  const Span<Real>& y = SpanOf(AsVectorBase(this));
  const Span<Real>&left = SpanOf(a), &right = SpanOf(b);
  CheckSquareProduct("AddDiagMatMat", {left, trans_a}, {right, trans_b});
  CheckSeparate("AddDiagMatMat", y, right);
  const auto sink = BlendInto("AddDiagMatMat", y, alpha, beta, Axis::kRows, {left, trans_a});
  if (trans_a == trans_b) {
    const auto& [direct, flipped] =
        trans_a == kTrans ? std::pair(left, right) : std::pair(right, left);
    TotalOfEachColumn<Family>(direct, op::Dot{}, sink, In<Real>(direct), Transposed<Real>(flipped));
  } else if (trans_a == kTrans) {
    TotalOfEachColumn<Family>(left, op::Dot{}, sink, In<Real>(left), In<Real>(right));
  } else {
    TotalOfEachRow<Family>(left, op::Dot{}, sink, In<Real>(left), In<Real>(right));
  }
}

template <class Family, class Real>
template <class Other>
[[gnu::flatten]] void VectorArithmetic<Family, Real>::AddSpan(Real alpha, const Span<Other>& x,
                                                              Real beta) {
  const Span<Real>& y = SpanOf(AsVectorBase(this));
  CheckElementwise("AddVec", y, x);
  MapOver<Family>({y, "AddVec"}, op::AddScaled<Real>{alpha}, Blended<Real>(y, beta), In<Other>(x));
}

template <class Family, class Real>
void VectorArithmetic<Family, Real>::AddSquares(Real alpha, const EitherSpan& x) {
  const Span<Real>& y = SpanOf(AsVectorBase(this));
  std::visit(
      [&](const auto& span) {
        BlendPair<Family>("AddVec2", y, 1, op::AddProduct<Real>{alpha}, span, span);
      },
      x);
}

}  // namespace kaldi::internal
