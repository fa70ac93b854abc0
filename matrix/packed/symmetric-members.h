// The members of SpMatrix and CuSpMatrix, beside those in packed-members.h.
#pragma once

#include <type_traits>

#include "base/kaldi-error.h"
#include "matrix/kaldi-matrix.h"
#include "matrix/packed/packed-members.h"

namespace kaldi::internal {

/// Wherever there is a beta, beta == 0 ignores the old contents, even NaN. With kTrans, M and T
/// stand for their transposes.
template <class Family, class Real>
class SymmetricMembers : public Family::template PackedMatrix<Real> {
  using Base = typename Family::template PackedMatrix<Real>;
  using AnyMatrix = typename Family::template MatrixBase<Real>;
  using AnyVector = typename Family::template VectorBase<Real>;
  using AnyTriangle = typename Family::template TpMatrix<Real>;

  // Kaldi's two families have different defaults.
  static constexpr bool kIsHost = std::is_same_v<Family, HostFamily>;
  static constexpr SpCopyType kDefaultCopy = kIsHost ? kTakeMean : kTakeLower;

 public:
  static constexpr double kDefaultTolerance = kIsHost ? 0.01 : 0.001;

  SymmetricMembers() = default;
  explicit SymmetricMembers(MatrixIndexT rows, MatrixResizeType contents = kSetZero)
      : Base(rows, contents) {}
  /// A copy from either precision and any device.
  template <class OtherFamily, class OtherReal>
  explicit SymmetricMembers(const SymmetricMembers<OtherFamily, OtherReal>& other) : Base(other) {}
  template <class OtherFamily>
  explicit SymmetricMembers(const MatrixMembers<OtherFamily, Real>& x,
                            SpCopyType type = kDefaultCopy)
      : Base(x.NumRows(), kUndefined) {
    CopyFromMat(x, type);
  }

  /// (r, c) and (c, r) are one element. On a GPU each access is a copy.
  typename Family::template Element<Real> operator()(MatrixIndexT r, MatrixIndexT c) {
    return this->elements_(this->MirroredIndex(r, c));
  }
  Real operator()(MatrixIndexT r, MatrixIndexT c) const {
    return this->elements_(this->MirroredIndex(r, c));
  }

  /// Y = X, from either precision and any device.
  template <class OtherReal, class OtherFamily>
  void CopyFromSp(const SymmetricMembers<OtherFamily, OtherReal>& x) {
    this->CopyAs("CopyFromSp", x);
  }
  template <class OtherReal, class OtherFamily>
  void CopyToSp(SymmetricMembers<OtherFamily, OtherReal>* y) const {
    y->CopyFromSp(*this);
  }
  /// Y = a triangle of X, or (X + X') / 2, from any device. kTakeMeanAndCheck throws unless
  /// X.IsSymmetric(0.01).
  template <class OtherFamily>
  void CopyFromMat(const MatrixMembers<OtherFamily, Real>& x, SpCopyType type = kDefaultCopy) {
    CheckSameShape("CopyFromMat", packed::Symmetric(*this).Square(), SpanOf(x));
    if (type == kTakeMeanAndCheck && !Matrix<Real>(x).IsSymmetric(static_cast<Real>(0.01))) {
      CUMATRIX_THROW << "CopyFromMat: " << Layout(SpanOf(x)) << " is not symmetric";
    }
    packed::Pack<Family>("CopyFromMat", packed::Symmetric(*this), SpanOf(x), type);
  }

