// The members that symmetric and triangular matrices have in common, on the host and as Cu classes.
#pragma once

#include <algorithm>
#include <cstddef>
#include <iosfwd>
#include <utility>

#include "matrix/packed/copies.h"
#include "matrix/packed/packed-forms.h"
#include "matrix/vector-members.h"

namespace kaldi::internal {

/// A square matrix of at most 65535 rows, which stores its lower triangle by rows.
template <class Traits, class Real>
class PackedMembers {
 public:
  PackedMembers() = default;
  explicit PackedMembers(MatrixIndexT rows, MatrixResizeType contents = kSetZero) {
    Resize(rows, contents);
  }
  /// A copy from either precision and any device.
  template <class OtherTraits, class OtherReal>
  explicit PackedMembers(const PackedMembers<OtherTraits, OtherReal>& other)
      : elements_(other.elements_), rows_(other.rows_) {}
  PackedMembers(const PackedMembers&) = default;
  PackedMembers(PackedMembers&& other) noexcept { Swap(&other); }
  ~PackedMembers() = default;

  PackedMembers& operator=(const PackedMembers&) = default;
  /// As with a vector, the memory stays if the size does.
  // NOLINTNEXTLINE(performance-noexcept-move-constructor,bugprone-exception-escape)
  PackedMembers& operator=(PackedMembers&& other) {
    elements_ = std::move(other.elements_);
    rows_ = std::exchange(other.rows_, 0);
    return *this;
  }

  MatrixIndexT NumRows() const { return rows_; }
  MatrixIndexT NumCols() const { return rows_; }
  size_t SizeInBytes() const { return elements_.Dim() * sizeof(Real); }
  /// Element (r, c) is at r * (r + 1) / 2 + c, in the memory of the object's device.
  Real* Data() { return elements_.Data(); }
  const Real* Data() const { return elements_.Data(); }
  bool IsOnGpu() const { return elements_.IsOnGpu(); }

  /// Above the diagonal this is element (c, r). On a GPU each access is a copy.
  Real operator()(MatrixIndexT r, MatrixIndexT c) const { return elements_(MirroredIndex(r, c)); }

  /// kCopyData keeps the rows that still fit, and zeroes the rest.
  void Resize(MatrixIndexT rows, MatrixResizeType contents = kSetZero) {
    elements_.Resize(packed::CheckedElementCount("Resize", rows), contents);
    rows_ = rows;
  }
  void Destroy() { Resize(0); }
  /// Exchanges contents. Between a host and a Cu object this copies.
  template <class OtherTraits>
  void Swap(PackedMembers<OtherTraits, Real>* other) {
    elements_.Swap(&other->elements_);
    std::swap(rows_, other->rows_);
  }

  /// Y = X, from either precision and any device.
  template <class OtherReal, class OtherTraits>
  void CopyFromPacked(const PackedMembers<OtherTraits, OtherReal>& x) {
    CopyAs("CopyFromPacked", x);
  }
  template <class OtherReal, class OtherTraits>
  void CopyToPacked(PackedMembers<OtherTraits, OtherReal>* y) const {
    y->CopyAs("CopyToPacked", *this);
  }
  /// The stored elements = x
  template <class OtherReal, class OtherTraits>
  void CopyFromVec(const VectorMembers<OtherTraits, OtherReal>& x) {
    elements_.CopyFromVec(x);
  }

  void SetZero() { elements_.SetZero(); }
  /// Y = I
  void SetUnit();
  /// Each stored element is standard normal.
  void SetRandn() { elements_.SetRandn(); }
  /// Y *= alpha
  void Scale(Real alpha) { elements_.Scale(alpha); }
  /// Y(i, i) = value
  void SetDiag(Real value);
  /// Y(i, i) += value
  void AddToDiag(Real value);
  /// Y(i, i) *= alpha
  void ScaleDiag(Real alpha);

  /// The sum of Y(i, i)
  Real Trace() const;
  /// The largest stored element.
  Real Max() const { return elements_.Max(); }
  /// The smallest stored element.
  Real Min() const { return elements_.Min(); }

  /// Reads Kaldi's format, in either precision. With `add`, a matrix that is not empty is added to.
  void Read(std::istream& is, bool binary, bool add = false);
  /// In Kaldi's format. Text reads back exactly.
  void Write(std::ostream& os, bool binary) const;

  friend const Span<Real>& PackedElementsOf(const PackedMembers& x) { return SpanOf(x.elements_); }

 protected:
  template <class OtherTraits, class OtherReal>
  void CopyAs(const char* call, const PackedMembers<OtherTraits, OtherReal>& x) {
    CheckSameShape(call, packed::Symmetric(*this).Square(), packed::Symmetric(x).Square());
    elements_.CopyFromVec(x.elements_);
  }
  /// Y += alpha * X
  void AddAs(const char* call, Real alpha, const PackedMembers& x);

  MatrixIndexT MirroredIndex(MatrixIndexT r, MatrixIndexT c) const {
    CheckIndex("rows", r, rows_);
    CheckIndex("columns", c, rows_);
    const int64 row = std::max(r, c);
    return static_cast<MatrixIndexT>(row * (row + 1) / 2 + std::min(r, c));
  }

  typename Traits::template Vector<Real> elements_;

 private:
  template <class, class>
  friend class PackedMembers;

  MatrixIndexT rows_ = 0;
};

template <class Traits, class Real>
std::ostream& operator<<(std::ostream& os, const PackedMembers<Traits, Real>& x) {
  x.Write(os, false);
  return os;
}

template <class Traits, class Real>
std::istream& operator>>(std::istream& is, PackedMembers<Traits, Real>& x) {
  x.Read(is, false);
  return is;
}

}  // namespace kaldi::internal
