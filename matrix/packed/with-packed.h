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
  /// # Dense matrices with packed operands

  /// Expands a symmetric matrix, from either precision and any device.
  template <class OtherReal, class OtherTraits>
  void CopyFromSp(const SymmetricMembers<OtherTraits, OtherReal>& s) {
    packed::Unpack<Traits>("CopyFromSp", SpanOf(AsMatrixBase(this)), packed::Symmetric(s));
  }
  /// Expands a triangular matrix or its transpose, from either precision and any device.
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
  void AddMatSp(Real alpha, const Full& a, MatrixTransposeType trans_a, const Sp& b, Real beta);
  void AddSpSp(Real alpha, const Sp& a, const Sp& b, Real beta);
  void AddTpMat(Real alpha, const Tp& a, MatrixTransposeType trans_a, const Full& b,
                MatrixTransposeType trans_b, Real beta);
  void AddMatTp(Real alpha, const Full& a, MatrixTransposeType trans_a, const Tp& b,
                MatrixTransposeType trans_b, Real beta);
  void AddTpTp(Real alpha, const Tp& a, MatrixTransposeType trans_a, const Tp& b,
               MatrixTransposeType trans_b, Real beta);
  /// Y = alpha * A * B * C + beta * Y
  void AddSpMatSp(Real alpha, const Sp& a, const Full& b, MatrixTransposeType trans_b, const Sp& c,
                  Real beta);

  /// # Positive definite dense matrices
  ///
  /// These take Y to be symmetric, and read only its lower triangle. They throw unless it is
  /// positive definite.

  /// Replaces Y with the lower triangular L for which `L * L' = Y`. If `inv_cholesky` is not null,
  /// it receives the inverse of L.
  void Cholesky(Full* inv_cholesky = nullptr);
  /// Inverts Y in place, and writes both triangles.
  void SymInvertPosDef();
};

template <class Traits, class Real>
class VectorWithPacked {
  using Full = typename Traits::template VectorBase<Real>;
  using Packed = typename Traits::template PackedMatrix<Real>;
  using Sp = typename Traits::template SpMatrix<Real>;
  using Tp = typename Traits::template TpMatrix<Real>;

 public:
  /// # Vectors with packed operands

  /// Copies the stored elements of X, row by row, from either precision and any device.
  template <class OtherReal, class OtherTraits>
  void CopyFromPacked(const PackedMembers<OtherTraits, OtherReal>& x) {
    CheckSameShape("CopyFromPacked", SpanOf(AsVectorBase(this)), PackedElementsOf(x));
    AsVectorBase(this).CopyFromVec(
        typename OtherTraits::template SubVector<OtherReal>(PackedElementsOf(x)));
  }
  /// y(c) = S(row, c)
  /// S may have either precision, and be on any device.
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
  /// y = alpha * T * v + beta * y
  /// `v` may be y, here and in AddSpVec.
  void AddTpVec(Real alpha, const Tp& t, MatrixTransposeType trans, const Full& v, Real beta);
  /// y = T * y
  void MulTp(const Tp& t, MatrixTransposeType trans);
  /// Replaces y with the x that solves `T * x = y`. A zero on the diagonal gives infinity or NaN. A
  /// GPU launches one kernel for each row.
  void Solve(const Tp& t, MatrixTransposeType trans);
};

}  // namespace kaldi::internal