  /// Y += alpha * S
  void AddSp(Real alpha, const SymmetricMembers& s) { this->AddAs("AddSp", alpha, s); }
  /// Y += alpha * diag(v)
  template <class OtherReal>
  void AddDiagVec(Real alpha, const VectorMembers<Family, OtherReal>& v);
  /// Y += alpha * v * v'
  template <class OtherReal>
  void AddVec2(Real alpha, const VectorMembers<Family, OtherReal>& v);
  /// Y += alpha * (v * w' + w * v')
  void AddVecVec(Real alpha, const AnyVector& v, const AnyVector& w);
  /// Y = alpha * diag(v) * S * diag(v) + beta * Y. S may be Y.
  void AddVec2Sp(Real alpha, const AnyVector& v, const SymmetricMembers& s, Real beta);
  /// Y = alpha * M * M' + beta * Y
  void AddMat2(Real alpha, const AnyMatrix& m, MatrixTransposeType trans, Real beta);
  /// Y = alpha * M * diag(v) * M' + beta * Y
  void AddMat2Vec(Real alpha, const AnyMatrix& m, MatrixTransposeType trans, const AnyVector& v,
                  Real beta = 0);
  /// Y = alpha * M * S * M' + beta * Y. S may be Y.
  void AddMat2Sp(Real alpha, const AnyMatrix& m, MatrixTransposeType trans,
                 const SymmetricMembers& s, Real beta = 0);
  /// The same as AddMat2Sp.
  void AddSmat2Sp(Real alpha, const AnyMatrix& m, MatrixTransposeType trans,
                  const SymmetricMembers& s, Real beta = 0) {
    AddMat2Sp(alpha, m, trans, s, beta);
  }
  /// Y = alpha * T * T' + beta * Y
  void AddTp2(Real alpha, const AnyTriangle& t, MatrixTransposeType trans, Real beta = 0);
  /// Y = alpha * T * S * T' + beta * Y. S may be Y.
  void AddTp2Sp(Real alpha, const AnyTriangle& t, MatrixTransposeType trans,
                const SymmetricMembers& s, Real beta = 0);

  /// |Y|, the root of the sum of the squares of the whole square.
  Real FrobeniusNorm() const;
  /// |Y - X| <= tolerance * max(|Y|, |X|)
  bool ApproxEqual(const SymmetricMembers& x, double tolerance = kDefaultTolerance) const;

  /// Y = its inverse, if `inverse_needed`. The old determinant is det_sign * exp(log_det).
  void Invert(Real* log_det = nullptr, Real* det_sign = nullptr, bool inverse_needed = true);
  /// The same as Invert, which works in double too.
  void InvertDouble(Real* log_det = nullptr, Real* det_sign = nullptr, bool inverse_needed = true) {
    Invert(log_det, det_sign, inverse_needed);
  }
  /// log |det Y|. If Y is singular that is -inf, and det_sign is 0.
  Real LogDet(Real* det_sign = nullptr) const;
  /// log det Y. Throws unless Y is positive definite.
  Real LogPosDefDet() const;
  /// Whether Y has a Cholesky factor.
  bool IsPosDef() const;
};

namespace packed {

/// The sum of A(r, c) * B(r, c): over the lower triangles if `form` is kLower, else the squares.
template <class Family, class Real, class OtherReal>
double Dot(const char* call, const PackedMembers<Family, Real>& a,
           const PackedMembers<Family, OtherReal>& b, PackedForm form);

}  // namespace packed
}  // namespace kaldi::internal

namespace kaldi {

/// trace(A * B), accumulated in double.
template <class Real, class OtherReal, class Family>
Real TraceSpSp(const internal::SymmetricMembers<Family, Real>& a,
               const internal::SymmetricMembers<Family, OtherReal>& b) {
  return static_cast<Real>(
      internal::packed::Dot("TraceSpSp", a, b, internal::PackedForm::kSymmetric));
}

/// The sum of A(r, c) * B(r, c) over c <= r.
template <class Real, class Family>
Real TraceSpSpLower(const internal::SymmetricMembers<Family, Real>& a,
                    const internal::SymmetricMembers<Family, Real>& b) {
  return static_cast<Real>(
      internal::packed::Dot("TraceSpSpLower", a, b, internal::PackedForm::kLower));
}

template <class Real, class Family>
bool ApproxEqual(const internal::SymmetricMembers<Family, Real>& a,
                 const internal::SymmetricMembers<Family, Real>& b,
                 double tolerance = internal::SymmetricMembers<Family, Real>::kDefaultTolerance) {
  return a.ApproxEqual(b, tolerance);
}

/// Throws unless ApproxEqual(a, b, tolerance).
template <class Real, class Family>
void AssertEqual(const internal::SymmetricMembers<Family, Real>& a,
                 const internal::SymmetricMembers<Family, Real>& b,
                 double tolerance = internal::SymmetricMembers<Family, Real>::kDefaultTolerance) {
  if (!a.ApproxEqual(b, tolerance)) {
    CUMATRIX_THROW << "AssertEqual: two symmetric matrices differ by more than " << tolerance;
  }
}

}  // namespace kaldi
