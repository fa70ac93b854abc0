// Definitions for with-packed.h, compiled for the host and for the Cu classes.
#pragma once

#include "matrix/algebra/factorise.h"
#include "matrix/cpu/packed.h"
#include "matrix/packed/copies-inl.h"
#include "matrix/packed/products.h"
#include "matrix/packed/with-packed.h"

namespace kaldi::internal {

template <class Traits, class Real>
template <class OtherReal>
void MatrixWithPacked<Traits, Real>::AddSp(Real alpha,
                                           const SymmetricMembers<Traits, OtherReal>& s) {
  const Span<Real>& y = SpanOf(AsMatrixBase(this));
  const PackedSpan<OtherReal> x = packed::Symmetric(s);
  packed::CheckAlike("AddSp", x, y);
  CheckSeparate("AddSp", y, x.elements);
  MapOver<Traits>(y, op::AddScaled<Real>{alpha}, InOut<Real>(y), Unpacked<OtherReal>(x));
}

template <class Traits, class Real>
void MatrixWithPacked<Traits, Real>::AddSpMat(Real alpha, const Sp& a, const Full& b,
                                              MatrixTransposeType trans_b, Real beta) {
  packed::AddProduct<Traits, Real>("AddSpMat", alpha, packed::Symmetric(a), {SpanOf(b), trans_b},
                                   beta, SpanOf(AsMatrixBase(this)));
}

template <class Traits, class Real>
void MatrixWithPacked<Traits, Real>::AddMatSp(Real alpha, const Full& a,
                                              MatrixTransposeType trans_a, const Sp& b, Real beta) {
  packed::AddProduct<Traits, Real>("AddMatSp", alpha, {SpanOf(a), trans_a}, packed::Symmetric(b),
                                   beta, SpanOf(AsMatrixBase(this)));
}

template <class Traits, class Real>
void MatrixWithPacked<Traits, Real>::AddSpSp(Real alpha, const Sp& a, const Sp& b, Real beta) {
  packed::AddProduct<Traits, Real>("AddSpSp", alpha, packed::Symmetric(a), packed::Symmetric(b),
                                   beta, SpanOf(AsMatrixBase(this)));
}

template <class Traits, class Real>
void MatrixWithPacked<Traits, Real>::AddTpMat(Real alpha, const Tp& a, MatrixTransposeType trans_a,
                                              const Full& b, MatrixTransposeType trans_b,
                                              Real beta) {
  packed::AddProduct<Traits, Real>("AddTpMat", alpha, {packed::Triangular(a), trans_a},
                                   {SpanOf(b), trans_b}, beta, SpanOf(AsMatrixBase(this)));
}

template <class Traits, class Real>
void MatrixWithPacked<Traits, Real>::AddMatTp(Real alpha, const Full& a,
                                              MatrixTransposeType trans_a, const Tp& b,
                                              MatrixTransposeType trans_b, Real beta) {
  packed::AddProduct<Traits, Real>("AddMatTp", alpha, {SpanOf(a), trans_a},
                                   {packed::Triangular(b), trans_b}, beta,
                                   SpanOf(AsMatrixBase(this)));
}

template <class Traits, class Real>
void MatrixWithPacked<Traits, Real>::AddTpTp(Real alpha, const Tp& a, MatrixTransposeType trans_a,
                                             const Tp& b, MatrixTransposeType trans_b, Real beta) {
  packed::AddProduct<Traits, Real>("AddTpTp", alpha, {packed::Triangular(a), trans_a},
                                   {packed::Triangular(b), trans_b}, beta,
                                   SpanOf(AsMatrixBase(this)));
}

template <class Traits, class Real>
void MatrixWithPacked<Traits, Real>::AddSpMatSp(Real alpha, const Sp& a, const Full& b,
                                                MatrixTransposeType trans_b, const Sp& c,
                                                Real beta) {
  const Full& y = AsMatrixBase(this);
  const packed::Factor<Real> left = packed::Symmetric(a), middle(SpanOf(b), trans_b),
                             right = packed::Symmetric(c);
  CheckChain("AddSpMatSp", {left.Outline(), middle.Outline(), right.Outline()}, SpanOf(y));
  for (const auto& factor : {left, middle, right}) {
    CheckSeparate("AddSpMatSp", SpanOf(y), factor.Stored());
  }
  packed::ForEachPanel(y.NumRows(), [&](int32 first, int32 count) {
    const Storage<Real> rows = packed::ProductOf<Traits>(left.Rows(first, count), middle);
    packed::Multiply<Traits, Real>(alpha, rows.span, right, beta, SpanOf(y.RowRange(first, count)));
  });
}

template <class Traits, class Real>
void MatrixWithPacked<Traits, Real>::Cholesky(Full* inv_cholesky) {
  Full& y = AsMatrixBase(this);
  algebra::WorkingCopy<Traits> factor("Cholesky", SpanOf(y));
  if (inv_cholesky != nullptr) {
    CheckSameShape("Cholesky", SpanOf(y), SpanOf(*inv_cholesky));
    CheckSeparate("Cholesky", SpanOf(y), SpanOf(*inv_cholesky));
  }
  factor.Cholesky();
  if (inv_cholesky != nullptr) factor.TriangularInverse().CopyTo(SpanOf(*inv_cholesky));
  factor.CopyTo(SpanOf(y));
}

template <class Traits, class Real>
void MatrixWithPacked<Traits, Real>::SymInvertPosDef() {
  const Span<Real>& y = SpanOf(AsMatrixBase(this));
  algebra::WorkingCopy<Traits> copy("SymInvertPosDef", y);
  copy.Cholesky();
  const auto inverse_factor = copy.TriangularInverse();
  copy.View().AddMatMat(1, inverse_factor.View(), kTrans, inverse_factor.View(), kNoTrans, 0);
  copy.View().CopyLowerToUpper();
  copy.CopyTo(y);
}

template <class Traits, class Real>
void VectorWithPacked<Traits, Real>::CopyDiagFromPacked(const Packed& x) {
  const Span<Real>& y = SpanOf(AsVectorBase(this));
  packed::CheckOnePerRow("CopyDiagFromPacked", packed::Symmetric(x), y);
  MapOver<Traits>(y, op::Copy{}, Out<Real>(y), PackedDiagonalIn<Real>(packed::Symmetric(x)));
}

namespace packed {

// The GPU's forms of the two in cpu/packed.h. They are also the repeatable ones, on either device.
template <class Backend, class Real>
void TimesVector(Backend backend, const PackedSpan<Real>& m, const Real* v,
                 const op::BlendTotal<Real>& sink) {
  backend.ReduceEachRow(m.Square().Shape(), op::PackedRowDot<Real>{{}, Unpacked<Real>(m), v}, sink,
                        SingleCoordinates{});
}

template <class Backend, class Real>
void Substitute(Backend backend, const PackedSpan<Real>& t, const Span<Real>& x) {
  const bool is_lower = t.form == PackedForm::kLower;
  for (int32 unknowns = x.cols - 1; unknowns > 0; --unknowns) {
    const int32 known = is_lower ? x.cols - 1 - unknowns : unknowns;
    backend.Map(
        {1, unknowns},
        op::EliminateUnknown<Real>{Unpacked<Real>(t), x.data, known, is_lower ? known + 1 : 0},
        SingleCoordinates{});
  }
  backend.Map(x.Shape(), op::Divide<Real>{}, InOut<Real>(x), PackedDiagonalIn<Real>(t));
}

/// y = alpha * M * v + beta * y, where v may be y
template <class Traits, class Real>
void AddTimesVector(const char* call, Real alpha, const PackedSpan<Real>& m, Span<Real> v,
                    Real beta, const Span<Real>& y) {
  CheckOnePerRow(call, m, y);
  CheckElementwise(call, y, v);
  if (y.Empty()) return;
  Storage<Real> old;
  const bool is_repeatable = CuRepeatable::IsOn();
  // The CPU's own form writes only when it has read all.
  if (v.data == y.data && (is_repeatable || IsOnGpu(y.device))) {
    old = {call, *y.device, 1, y.cols};
    CopyBytes(old.span, y);
    v = old.span;
  }
  const op::BlendTotal<Real> sink{alpha, Blended<Real>(y, beta)};
  OnDevice(Traits{}, {y, call}, [&]<class Backend>(Backend backend) {
    is_repeatable ? TimesVector<Backend, Real>(backend, m, v.data, sink)
                  : TimesVector(backend, m, v.data, sink);
  });
}

}  // namespace packed

template <class Traits, class Real>
void VectorWithPacked<Traits, Real>::AddSpVec(Real alpha, const Sp& s, const Full& v, Real beta) {
  packed::AddTimesVector<Traits>("AddSpVec", alpha, packed::Symmetric(s), SpanOf(v), beta,
                                 SpanOf(AsVectorBase(this)));
}

template <class Traits, class Real>
void VectorWithPacked<Traits, Real>::AddTpVec(Real alpha, const Tp& t, MatrixTransposeType trans,
                                              const Full& v, Real beta) {
  packed::AddTimesVector<Traits>("AddTpVec", alpha, packed::Triangular(t, trans), SpanOf(v), beta,
                                 SpanOf(AsVectorBase(this)));
}

template <class Traits, class Real>
void VectorWithPacked<Traits, Real>::MulTp(const Tp& t, MatrixTransposeType trans) {
  const Span<Real>& y = SpanOf(AsVectorBase(this));
  packed::AddTimesVector<Traits, Real>("MulTp", 1, packed::Triangular(t, trans), y, 0, y);
}

template <class Traits, class Real>
void VectorWithPacked<Traits, Real>::Solve(const Tp& t, MatrixTransposeType trans) {
  const Span<Real>& y = SpanOf(AsVectorBase(this));
  const PackedSpan<Real> matrix = packed::Triangular(t, trans);
  packed::CheckOnePerRow("Solve", matrix, y);
  if (y.Empty()) return;
  OnDevice(Traits{}, y, [&]<class Backend>(Backend backend) {
    CuRepeatable::IsOn() ? packed::Substitute<Backend, Real>(backend, matrix, y)
                         : packed::Substitute(backend, matrix, y);
  });
}

}  // namespace kaldi::internal
