/// Include `cudamatrix/cu-matrix-lib.h`, or `matrix/matrix-lib.h` for the host classes alone. In
/// the formulas, Y is the object whose member is called, and `'` is a transpose.
///
/// ```cpp
/// Matrix<double> a(3, 3), u(3, 3), vt(3, 3);
/// a.Set(1);
/// a.AddToDiag(1);
/// Vector<double> s(3);
/// a.Svd(&s, &u, &vt);
/// KALDI_ASSERT(ApproxEqual(s(0), 4));
/// a.Invert();
/// KALDI_ASSERT(ApproxEqual(a(0, 0), 0.75));
/// ```
///
/// - Factorisations work on a copy in double, whatever the precision of Y.
/// - A call that fails throws `KaldiFatalError`, and changes nothing. NaN or infinity in the input
///   is a failure, and so is an inverse or a power that is too large for Y's precision.
/// - A matrix counts as singular when the sum of `|Y(r, c) * inverse(Y)(c, r)|` reaches 2^52,
///   because rounding then leaves its determinant with no correct digit. Scaling rows or columns
///   does not change that sum.
///
/// The CPU inverts by Gauss-Jordan elimination with partial pivoting, which gives the same bits on
/// any number of threads. It uses Eigen for the rest, so the last bits of LogDet may differ from
/// those that Invert reports. A GPU uses cuSOLVER, which is loaded on first use. There a matrix has
/// at most 46,340 rows, and each call waits for the device.
///
/// In a [repeatable scope](docs/repeatable.md), these calls use the library's own loops and
/// elementary functions in place of Eigen, LAPACK, cuSOLVER and the C library. That has some
/// consequences:
///
/// - A matrix on a GPU is copied to the host for each factorisation, and the result is copied back.
/// - The dense Eig and Power throw unless Y is exactly symmetric.
/// - An eigenvector or a singular vector may have the opposite sign to the one outside the scope.
/// - TopEigs and OrthogonalizeRows draw from fixed seeds, and leave the thread's generator as it
///   is.
#pragma once

#include "matrix/matrix-fwd.h"

namespace kaldi {
namespace internal {

/// The decompositions of host matrices.
template <class Traits, class Real>
class MatrixAlgebra {
 public:
  /// # Inverses and decompositions of host matrices

  /// Inverts a square Y, unless `inverse_needed` is false. Where they are not null, `log_det` and
  /// `det_sign` receive the old determinant, as `det_sign * exp(log_det)`.
  void Invert(Real* log_det = nullptr, Real* det_sign = nullptr, bool inverse_needed = true);
  /// The same as Invert, which already works in double.
  void InvertDouble(Real* log_det = nullptr, Real* det_sign = nullptr, bool inverse_needed = true) {
    Invert(log_det, det_sign, inverse_needed);
  }
  /// Returns `log(|det Y|)`. If a pivot is 0, it returns minus infinity and sets `det_sign` to 0.
  Real LogDet(Real* det_sign = nullptr) const;

  /// Finds `Y * P = P * D`, where CreateEigenvalueMatrix makes D from the eigenvalues. For a
  /// symmetric Y they are in ascending order, and P is orthogonal. Any output may be null.
  void Eig(MatrixBase<Real>* p, VectorBase<Real>* eigs_real, VectorBase<Real>* eigs_imag) const;
  /// Raises Y to a matrix power. It returns false, and leaves Y unchanged, if an eigenvalue is real
  /// and negative, if one is 0 and the power is negative, or if Y has too few eigenvectors.
  bool Power(Real power);
  /// Finds `Y = P * diag(s) * P'` for a symmetric Y, with s in descending order. Negative
  /// eigenvalues are set to 0, with a warning if that changes Y by more than `check_thresh * |Y|`.
  void SymPosSemiDefEig(VectorBase<Real>* s, MatrixBase<Real>* p, Real check_thresh = 0.001) const;

  /// The singular value decomposition, `Y = U * diag(s) * Vt`. s is in descending order, and is as
  /// long as the shorter side of Y. `u` and `vt` may be null.
  void Svd(VectorBase<Real>* s, MatrixBase<Real>* u = nullptr,
           MatrixBase<Real>* vt = nullptr) const;
  /// The same as Svd. Y is left as it is.
  void DestructiveSvd(VectorBase<Real>* s, MatrixBase<Real>* u, MatrixBase<Real>* vt) const {
    Svd(s, u, vt);
  }
  void LapackGesvd(VectorBase<Real>* s, MatrixBase<Real>* u, MatrixBase<Real>* vt) const {
    Svd(s, u, vt);
  }
  /// The smallest singular value.
  Real MinSingularValue() const;
  /// The condition number: the largest singular value divided by the smallest, or infinity if that
  /// is 0.
  Real Cond() const;

  /// Makes the rows orthonormal by Gram-Schmidt, from the first down. A row that depends on those
  /// above it, or is not finite, is replaced by a random one from the calling thread's generator.
  void OrthogonalizeRows();
};

}  // namespace internal

/// # Helpers for decompositions

/// Sorts s in descending order, by magnitude or by value, and moves the columns of U and the rows
/// of Vt to match. `u` and `vt` may be null.
template <class Real>
void SortSvd(VectorBase<Real>* s, MatrixBase<Real>* u, MatrixBase<Real>* vt = nullptr,
             bool sort_on_absolute_value = true);

/// Sets D to a block-diagonal matrix, with `[a]` for a real eigenvalue, and `[a b; -b a]` for an
/// adjacent pair `a + bi` and `a - bi`.
template <class Real>
void CreateEigenvalueMatrix(const VectorBase<Real>& real, const VectorBase<Real>& imag,
                            MatrixBase<Real>* d);

/// Raises a complex number to a power. It returns false, and leaves the number unchanged, if that
/// is real and negative, or if it is 0 and the power is negative.
template <class Real>
bool AttemptComplexPower(Real* x_re, Real* x_im, Real power);

}  // namespace kaldi
