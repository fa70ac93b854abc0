/// Include `cudamatrix/cu-matrix-lib.h`, or `matrix/matrix-lib.h` for the host classes alone.
///
/// A packed matrix is square, and stores only its lower triangle, row by row. It has at most 65,535
/// rows, which is 2^31 - 32,768 elements.
///
/// | | Symmetric | Lower triangular | Their base class |
/// | --- | --- | --- | --- |
/// | On the selected device | `CuSpMatrix` | `CuTpMatrix` | `CuPackedMatrix` |
/// | On the host | `SpMatrix` | `TpMatrix` | `PackedMatrix` |
///
/// Each class also has a header of its own, such as `matrix/sp-matrix.h` or
/// `cudamatrix/cu-tp-matrix.h`.
///
/// ```cpp
/// CuMatrix<float> x(100, 10);
/// x.SetRandn();
/// CuSpMatrix<float> scatter(10);
/// scatter.AddMat2(1, x, kTrans, 0);  // X' * X
/// CuTpMatrix<float> factor(10);
/// factor.Cholesky(scatter);
/// KALDI_ASSERT(ApproxEqual(2 * std::log(factor.Determinant()), scatter.LogPosDefDet()));
/// ```
///
/// In the formulas, Y or y is the object whose member is called, S is symmetric, T is triangular,
/// and `'` is a transpose. An operand that is passed with `kTrans` stands for its transpose, and a
/// `beta` of 0 ignores the old contents of Y. The [rules of matrices](docs/matrices.md) apply.
/// Inverses, Cholesky factors and eigenvalues are with the [factorisations](docs/api/algebra.md).
///
/// Matrix products unpack 256 rows or columns at a time, so their temporary memory grows with the
/// side of a packed matrix, and not with its area. Only AddMat2Sp and its relatives copy a whole
/// matrix, and only when S is Y.
#pragma once

#include <algorithm>
#include <cstddef>
#include <iosfwd>
#include <utility>

#include "matrix/packed/copies.h"
#include "matrix/packed/packed-forms.h"
#include "matrix/vector-members.h"

namespace kaldi::internal {

/// What symmetric and triangular matrices have in common, on the host and as Cu classes.
template <class Traits, class Real>
class PackedMembers {
 public:
  /// # All packed matrices

  /// An empty matrix, or one with the given number of rows.
  PackedMembers() = default;
  explicit PackedMembers(MatrixIndexT rows, MatrixResizeType contents = kSetZero) {
    Resize(rows, contents);
  }
  /// Copies or moves a packed matrix. A copy may come from either precision and any device.
  template <class OtherTraits, class OtherReal>
  explicit PackedMembers(const PackedMembers<OtherTraits, OtherReal>& other)
      : elements_(other.elements_), rows_(other.rows_) {}
  PackedMembers(const PackedMembers&) = default;
  PackedMembers(PackedMembers&& other) noexcept { Swap(&other); }
  ~PackedMembers() = default;

  /// Assignment keeps the memory if the size does not change.
  PackedMembers& operator=(const PackedMembers&) = default;
  // NOLINTNEXTLINE(performance-noexcept-move-constructor,bugprone-exception-escape)
  PackedMembers& operator=(PackedMembers&& other) {
    elements_ = std::move(other.elements_);
    rows_ = std::exchange(other.rows_, 0);
    return *this;
  }

  /// The side of the square.
  MatrixIndexT NumRows() const { return rows_; }
  MatrixIndexT NumCols() const { return rows_; }
  /// The size of the stored elements.
  size_t SizeInBytes() const { return elements_.Dim() * sizeof(Real); }
  /// A pointer to the stored elements, in the memory of the object's device. Element (r, c) is at
  /// `r * (r + 1) / 2 + c`.
  Real* Data() { return elements_.Data(); }
  const Real* Data() const { return elements_.Data(); }
  /// Whether the elements are in GPU memory.
  bool IsOnGpu() const { return elements_.IsOnGpu(); }

  /// Reads an element. Above the diagonal it reads element (c, r). On a GPU each access is a copy.
  Real operator()(MatrixIndexT r, MatrixIndexT c) const { return elements_(MirroredIndex(r, c)); }

  /// Changes the size. `kCopyData` keeps the rows that still fit, and zeroes the rest.
  void Resize(MatrixIndexT rows, MatrixResizeType contents = kSetZero) {
    elements_.Resize(packed::CheckedElementCount("Resize", rows), contents);
    rows_ = rows;
  }
  /// Frees the memory, and leaves the matrix empty.
  void Destroy() { Resize(0); }
  /// Exchanges contents. Between a host object and one on a GPU, this copies.
  template <class OtherTraits>
  void Swap(PackedMembers<OtherTraits, Real>* other) {
    elements_.Swap(&other->elements_);
    std::swap(rows_, other->rows_);
  }

  /// Copies from `x`, or to `y`, between any precisions and devices.
  template <class OtherReal, class OtherTraits>
  void CopyFromPacked(const PackedMembers<OtherTraits, OtherReal>& x) {
    CopyAs("CopyFromPacked", x);
  }
  template <class OtherReal, class OtherTraits>
  void CopyToPacked(PackedMembers<OtherTraits, OtherReal>* y) const {
    y->CopyAs("CopyToPacked", *this);
  }
  /// Sets the stored elements from a vector, row by row.
  template <class OtherReal, class OtherTraits>
  void CopyFromVec(const VectorMembers<OtherTraits, OtherReal>& x) {
    elements_.CopyFromVec(x);
  }

  /// Y = 0
  void SetZero() { elements_.SetZero(); }
  /// Y = I
  void SetUnit();
  /// Fills the stored elements with standard normal values.
  void SetRandn() { elements_.SetRandn(); }
  /// Y *= alpha
  void Scale(Real alpha) { elements_.Scale(alpha); }
  /// Y(i, i) = value
  void SetDiag(Real value);
  /// Y(i, i) += value
  void AddToDiag(Real value);
  /// Y(i, i) *= alpha
  void ScaleDiag(Real alpha);

  /// The sum of the diagonal.
  Real Trace() const;
  /// The largest stored element.
  Real Max() const { return elements_.Max(); }
  /// The smallest stored element.
  Real Min() const { return elements_.Min(); }

  /// Reads Kaldi's format, in either precision. With `add`, what is read is added to a matrix that
  /// is not empty. In text, a line may end only where a row does. `is >> y` reads text too.
  void Read(std::istream& is, bool binary, bool add = false);
  /// Writes Kaldi's format. Text has enough digits to read back exactly. `os << y` writes text too.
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
