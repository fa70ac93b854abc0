// The members of SpMatrix and CuSpMatrix, beside those in packed-members.h.
#pragma once

#include <type_traits>

#include "base/kaldi-error.h"
#include "matrix/kaldi-matrix.h"
#include "matrix/packed/packed-members.h"

namespace kaldi::internal {

/// Wherever there is a beta, beta == 0 ignores the old contents, even NaN. With kTrans, M and T
/// stand for their transposes.
template <class Traits, class Real>
class SymmetricMembers : public Traits::template PackedMatrix<Real> {
  using Base = typename Traits::template PackedMatrix<Real>;
  using AnyMatrix = typename Traits::template MatrixBase<Real>;
  using AnyVector = typename Traits::template VectorBase<Real>;
  using AnyTriangle = typename Traits::template TpMatrix<Real>;

  // Kaldi's host and Cu classes have different defaults.
  static constexpr bool kIsHost = std::is_same_v<Traits, HostTraits>;
  static constexpr SpCopyType kDefaultCopy = kIsHost ? kTakeMean : kTakeLower;

 public:
  static constexpr double kDefaultTolerance = kIsHost ? 0.01 : 0.001;

  /// # Symmetric matrices

  /// An empty matrix, or one with the given number of rows.
  SymmetricMembers() = default;
  explicit SymmetricMembers(MatrixIndexT rows, MatrixResizeType contents = kSetZero)
      : Base(rows, contents) {}
  /// Copies a symmetric matrix, from either precision and any device.
  template <class OtherTraits, class OtherReal>
  explicit SymmetricMembers(const SymmetricMembers<OtherTraits, OtherReal>& other) : Base(other) {}
  /// Makes a symmetric matrix from a square one, as CopyFromMat does.
  template <class OtherTraits>
  explicit SymmetricMembers(const MatrixMembers<OtherTraits, Real>& x,
                            SpCopyType type = kDefaultCopy)
      : Base(x.NumRows(), kUndefined) {
    CopyFromMat(x, type);
  }

  /// Element (r, c), which is also element (c, r). On a GPU each access is a copy.
  typename Traits::template Element<Real> operator()(MatrixIndexT r, MatrixIndexT c) {
    return this->elements_(this->MirroredIndex(r, c));
  }
  Real operator()(MatrixIndexT r, MatrixIndexT c) const {
    return this->elements_(this->MirroredIndex(r, c));
  }

  /// Copies from `x`, or to `y`, between any precisions and devices.
  template <class OtherReal, class OtherTraits>
  void CopyFromSp(const SymmetricMembers<OtherTraits, OtherReal>& x) {
    this->CopyAs("CopyFromSp", x);
  }
  template <class OtherReal, class OtherTraits>
  void CopyToSp(SymmetricMembers<OtherTraits, OtherReal>* y) const {
    y->CopyFromSp(*this);
  }
  /// Takes the lower or the upper triangle of X, or `(X + X') / 2`, from any device. The default is
  /// `kTakeMean` on the host, and `kTakeLower` for CuSpMatrix.
  template <class OtherTraits>
  void CopyFromMat(const MatrixMembers<OtherTraits, Real>& x, SpCopyType type = kDefaultCopy) {
    CheckSameShape("CopyFromMat", packed::Symmetric(*this).Square(), SpanOf(x));
    if (type == kTakeMeanAndCheck && !Matrix<Real>(x).IsSymmetric(static_cast<Real>(0.01))) {
      CUMATRIX_THROW << "CopyFromMat: " << Layout(SpanOf(x)) << " is not symmetric";
    }
    packed::Pack<Traits>("CopyFromMat", packed::Symmetric(*this), SpanOf(x), type);
  }

