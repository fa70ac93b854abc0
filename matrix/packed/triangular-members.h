// The members of TpMatrix and CuTpMatrix, beside those in packed-members.h.
#pragma once

#include "matrix/matrix-members.h"
#include "matrix/packed/packed-members.h"

namespace kaldi::internal {

template <class Family, class Real>
class TriangularMembers : public Family::template PackedMatrix<Real> {
  using Base = typename Family::template PackedMatrix<Real>;

 public:
  TriangularMembers() = default;
  explicit TriangularMembers(MatrixIndexT rows, MatrixResizeType contents = kSetZero)
      : Base(rows, contents) {}
  /// A copy from either precision and any device.
  template <class OtherFamily, class OtherReal>
  explicit TriangularMembers(const TriangularMembers<OtherFamily, OtherReal>& other)
      : Base(other) {}
  template <class OtherFamily>
  explicit TriangularMembers(const MatrixMembers<OtherFamily, Real>& x,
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
  template <class OtherReal, class OtherFamily>
  void CopyFromTp(const TriangularMembers<OtherFamily, OtherReal>& x) {
    this->CopyAs("CopyFromTp", x);
  }
  template <class OtherFamily>
  void CopyFromMat(const TriangularMembers<OtherFamily, Real>& x) {
    this->CopyAs("CopyFromMat", x);
  }
  /// Y = the lower triangle of X or of its transpose, from any device.
  template <class OtherFamily>
  void CopyFromMat(const MatrixMembers<OtherFamily, Real>& x,
                   MatrixTransposeType trans = kNoTrans) {
    packed::Pack<Family>("CopyFromMat", packed::Triangular(*this), SpanOf(x),
                         trans == kTrans ? kTakeUpper : kTakeLower);
  }

  /// Y += alpha * T
  void AddTp(Real alpha, const TriangularMembers& t) { this->AddAs("AddTp", alpha, t); }
  /// The product of Y(i, i)
  Real Determinant() const;

  /// Y * Y' = S. Throws unless S is positive definite.
  void Cholesky(const typename Family::template SpMatrix<Real>& s);
  /// Y = its inverse
  void Invert();
  /// The same as Invert, which works in double too.
  void InvertDouble() { Invert(); }
};

}  // namespace kaldi::internal
