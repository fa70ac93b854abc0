// What spectra.h does in a repeatable scope, where Eigen cannot serve: its order of arithmetic
// follows the caches and the alignment. The matrices are finite, and not empty.
#pragma once

#include "matrix/algebra/spectra.h"

namespace kaldi::internal::algebra {

/// It reads the lower triangle of A.
void TridiagonaliseInOrder(const MatrixBase<double>& a, bool with_q, TridiagonalForm* form);

/// Likewise.
void DiagonaliseInOrder(const char* call, const MatrixBase<double>& a, bool with_vectors,
                        SymmetricSpectrum* spectrum);

/// Decomposes A * V', where V is orthogonal, A is not wide and its squares are in range.
void DecomposeInOrder(const char* call, const MatrixBase<double>& a, const MatrixBase<double>& v,
                      bool with_u, bool with_vt, SingularSpectrum* spectrum);

}  // namespace kaldi::internal::algebra
