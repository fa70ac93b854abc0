// Eigenvalues and singular values of host matrices, in double. Each function throws an error that
// names `call` if its input holds NaN or infinity, or if the iteration does not converge.
#pragma once

#include <cmath>

#include "matrix/kaldi-matrix.h"

namespace kaldi::internal::algebra {

/// A power of two near the largest element. Dividing by it keeps the squares of elements in range.
inline double ScaleOf(const MatrixBase<double>& a) {
  const double largest = a.LargestAbsElem();
  return std::isnormal(largest) ? std::ldexp(1.0, std::ilogb(largest)) : 1;
}

[[noreturn]] inline void ThrowNotConverged(const char* call) {
  CUMATRIX_THROW << call << ": the iteration did not converge";
}

/// A = vectors * diag(values) * vectors', with the largest value first.
struct SymmetricSpectrum {
  /// Reads the lower triangle.
  SymmetricSpectrum(const char* call, const MatrixBase<double>& a, bool with_vectors = true);

  Vector<double> values;
  Matrix<double> vectors;
};

/// A * vectors = vectors * D, where CreateEigenvalueMatrix makes D from `real` and `imag`.
struct GeneralSpectrum {
  /// In a repeatable scope it throws unless A is symmetric.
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
  TridiagonalForm() = default;
  TridiagonalForm(const char* call, const MatrixBase<double>& a);

  Vector<double> diagonal, below_diagonal;
  Matrix<double> q;
};

}  // namespace kaldi::internal::algebra
