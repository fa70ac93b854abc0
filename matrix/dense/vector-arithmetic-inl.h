// Definitions for vector-arithmetic.h, compiled for the host and for the Cu classes.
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

template <class Traits, class Real>
void VectorArithmetic<Traits, Real>::AddVecVec(Real alpha, const AnyVector& a, const AnyVector& b,
                                               Real beta) {
  const Span<Real>& y = SpanOf(AsVectorBase(this));
  BlendPair<Traits>("AddVecVec", y, beta, op::AddProduct<Real>{alpha}, SpanOf(a), SpanOf(b));
}

template <class Traits, class Real>
void VectorArithmetic<Traits, Real>::AddVecDivVec(Real alpha, const AnyVector& a,
                                                  const AnyVector& b, Real beta) {
  const Span<Real>& y = SpanOf(AsVectorBase(this));
  BlendPair<Traits>("AddVecDivVec", y, beta, op::AddQuotient<Real>{alpha}, SpanOf(a), SpanOf(b));
}

template <class Traits, class Real>
void VectorArithmetic<Traits, Real>::AddRowSumMat(Real alpha, const AnyMatrix& x, Real beta) {
  const Span<Real>& y = SpanOf(AsVectorBase(this));
  TotalOfEachColumn<Traits>(SpanOf(x), op::Sum{},
                            BlendInto("AddRowSumMat", y, alpha, beta, Axis::kCols, SpanOf(x)),
                            In<Real>(SpanOf(x)));
}

template <class Traits, class Real>
void VectorArithmetic<Traits, Real>::AddColSumMat(Real alpha, const AnyMatrix& x, Real beta) {
  const Span<Real>& y = SpanOf(AsVectorBase(this));
  TotalOfEachRow<Traits>(SpanOf(x), op::Sum{},
                         BlendInto("AddColSumMat", y, alpha, beta, Axis::kRows, SpanOf(x)),
                         In<Real>(SpanOf(x)));
}

template <class Traits, class Real>
[[gnu::flatten]] void VectorArithmetic<Traits, Real>::AddMatVec(Real alpha, const AnyMatrix& x,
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
  OnDevice(Traits{}, matrix,
           [&](auto backend) { TimesVector(backend, matrix, trans, vector, sink); });
}

template <class Traits, class Real>
void VectorArithmetic<Traits, Real>::AddDiagMat2(Real alpha, const AnyMatrix& x,
                                                 MatrixTransposeType trans, Real beta) {
  const Span<Real>& y = SpanOf(AsVectorBase(this));
  const Span<Real>& matrix = SpanOf(x);
  const auto sink = BlendInto("AddDiagMat2", y, alpha, beta, Axis::kRows, {matrix, trans});
  trans == kTrans ? TotalOfEachColumn<Traits>(matrix, op::SumOfSquares{}, sink, In<Real>(matrix))
                  : TotalOfEachRow<Traits>(matrix, op::SumOfSquares{}, sink, In<Real>(matrix));
}

template <class Traits, class Real>
void VectorArithmetic<Traits, Real>::AddDiagMatMat(Real alpha, const AnyMatrix& a,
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
    TotalOfEachColumn<Traits>(direct, op::Dot{}, sink, In<Real>(direct), Transposed<Real>(flipped));
  } else if (trans_a == kTrans) {
    TotalOfEachColumn<Traits>(left, op::Dot{}, sink, In<Real>(left), In<Real>(right));
  } else {
    TotalOfEachRow<Traits>(left, op::Dot{}, sink, In<Real>(left), In<Real>(right));
  }
}

template <class Traits, class Real>
template <class Other>
[[gnu::flatten]] void VectorArithmetic<Traits, Real>::AddSpan(Real alpha, const Span<Other>& x,
                                                              Real beta) {
  const Span<Real>& y = SpanOf(AsVectorBase(this));
  CheckElementwise("AddVec", y, x);
  MapOver<Traits>({y, "AddVec"}, op::AddScaled<Real>{alpha}, Blended<Real>(y, beta), In<Other>(x));
}

template <class Traits, class Real>
void VectorArithmetic<Traits, Real>::AddSquares(Real alpha, const EitherSpan& x) {
  const Span<Real>& y = SpanOf(AsVectorBase(this));
  std::visit(
      [&](const auto& span) {
        BlendPair<Traits>("AddVec2", y, 1, op::AddProduct<Real>{alpha}, span, span);
      },
      x);
}

}  // namespace kaldi::internal
