// The members of TpMatrix and CuTpMatrix, beside those in packed-members.h.
#pragma once

#include "matrix/matrix-members.h"
#include "matrix/packed/packed-members.h"

namespace kaldi::internal {

template <class Traits, class Real>
class TriangularMembers : public Traits::template PackedMatrix<Real> {
  using Base = typename Traits::template PackedMatrix<Real>;

 public:
  TriangularMembers() = default;
  explicit TriangularMembers(MatrixIndexT rows, MatrixResizeType contents = kSetZero)
      : Base(rows, contents) {}
  /// A copy from either precision and any device.
  template <class OtherTraits, class OtherReal>
  explicit TriangularMembers(const TriangularMembers<OtherTraits, OtherReal>& other)
      : Base(other) {}
  template <class OtherTraits>
  explicit TriangularMembers(const MatrixMembers<OtherTraits, Real>& x,
                             MatrixTransposeType trans = kNoTrans)
      : Base(x.NumRows(), kUndefined) {
    CopyFromMat(x, trans);
  }

  /// Above the diagonal this is 0. On a GPU each access is a copy.
  Real operator()(MatrixIndexT r, MatrixIndexT c) const {
    const MatrixIndexT index = this->MirroredIndex(r, c);
    return c > r ? 0 : this->elements_(index);
  }

  /// Y = X, from either precision and any device.
  template <class OtherReal, class OtherTraits>
  void CopyFromTp(const TriangularMembers<OtherTraits, OtherReal>& x) {
    this->CopyAs("CopyFromTp", x);
  }
  template <class OtherTraits>
  void CopyFromMat(const TriangularMembers<OtherTraits, Real>& x) {
    this->CopyAs("CopyFromMat", x);
  }
  /// Y = the lower triangle of X or of its transpose, from any device.
  template <class OtherTraits>
  void CopyFromMat(const MatrixMembers<OtherTraits, Real>& x,
                   MatrixTransposeType trans = kNoTrans) {
    packed::Pack<Traits>("CopyFromMat", packed::Triangular(*this), SpanOf(x),
                         trans == kTrans ? kTakeUpper : kTakeLower);
  }

  /// Y += alpha * T
  void AddTp(Real alpha, const TriangularMembers& t) { this->AddAs("AddTp", alpha, t); }
  /// The product of Y(i, i)
  Real Determinant() const;

  /// Y * Y' = S. Throws unless S is positive definite.
  void Cholesky(const typename Traits::template SpMatrix<Real>& s);
  /// Y = its inverse
  void Invert();
  /// The same as Invert, which works in double too.
  void InvertDouble() { Invert(); }
};

}  // namespace kaldi::internal
