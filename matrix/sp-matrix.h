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

/// A symmetric matrix on the host. The tests below are all false for a matrix that holds NaN.
template <class Real>
class SpMatrix : public internal::SymmetricMembers<internal::HostTraits, Real> {
 public:
  using internal::SymmetricMembers<internal::HostTraits, Real>::SymmetricMembers;

  /// Whether no element's magnitude exceeds `cutoff`.
  bool IsZero(Real cutoff = 1.0e-05) const;
  /// Whether no element differs from the identity matrix's by more than `cutoff`.
  bool IsUnit(Real cutoff = 1.0e-05) const;
  /// Whether the sum of magnitudes below the diagonal is at most `cutoff` times that on it.
  bool IsDiagonal(Real cutoff = 1.0e-05) const;
  /// Whether the largest magnitude outside the middle three diagonals is at most `cutoff` times the
  /// largest within them.
  bool IsTridiagonal(Real cutoff = 1.0e-05) const;

  /// # Eigenvalues of symmetric matrices

  /// Finds `Y = P * diag(s) * P'`, with P orthogonal and s in descending order. `p` may be null.
  void Eig(VectorBase<Real>* s, MatrixBase<Real>* p = nullptr) const;
  /// The same as Eig, but negative eigenvalues are set to 0. It throws if one is below `-tolerance`
  /// times the largest.
  void SymPosSemiDefEig(VectorBase<Real>* s, MatrixBase<Real>* p, Real tolerance = 0.001) const;
  /// Estimates the k = `s->Dim()` eigenvalues of largest magnitude, with their eigenvectors as the
  /// columns of P. It uses the Lanczos method, from a start that it draws from the calling thread's
  /// generator. With a `lanczos_dim` of 0 it takes `max(k + 50, 1.5 * k)`.
  void TopEigs(VectorBase<Real>* s, MatrixBase<Real>* p, MatrixIndexT lanczos_dim = 0) const;
  /// The largest magnitude of an eigenvalue.
  Real MaxAbsEig() const;
  /// The condition number: the largest magnitude of an eigenvalue divided by the smallest, or
  /// infinity if that is 0.
  Real Cond() const;
  /// Logs the eigenvalues under `name`.
  void PrintEigs(const char* name) const;

  /// Raises Y to a matrix power. It throws unless Y is positive semidefinite.
  void ApplyPow(Real exponent);
  /// Raises the eigenvalues that are below `floor` to it, and returns how many there were.
  int ApplyFloor(Real floor);
  /// Raises Y until `x' * Y * x >= alpha * x' * floor * x` for every x, and returns the number of
  /// directions that were raised. `alpha * floor` must be positive definite.
  int ApplyFloor(const SpMatrix& floor, Real alpha = 1, bool verbose = false);
  /// Floors the eigenvalues at the largest divided by `max_cond`, and returns how many are at that
  /// floor. With `invert` it then inverts Y. It throws unless Y is positive semidefinite.
  MatrixIndexT LimitCond(Real max_cond = 1.0e+5, bool invert = false);
  /// The same as LimitCond, which already works in double.
  MatrixIndexT LimitCondDouble(Real max_cond = 1.0e+5, bool invert = false) {
    return LimitCond(max_cond, invert);
  }

  /// Replaces Y with `Q * Y * Q'`, for an orthogonal Q that makes it tridiagonal. `q` may be null.
  void Tridiagonalize(MatrixBase<Real>* q);
  /// Makes Y diagonal, and rotates the rows of Q so that `Q' * Y * Q` stays the same. `q` may be
  /// null.
  void Qr(MatrixBase<Real>* q);
};

/// # Products with a host symmetric matrix

/// Returns `v' * S * w`.
template <class Real>
Real VecSpVec(const VectorBase<Real>& v, const SpMatrix<Real>& s, const VectorBase<Real>& w);

/// The trace of `A * B`.
template <class Real>
Real TraceSpMat(const SpMatrix<Real>& a, const MatrixBase<Real>& b);

/// The trace of `A * B * C`.
template <class Real>
Real TraceMatSpMat(const MatrixBase<Real>& a, MatrixTransposeType trans_a, const SpMatrix<Real>& b,
                   const MatrixBase<Real>& c, MatrixTransposeType trans_c);

/// The trace of `A * B * C * D`.
template <class Real>
Real TraceMatSpMatSp(const MatrixBase<Real>& a, MatrixTransposeType trans_a,
                     const SpMatrix<Real>& b, const MatrixBase<Real>& c,
                     MatrixTransposeType trans_c, const SpMatrix<Real>& d);

}  // namespace kaldi
