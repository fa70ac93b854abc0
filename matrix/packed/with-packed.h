// The members of dense matrices and vectors that take packed ones, or that factorise.
#pragma once

#include "matrix/matrix-fwd.h"
#include "matrix/packed/copies.h"
#include "matrix/packed/packed-forms.h"

namespace kaldi::internal {

/// In each product, a factor that is marked kTrans stands for its transpose.
template <class Traits, class Real>
class MatrixWithPacked {
  using Full = typename Traits::template MatrixBase<Real>;
  using Sp = typename Traits::template SpMatrix<Real>;
  using Tp = typename Traits::template TpMatrix<Real>;

 public:
  /// Y = S, from either precision and any device.
  template <class OtherReal, class OtherTraits>
  void CopyFromSp(const SymmetricMembers<OtherTraits, OtherReal>& s) {
    packed::Unpack<Traits>("CopyFromSp", SpanOf(AsMatrixBase(this)), packed::Symmetric(s));
  }
  /// Y = T or its transpose, from either precision and any device.
  template <class OtherReal, class OtherTraits>
  void CopyFromTp(const TriangularMembers<OtherTraits, OtherReal>& t,
                  MatrixTransposeType trans = kNoTrans) {
    packed::Unpack<Traits>("CopyFromTp", SpanOf(AsMatrixBase(this)), packed::Triangular(t, trans));
  }

  /// Y += alpha * S
  template <class OtherReal>
  void AddSp(Real alpha, const SymmetricMembers<Traits, OtherReal>& s);
  /// Y = alpha * A * B + beta * Y
  void AddSpMat(Real alpha, const Sp& a, const Full& b, MatrixTransposeType trans_b, Real beta);
  /// Y = alpha * A * B + beta * Y
  void AddMatSp(Real alpha, const Full& a, MatrixTransposeType trans_a, const Sp& b, Real beta);
  /// Y = alpha * A * B + beta * Y
  void AddSpSp(Real alpha, const Sp& a, const Sp& b, Real beta);
  /// Y = alpha * A * B + beta * Y
  void AddTpMat(Real alpha, const Tp& a, MatrixTransposeType trans_a, const Full& b,
                MatrixTransposeType trans_b, Real beta);
  /// Y = alpha * A * B + beta * Y
  void AddMatTp(Real alpha, const Full& a, MatrixTransposeType trans_a, const Tp& b,
                MatrixTransposeType trans_b, Real beta);
  /// Y = alpha * A * B + beta * Y
  void AddTpTp(Real alpha, const Tp& a, MatrixTransposeType trans_a, const Tp& b,
               MatrixTransposeType trans_b, Real beta);
  /// Y = alpha * A * B * C + beta * Y
  void AddSpMatSp(Real alpha, const Sp& a, const Full& b, MatrixTransposeType trans_b, const Sp& c,
                  Real beta);

  // These take Y to be symmetric and read its lower triangle. They throw unless it is positive
  // definite.
  /// Y = the lower triangular L with L * L' = Y. Unless null, inv_cholesky = the inverse of L.
  void Cholesky(Full* inv_cholesky = nullptr);
  /// Y = its inverse, in both triangles
  void SymInvertPosDef();
};

template <class Traits, class Real>
class VectorWithPacked {
  using Full = typename Traits::template VectorBase<Real>;
  using Packed = typename Traits::template PackedMatrix<Real>;
  using Sp = typename Traits::template SpMatrix<Real>;
  using Tp = typename Traits::template TpMatrix<Real>;

 public:
  /// y = the stored elements of X, from either precision and any device.
  template <class OtherReal, class OtherTraits>
  void CopyFromPacked(const PackedMembers<OtherTraits, OtherReal>& x) {
    CheckSameShape("CopyFromPacked", SpanOf(AsVectorBase(this)), PackedElementsOf(x));
    AsVectorBase(this).CopyFromVec(
        typename OtherTraits::template SubVector<OtherReal>(PackedElementsOf(x)));
  }
  /// y(c) = S(row, c), from either precision and any device.
  template <class OtherReal, class OtherTraits>
  void CopyRowFromSp(const SymmetricMembers<OtherTraits, OtherReal>& s, MatrixIndexT row) {
    packed::UnpackRow<Traits>("CopyRowFromSp", SpanOf(AsVectorBase(this)), packed::Symmetric(s),
                              row);
  }
  /// y(i) = X(i, i)
  void CopyDiagFromPacked(const Packed& x);
  void CopyDiagFromSp(const Sp& s) { CopyDiagFromPacked(s); }
  void CopyDiagFromTp(const Tp& t) { CopyDiagFromPacked(t); }

  /// y = alpha * S * v + beta * y
  void AddSpVec(Real alpha, const Sp& s, const Full& v, Real beta);
  /// y = alpha * T * v + beta * y, with T transposed as marked. v may be y.
  void AddTpVec(Real alpha, const Tp& t, MatrixTransposeType trans, const Full& v, Real beta);
  /// y = T * y, with T transposed as marked
  void MulTp(const Tp& t, MatrixTransposeType trans);
  /// y = the x with T * x = y, with T transposed as marked. A zero on the diagonal gives inf or
  /// NaN.
  void Solve(const Tp& t, MatrixTransposeType trans);
};

}  // namespace kaldi::internal
