// Symmetric matrices on the host. The members that they share with CuSpMatrix are in
// packed/packed-members.h and packed/symmetric-members.h.
#pragma once

#include <algorithm>
#include <vector>

#include "matrix/packed-matrix.h"
#include "matrix/packed/symmetric-members.h"
#include "matrix/solvers/quadratic.h"
#include "matrix/tp-matrix.h"

namespace kaldi {

/// Eigenvalues are found in double. A member that needs them throws if Y holds NaN or infinity.
template <class Real>
class SpMatrix : public internal::SymmetricMembers<internal::HostTraits, Real> {
 public:
  using internal::SymmetricMembers<internal::HostTraits, Real>::SymmetricMembers;

  // A matrix that holds NaN is none of these.
  /// Every |Y(r, c)| <= cutoff
  bool IsZero(Real cutoff = 1.0e-05) const;
  /// Every |Y(r, c) - I(r, c)| <= cutoff
  bool IsUnit(Real cutoff = 1.0e-05) const;
  /// The sum of |Y(r, c)| below the diagonal <= cutoff * that on it
  bool IsDiagonal(Real cutoff = 1.0e-05) const;
  /// The largest |Y(r, c)| outside the middle three diagonals <= cutoff * that within them
  bool IsTridiagonal(Real cutoff = 1.0e-05) const;

  /// Y = P * diag(s) * P', with P orthogonal and s falling. P may be null.
  void Eig(VectorBase<Real>* s, MatrixBase<Real>* p = nullptr) const;
  /// Eig, with negative eigenvalues set to 0. Throws if one is below -tolerance * the largest.
  void SymPosSemiDefEig(VectorBase<Real>* s, MatrixBase<Real>* p, Real tolerance = 0.001) const;
  /// Estimates the k = s->Dim() eigenvalues of largest magnitude, and their vectors as the columns
  /// of P, by Lanczos's method from a random start. lanczos_dim defaults to max(k + 50, 1.5 * k).
  void TopEigs(VectorBase<Real>* s, MatrixBase<Real>* p, MatrixIndexT lanczos_dim = 0) const;
  /// The largest |eigenvalue|
  Real MaxAbsEig() const;
  /// The largest |eigenvalue| / the smallest, or infinity if that is 0
  Real Cond() const;
  /// Logs the eigenvalues.
  void PrintEigs(const char* name) const;

  /// Y = Y ^ exponent. Throws unless Y is positive semidefinite.
  void ApplyPow(Real exponent);
  /// Raises the eigenvalues that are below `floor` to it, and counts them.
  int ApplyFloor(Real floor);
  /// Raises Y until x' * Y * x >= alpha * x' * floor * x for every x, and counts the directions
  /// raised. alpha * floor is positive definite.
  int ApplyFloor(const SpMatrix& floor, Real alpha = 1, bool verbose = false);
  /// Floors the eigenvalues at the largest / max_cond, counts those at the floor, and inverts Y if
  /// asked. Throws unless Y is positive semidefinite.
  MatrixIndexT LimitCond(Real max_cond = 1.0e+5, bool invert = false);
  /// The same as LimitCond, which works in double too.
  MatrixIndexT LimitCondDouble(Real max_cond = 1.0e+5, bool invert = false) {
    return LimitCond(max_cond, invert);
  }

  /// Y = Q * Y * Q', for an orthogonal Q that makes it tridiagonal. Q may be null.
  void Tridiagonalize(MatrixBase<Real>* q);
  /// Makes Y diagonal, and rotates the rows of Q so that Q' * Y * Q stays the same. Q may be null.
  void Qr(MatrixBase<Real>* q);
};

// In these a factor that is marked kTrans stands for its transpose.

/// v' * S * w
template <class Real>
Real VecSpVec(const VectorBase<Real>& v, const SpMatrix<Real>& s, const VectorBase<Real>& w);

/// trace(A * B)
template <class Real>
Real TraceSpMat(const SpMatrix<Real>& a, const MatrixBase<Real>& b);

/// trace(A * B * C)
template <class Real>
Real TraceMatSpMat(const MatrixBase<Real>& a, MatrixTransposeType trans_a, const SpMatrix<Real>& b,
                   const MatrixBase<Real>& c, MatrixTransposeType trans_c);

/// trace(A * B * C * D)
template <class Real>
Real TraceMatSpMatSp(const MatrixBase<Real>& a, MatrixTransposeType trans_a,
                     const SpMatrix<Real>& b, const MatrixBase<Real>& c,
                     MatrixTransposeType trans_c, const SpMatrix<Real>& d);

}  // namespace kaldi
