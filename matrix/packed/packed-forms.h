// How the library's internals see a packed matrix.
#pragma once

#include <initializer_list>

#include "kernels/packed-span.h"
#include "matrix/checks.h"
#include "matrix/matrix-fwd.h"

namespace kaldi::internal {

template <class Traits, class Real>
class PackedMembers;
template <class Traits, class Real>
class SymmetricMembers;
template <class Traits, class Real>
class TriangularMembers;

namespace packed {

/// The most rows whose triangle is no longer than a vector can be.
constexpr int32 kMaxRows = 65535;

template <class Traits, class Real>
PackedSpan<Real> Symmetric(const PackedMembers<Traits, Real>& x) {
  return {PackedElementsOf(x), x.NumRows(), PackedForm::kSymmetric};
}

template <class Traits, class Real>
PackedSpan<Real> Triangular(const PackedMembers<Traits, Real>& x,
                            MatrixTransposeType trans = kNoTrans) {
  return {PackedElementsOf(x), x.NumRows(),
          trans == kTrans ? PackedForm::kUpper : PackedForm::kLower};
}

/// rows * (rows + 1) / 2. Throws unless rows is from 0 to kMaxRows.
int32 CheckedElementCount(const char* call, int64 rows);

/// `vector` has one element per row of `matrix`, on its device and separate from it.
template <class T, class U>
void CheckOnePerRow(const char* call, const PackedSpan<T>& matrix, const Span<U>& vector) {
  CheckOnePer(Axis::kRows, call, matrix.Square(), vector);
  CheckSeparate(call, matrix.elements, vector);
}

/// `other` has the shape of `matrix`, and is on its device.
template <class T>
void CheckAlike(const char* call, const PackedSpan<T>& matrix, const Layout& other) {
  CheckSameShape(call, matrix.Square(), other);
  CheckSameDevice(call, matrix.Square(), other);
}

}  // namespace packed
}  // namespace kaldi::internal
