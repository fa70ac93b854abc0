// Definitions for symmetric-members.h, compiled for the host and for the Cu classes.
#pragma once

#include <algorithm>
#include <cmath>

#include "kernels/ops/terms.h"
#include "matrix/algebra/factorise.h"
#include "matrix/algebra/host-inverse.h"
#include "matrix/packed/products.h"
#include "matrix/packed/symmetric-members.h"

namespace kaldi::internal {

template <class Traits, class Real, class OtherReal>
double packed::Dot(const char* call, const PackedMembers<Traits, Real>& a,
                   const PackedMembers<Traits, OtherReal>& b, PackedForm form) {
  const PackedSpan<Real> x = Symmetric(a);
  const PackedSpan<OtherReal> y = Symmetric(b);
  CheckAlike(call, x, y.Square());
  const double lower = TotalOver<Traits>({x.elements, call}, op::Dot{}, In<Real>(x.elements),
                                         In<OtherReal>(y.elements));
  if (form == PackedForm::kLower || std::isinf(lower)) return lower;
  const double diagonal =
      TotalOver<Traits>({DiagonalShape(x), call}, op::Dot{}, PackedDiagonalIn<Real>(x),
                        PackedDiagonalIn<OtherReal>(y));
  return lower + (lower - diagonal);
}

template <class Traits, class Real>
template <class OtherReal>
void SymmetricMembers<Traits, Real>::AddDiagVec(Real alpha,
                                                const VectorMembers<Traits, OtherReal>& v) {
  const PackedSpan<Real> y = packed::Symmetric(*this);
  packed::CheckOnePerRow("AddDiagVec", y, SpanOf(v));
  MapOver<Traits>(DiagonalShape(y), op::AddScaled<Real>{alpha}, PackedDiagonalInOut<Real>(y),
                  In<OtherReal>(SpanOf(v)));
}

template <class Traits, class Real>
template <class OtherReal>
void SymmetricMembers<Traits, Real>::AddVec2(Real alpha,
                                             const VectorMembers<Traits, OtherReal>& v) {
  const PackedSpan<Real> y = packed::Symmetric(*this);
  packed::CheckOnePerRow("AddVec2", y, SpanOf(v));
  MapOver<Traits>(y.Square(), op::AddOuterSquare<Real, OtherReal>{alpha, v.Data()},
                  PackedRows<Real>(y, 1), SingleCoordinates{});
}

template <class Traits, class Real>
void SymmetricMembers<Traits, Real>::AddVecVec(Real alpha, const AnyVector& v, const AnyVector& w) {
  const PackedSpan<Real> y = packed::Symmetric(*this);
  packed::CheckOnePerRow("AddVecVec", y, SpanOf(v));
  packed::CheckOnePerRow("AddVecVec", y, SpanOf(w));
  MapOver<Traits>(y.Square(), op::AddOuterPair<Real>{alpha, v.Data(), w.Data()},
                  PackedRows<Real>(y, 1), SingleCoordinates{});
}

template <class Traits, class Real>
void SymmetricMembers<Traits, Real>::AddVec2Sp(Real alpha, const AnyVector& v,
                                               const SymmetricMembers& s, Real beta) {
  const PackedSpan<Real> y = packed::Symmetric(*this), middle = packed::Symmetric(s);
  packed::CheckOnePerRow("AddVec2Sp", y, SpanOf(v));
  packed::CheckAlike("AddVec2Sp", y, middle.Square());
  MapOver<Traits>(y.Square(),
                  op::AddScaledOnBothSides<Real>{alpha, v.Data(), Unpacked<Real>(middle)},
                  PackedRows<Real>(y, beta), SingleCoordinates{});
}

template <class Traits, class Real>
void SymmetricMembers<Traits, Real>::AddMat2(Real alpha, const AnyMatrix& m,
                                             MatrixTransposeType trans, Real beta) {
  packed::AddSquare<Traits, Real>("AddMat2", alpha, {SpanOf(m), trans}, beta,
                                  packed::Symmetric(*this));
}

template <class Traits, class Real>
void SymmetricMembers<Traits, Real>::AddTp2(Real alpha, const AnyTriangle& t,
                                            MatrixTransposeType trans, Real beta) {
  packed::AddSquare<Traits, Real>("AddTp2", alpha, {packed::Triangular(t), trans}, beta,
                                  packed::Symmetric(*this));
}

template <class Traits, class Real>
void SymmetricMembers<Traits, Real>::AddMat2Vec(Real alpha, const AnyMatrix& m,
                                                MatrixTransposeType trans, const AnyVector& v,
                                                Real beta) {
  const PackedSpan<Real> y = packed::Symmetric(*this);
  const packed::Factor<Real> whole(SpanOf(m), trans);
  CheckChain("AddMat2Vec", {whole.Outline(), whole.Transpose().Outline()}, y.Square());
  CheckOnePer(trans == kTrans ? Axis::kRows : Axis::kCols, "AddMat2Vec", SpanOf(m), SpanOf(v));
  CheckSeparate("AddMat2Vec", y.elements, SpanOf(m));
  CheckSeparate("AddMat2Vec", y.elements, SpanOf(v));
  using View = typename Traits::template SubMatrix<Real>;
  packed::ForEachPanel(v.Dim(), [&](int32 first, int32 count) {
    const packed::Factor<Real> panel = whole.Cols(first, count);
    const Storage<Real> scaled("AddMat2Vec", *y.elements.device, y.rows, count);
    View(scaled.span).CopyFromMat(View(panel.DenseBlock()), trans);
    View(scaled.span).MulColsVec(v.Range(first, count));
    packed::ForEachPanel(y.rows, [&](int32 first_row, int32 rows) {
      packed::AddToRows<Traits>(alpha, packed::Factor<Real>(scaled.span).Rows(first_row, rows),
                                panel.Transpose(), first == 0 ? beta : 1, y, first_row);
    });
  });
}

template <class Traits, class Real>
void SymmetricMembers<Traits, Real>::AddMat2Sp(Real alpha, const AnyMatrix& m,
                                               MatrixTransposeType trans, const SymmetricMembers& s,
                                               Real beta) {
  packed::AddSandwich<Traits, Real>("AddMat2Sp", alpha, {SpanOf(m), trans}, packed::Symmetric(s),
                                    beta, packed::Symmetric(*this));
}

template <class Traits, class Real>
void SymmetricMembers<Traits, Real>::AddTp2Sp(Real alpha, const AnyTriangle& t,
                                              MatrixTransposeType trans, const SymmetricMembers& s,
                                              Real beta) {
  packed::AddSandwich<Traits, Real>("AddTp2Sp", alpha, {packed::Triangular(t), trans},
                                    packed::Symmetric(s), beta, packed::Symmetric(*this));
}

template <class Traits, class Real>
Real SymmetricMembers<Traits, Real>::FrobeniusNorm() const {
  return static_cast<Real>(
      std::sqrt(packed::Dot("FrobeniusNorm", *this, *this, PackedForm::kSymmetric)));
}

template <class Traits, class Real>
bool SymmetricMembers<Traits, Real>::ApproxEqual(const SymmetricMembers& x,
                                                 double tolerance) const {
  const PackedSpan<Real> a = packed::Symmetric(*this), b = packed::Symmetric(x);
  packed::CheckAlike("ApproxEqual", a, b.Square());
  const double gap = std::sqrt(TotalOver<Traits>(a.Square(), op::SumOf<op::SquaredGap>{},
                                                 Unpacked<Real>(a), Unpacked<Real>(b)));
  return std::isfinite(gap) && gap <= tolerance * std::max(FrobeniusNorm(), x.FrobeniusNorm());
}

template <class Traits, class Real>
void SymmetricMembers<Traits, Real>::Invert(Real* log_det, Real* det_sign, bool inverse_needed) {
  const PackedSpan<Real> y = packed::Symmetric(*this);
  // The two ways judge a nearly singular matrix by sums in different orders.
  if (inverse_needed && !IsOnGpu(y.elements.device) && !CuRepeatable::IsOn())
    return algebra::InvertOnHost(y, log_det, det_sign);
  algebra::WorkingCopy<Traits>("Invert", y).Invert(y, log_det, det_sign, inverse_needed);
}

template <class Traits, class Real>
Real SymmetricMembers<Traits, Real>::LogDet(Real* det_sign) const {
  Real log_det = 0;
  algebra::WorkingCopy<Traits> copy("LogDet", packed::Symmetric(*this));
  copy.Eliminate().Report(&log_det, det_sign);
  return log_det;
}

template <class Traits, class Real>
Real SymmetricMembers<Traits, Real>::LogPosDefDet() const {
  algebra::WorkingCopy<Traits> factor("LogPosDefDet", packed::Triangular(*this));
  factor.Cholesky();
  return static_cast<Real>(2 * factor.DiagonalProduct().log_magnitude);
}

template <class Traits, class Real>
bool SymmetricMembers<Traits, Real>::IsPosDef() const {
  return algebra::WorkingCopy<Traits>("IsPosDef", packed::Triangular(*this)).TryCholesky();
}

}  // namespace kaldi::internal
