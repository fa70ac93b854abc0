// Definitions for packed-members.h, compiled for the host and for the Cu classes.
#pragma once

#include "kernels/ops/elementwise.h"
#include "kernels/ops/packed.h"
#include "matrix/kaldi-vector.h"
#include "matrix/packed/packed-io.h"
#include "matrix/packed/packed-members.h"
#include "matrix/run.h"

namespace kaldi::internal {

template <class Traits, class Real>
void PackedMembers<Traits, Real>::SetUnit() {
  SetZero();
  SetDiag(1);
}

template <class Traits, class Real>
void PackedMembers<Traits, Real>::SetDiag(Real value) {
  const PackedSpan<Real> y = packed::Symmetric(*this);
  MapOver<Traits>(DiagonalShape(y), op::Set<Real>{value}, PackedDiagonalInOut<Real>(y));
}

template <class Traits, class Real>
void PackedMembers<Traits, Real>::AddToDiag(Real value) {
  const PackedSpan<Real> y = packed::Symmetric(*this);
  MapOver<Traits>(DiagonalShape(y), op::Add<Real>{value}, PackedDiagonalInOut<Real>(y));
}

template <class Traits, class Real>
void PackedMembers<Traits, Real>::ScaleDiag(Real alpha) {
  const PackedSpan<Real> y = packed::Symmetric(*this);
  MapOver<Traits>(DiagonalShape(y), op::Scale<Real>{alpha}, PackedDiagonalInOut<Real>(y));
}

template <class Traits, class Real>
Real PackedMembers<Traits, Real>::Trace() const {
  const PackedSpan<Real> y = packed::Symmetric(*this);
  return static_cast<Real>(
      TotalOver<Traits>(DiagonalShape(y), op::Sum{}, PackedDiagonalIn<Real>(y)));
}

template <class Traits, class Real>
void PackedMembers<Traits, Real>::AddAs(const char* call, Real alpha, const PackedMembers& x) {
  packed::CheckAlike(call, packed::Symmetric(*this), packed::Symmetric(x).Square());
  elements_.AddVec(alpha, x.elements_);
}

template <class Traits, class Real>
void PackedMembers<Traits, Real>::Read(std::istream& is, bool binary, bool add) {
  const PackedValues<Real> read = ReadPacked<Real>(is, binary);
  PackedMembers loaded(read.rows, kUndefined);
  CopyBytes(SpanOf(loaded.elements_), HostSpan(read.values.data(), loaded.elements_.Dim()));
  add&& rows_ > 0 ? AddAs("Read", 1, loaded) : Swap(&loaded);
}

template <class Traits, class Real>
void PackedMembers<Traits, Real>::Write(std::ostream& os, bool binary) const {
  if (!IsOnGpu()) return WritePacked(os, binary, rows_, Data());
  WritePacked(os, binary, rows_, Vector<Real>(elements_).Data());
}

}  // namespace kaldi::internal
