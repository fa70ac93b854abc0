// The decompositions of host matrices.
#pragma once

#include "matrix/matrix-fwd.h"

namespace kaldi {
namespace internal {

/// These work on a copy in double. If Y holds NaN or infinity they throw, and change nothing.
template <class Traits, class Real>
class MatrixAlgebra {
 public:
  /// Y = its inverse, if `inverse_needed`. The old determinant is det_sign * exp(log_det).
  void Invert(Real* log_det = nullptr, Real* det_sign = nullptr, bool inverse_needed = true);
  /// The same as Invert.
  void InvertDouble(Real* log_det = nullptr, Real* det_sign = nullptr, bool inverse_needed = true) {
    Invert(log_det, det_sign, inverse_needed);
  }
  /// log |det Y|. If Y is singular that is -inf, and det_sign is 0.
  Real LogDet(Real* det_sign = nullptr) const;

  /// Y * P = P * D, where CreateEigenvalueMatrix makes D. Any output may be null.
  void Eig(MatrixBase<Real>* p, VectorBase<Real>* eigs_real, VectorBase<Real>* eigs_imag) const;
  /// Y = Y ^ power. False, with Y unchanged, if an eigenvalue is real and negative, or is 0 and the
  /// power negative, or if Y has too few eigenvectors.
  bool Power(Real power);
  /// Y = P * diag(s) * P' for a symmetric Y, with s falling and negative eigenvalues set to 0. It
  /// warns if that changes Y by more than check_thresh * |Y|.
  void SymPosSemiDefEig(VectorBase<Real>* s, MatrixBase<Real>* p, Real check_thresh = 0.001) const;

  /// Y = U * diag(s) * Vt, with s falling and as long as Y's shorter side. U and Vt may be null.
  void Svd(VectorBase<Real>* s, MatrixBase<Real>* u = nullptr,
           MatrixBase<Real>* vt = nullptr) const;
  /// The same as Svd.
  void DestructiveSvd(VectorBase<Real>* s, MatrixBase<Real>* u, MatrixBase<Real>* vt) const {
    Svd(s, u, vt);
  }
  /// The same as Svd.
  void LapackGesvd(VectorBase<Real>* s, MatrixBase<Real>* u, MatrixBase<Real>* vt) const {
    Svd(s, u, vt);
  }
  Real MinSingularValue() const;
  /// The largest singular value / the smallest, or infinity if that is 0
  Real Cond() const;

  /// Gram-Schmidt, from the first row down. A row that those above it span, or that is not finite,
  /// is replaced by a random one.
  void OrthogonalizeRows();
};

}  // namespace internal

/// Sorts s to fall, by magnitude or by value, and moves the columns of U and the rows of Vt with
/// it. U and Vt may be null.
template <class Real>
void SortSvd(VectorBase<Real>* s, MatrixBase<Real>* u, MatrixBase<Real>* vt = nullptr,
             bool sort_on_absolute_value = true);

/// D = block diagonal, with [a] for a real eigenvalue and [a b; -b a] for an adjacent pair a +- bi
template <class Real>
void CreateEigenvalueMatrix(const VectorBase<Real>& real, const VectorBase<Real>& imag,
                            MatrixBase<Real>* d);

/// x = x ^ power. False, with x unchanged, if x is real and negative, or is 0 and the power
/// negative.
template <class Real>
bool AttemptComplexPower(Real* x_re, Real* x_im, Real power);

}  // namespace kaldi
