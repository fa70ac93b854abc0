// Definitions for triangular-members.h, compiled for the host and for the Cu classes.
#pragma once

#include "matrix/algebra/factorise.h"
#include "matrix/algebra/host-inverse.h"
#include "matrix/packed/triangular-members.h"

namespace kaldi::internal {

template <class Traits, class Real>
Real TriangularMembers<Traits, Real>::Determinant() const {
  const int32 rows = this->NumRows();
  if (rows == 0) return 1;
  const Storage<Real> diagonal("Determinant", *PackedElementsOf(*this).device, 1, rows);
  MapOver<Traits>(diagonal.span, op::Copy{}, Out<Real>(diagonal.span),
                  PackedDiagonalIn<Real>(packed::Triangular(*this)));
  Vector<Real> on_host(rows, kUndefined);
  CopyBytes(SpanOf(on_host), diagonal.span);
  if (CuRepeatable::IsOn()) return static_cast<Real>(algebra::ProductInOrder(on_host));
  long double product = 1;  // Its range lets large and small factors cancel.
  for (int32 i = 0; i < rows; ++i) product *= on_host(i);
  return static_cast<Real>(product);
}

template <class Traits, class Real>
void TriangularMembers<Traits, Real>::Cholesky(const typename Traits::template SpMatrix<Real>& s) {
  const PackedSpan<Real> y = packed::Triangular(*this), source = packed::Triangular(s);
  packed::CheckAlike("Cholesky", y, source.Square());
  algebra::WorkingCopy<Traits> factor("Cholesky", source);
  factor.Cholesky();
  factor.CopyTo(y);
}

template <class Traits, class Real>
void TriangularMembers<Traits, Real>::Invert() {
  const PackedSpan<Real> y = packed::Triangular(*this);
  if (!IsOnGpu(y.elements.device)) return algebra::InvertOnHost<Real>(y, nullptr, nullptr);
  algebra::WorkingCopy<Traits>("Invert", y).TriangularInverse().CopyTo(y);
}

}  // namespace kaldi::internal
