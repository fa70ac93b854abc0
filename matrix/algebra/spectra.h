// Eigenvalues and singular values of host matrices, in double. Each function throws an error that
// names `call` if its input holds NaN or infinity, or if the iteration does not converge.
#pragma once

#include "matrix/kaldi-matrix.h"

namespace kaldi::internal::algebra {

/// A = vectors * diag(values) * vectors', with the largest value first.
struct SymmetricSpectrum {
  /// Reads the lower triangle.
  SymmetricSpectrum(const char* call, const MatrixBase<double>& a, bool with_vectors = true);

  Vector<double> values;
  Matrix<double> vectors;
};

/// A * vectors = vectors * D, where CreateEigenvalueMatrix makes D from `real` and `imag`.
struct GeneralSpectrum {
  GeneralSpectrum(const char* call, const MatrixBase<double>& a);

  Vector<double> real, imag;
  Matrix<double> vectors;
};

/// A = u * diag(values) * vt, with the largest value first and as many as A's shorter side.
struct SingularSpectrum {
  SingularSpectrum(const char* call, const MatrixBase<double>& a, bool with_u, bool with_vt);

  Vector<double> values;
  Matrix<double> u, vt;
};

/// A = q' * T * q, where q is orthogonal and T is symmetric and tridiagonal.
struct TridiagonalForm {
  TridiagonalForm(const char* call, const MatrixBase<double>& a);

  Vector<double> diagonal, below_diagonal;
  Matrix<double> q;
};

}  // namespace kaldi::internal::algebra
