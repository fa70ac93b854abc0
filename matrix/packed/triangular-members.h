// The members of TpMatrix and CuTpMatrix, beside those in packed-members.h.
#pragma once

#include "matrix/matrix-members.h"
#include "matrix/packed/packed-members.h"

namespace kaldi::internal {

template <class Traits, class Real>
class TriangularMembers : public Traits::template PackedMatrix<Real> {
  using Base = typename Traits::template PackedMatrix<Real>;

 public:
  /// # Triangular matrices

  /// An empty matrix, or one with the given number of rows.
  TriangularMembers() = default;
  explicit TriangularMembers(MatrixIndexT rows, MatrixResizeType contents = kSetZero)
      : Base(rows, contents) {}
  /// Copies a triangular matrix, from either precision and any device.
  template <class OtherTraits, class OtherReal>
  explicit TriangularMembers(const TriangularMembers<OtherTraits, OtherReal>& other)
      : Base(other) {}
  /// Takes the lower triangle of a square matrix, or of its transpose.
  template <class OtherTraits>
  explicit TriangularMembers(const MatrixMembers<OtherTraits, Real>& x,
                             MatrixTransposeType trans = kNoTrans)
      : Base(x.NumRows(), kUndefined) {
    CopyFromMat(x, trans);
  }

  /// Reads an element, which is 0 above the diagonal. On a GPU each access is a copy. The elements
  /// of a CuTpMatrix cannot be written this way.
  Real operator()(MatrixIndexT r, MatrixIndexT c) const {
    const MatrixIndexT index = this->MirroredIndex(r, c);
    return c > r ? 0 : this->elements_(index);
  }

  /// Copies a triangular matrix from any device. CopyFromTp also converts the precision.
  template <class OtherReal, class OtherTraits>
  void CopyFromTp(const TriangularMembers<OtherTraits, OtherReal>& x) {
    this->CopyAs("CopyFromTp", x);
  }
  template <class OtherTraits>
  void CopyFromMat(const TriangularMembers<OtherTraits, Real>& x) {
    this->CopyAs("CopyFromMat", x);
  }
  /// Takes the lower triangle of X, or of its transpose, from any device.
  template <class OtherTraits>
  void CopyFromMat(const MatrixMembers<OtherTraits, Real>& x,
                   MatrixTransposeType trans = kNoTrans) {
    packed::Pack<Traits>("CopyFromMat", packed::Triangular(*this), SpanOf(x),
                         trans == kTrans ? kTakeUpper : kTakeLower);
  }

  /// Y += alpha * T
  void AddTp(Real alpha, const TriangularMembers& t) { this->AddAs("AddTp", alpha, t); }
  /// The product of the diagonal.
  Real Determinant() const;

  /// # Cholesky factors and triangular inverses

  /// Sets Y to the Cholesky factor of S, so that `Y * Y' = S`. It throws unless S is positive
  /// definite.
  void Cholesky(const typename Traits::template SpMatrix<Real>& s);
  /// Inverts Y in place.
  void Invert();
  /// The same as Invert, which already works in double.
  void InvertDouble() { Invert(); }
};

}  // namespace kaldi::internal