  /// Y += alpha * S
  void AddSp(Real alpha, const SymmetricMembers& s) { this->AddAs("AddSp", alpha, s); }
  /// Y += alpha * diag(v)
  template <class OtherReal>
  void AddDiagVec(Real alpha, const VectorMembers<Traits, OtherReal>& v);
  /// Y += alpha * v * v'
  template <class OtherReal>
  void AddVec2(Real alpha, const VectorMembers<Traits, OtherReal>& v);
  /// Y += alpha * (v * w' + w * v')
  void AddVecVec(Real alpha, const AnyVector& v, const AnyVector& w);
  /// Y = alpha * diag(v) * S * diag(v) + beta * Y
  /// S may be Y.
  void AddVec2Sp(Real alpha, const AnyVector& v, const SymmetricMembers& s, Real beta);
  /// Y = alpha * M * M' + beta * Y
  void AddMat2(Real alpha, const AnyMatrix& m, MatrixTransposeType trans, Real beta);
  /// Y = alpha * M * diag(v) * M' + beta * Y
  void AddMat2Vec(Real alpha, const AnyMatrix& m, MatrixTransposeType trans, const AnyVector& v,
                  Real beta = 0);
  /// Y = alpha * M * S * M' + beta * Y
  /// S may be Y.
  void AddMat2Sp(Real alpha, const AnyMatrix& m, MatrixTransposeType trans,
                 const SymmetricMembers& s, Real beta = 0);
  /// The same as AddMat2Sp.
  void AddSmat2Sp(Real alpha, const AnyMatrix& m, MatrixTransposeType trans,
                  const SymmetricMembers& s, Real beta = 0) {
    AddMat2Sp(alpha, m, trans, s, beta);
  }
  /// Y = alpha * T * T' + beta * Y
  void AddTp2(Real alpha, const AnyTriangle& t, MatrixTransposeType trans, Real beta = 0);
  /// Y = alpha * T * S * T' + beta * Y
  /// S may be Y.
  void AddTp2Sp(Real alpha, const AnyTriangle& t, MatrixTransposeType trans,
                const SymmetricMembers& s, Real beta = 0);

  /// The square root of the sum of squares, over both triangles.
  Real FrobeniusNorm() const;
  /// Whether `|Y - X| <= tolerance * max(|Y|, |X|)`, in the Frobenius norm. The default tolerance
  /// is 0.01 on the host, and 0.001 for CuSpMatrix.
  bool ApproxEqual(const SymmetricMembers& x, double tolerance = kDefaultTolerance) const;

  /// # Inverses and determinants of symmetric matrices

  /// Inverts Y, which may be indefinite, unless `inverse_needed` is false. Where they are not null,
  /// `log_det` and `det_sign` receive the old determinant, as `det_sign * exp(log_det)`.
  void Invert(Real* log_det = nullptr, Real* det_sign = nullptr, bool inverse_needed = true);
  /// The same as Invert, which already works in double.
  void InvertDouble(Real* log_det = nullptr, Real* det_sign = nullptr, bool inverse_needed = true) {
    Invert(log_det, det_sign, inverse_needed);
  }
  /// Returns `log(|det Y|)`. If a pivot is 0, it returns minus infinity and sets `det_sign` to 0.
  Real LogDet(Real* det_sign = nullptr) const;
  /// Returns `log(det Y)`, from the Cholesky factor. It throws unless Y is positive definite.
  Real LogPosDefDet() const;
  /// Whether Y has a Cholesky factor, and so is positive definite.
  bool IsPosDef() const;
};

namespace packed {

/// The sum of A(r, c) * B(r, c): over the lower triangles if `form` is kLower, else the squares.
template <class Traits, class Real, class OtherReal>
double Dot(const char* call, const PackedMembers<Traits, Real>& a,
           const PackedMembers<Traits, OtherReal>& b, PackedForm form);

}  // namespace packed
}  // namespace kaldi::internal

namespace kaldi {

/// # Functions of symmetric matrices

/// The trace of `A * B`, accumulated in double.
template <class Real, class OtherReal, class Traits>
Real TraceSpSp(const internal::SymmetricMembers<Traits, Real>& a,
               const internal::SymmetricMembers<Traits, OtherReal>& b) {
  return static_cast<Real>(
      internal::packed::Dot("TraceSpSp", a, b, internal::PackedForm::kSymmetric));
}

/// The sum of `A(r, c) * B(r, c)` over the lower triangle, with the diagonal.
template <class Real, class Traits>
Real TraceSpSpLower(const internal::SymmetricMembers<Traits, Real>& a,
                    const internal::SymmetricMembers<Traits, Real>& b) {
  return static_cast<Real>(
      internal::packed::Dot("TraceSpSpLower", a, b, internal::PackedForm::kLower));
}

/// The same as `a.ApproxEqual(b, tolerance)`.
template <class Real, class Traits>
bool ApproxEqual(const internal::SymmetricMembers<Traits, Real>& a,
                 const internal::SymmetricMembers<Traits, Real>& b,
                 double tolerance = internal::SymmetricMembers<Traits, Real>::kDefaultTolerance) {
  return a.ApproxEqual(b, tolerance);
}

/// Throws unless `a.ApproxEqual(b, tolerance)`.
template <class Real, class Traits>
void AssertEqual(const internal::SymmetricMembers<Traits, Real>& a,
                 const internal::SymmetricMembers<Traits, Real>& b,
                 double tolerance = internal::SymmetricMembers<Traits, Real>::kDefaultTolerance) {
  if (!a.ApproxEqual(b, tolerance)) {
    CUMATRIX_THROW << "AssertEqual: two symmetric matrices differ by more than " << tolerance;
  }
}

}  // namespace kaldi
