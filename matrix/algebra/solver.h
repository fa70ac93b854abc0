// What each device provides for factorisations: Eigen, OpenBLAS or cpu/elimination.h on the CPU,
// and cuSOLVER on a GPU. Repeatable calls have steps of their own. No matrix is empty.
#pragma once

#include "matrix/patterns.h"

namespace kaldi::internal {

struct Gpu;
/// The backend of repeatable calls. It takes matrices on either device, and works on the host.
struct InOrder {};

/// Calls work(the backend for these steps).
template <class Traits, class Work>
auto WithSolver(const Job& job, const Work& work) {
  return CuRepeatable::IsOn() ? work(InOrder{}) : OnDevice(Traits{}, job, work);
}

// These take square, contiguous and finite matrices.

/// The lower triangle of A becomes L, where A = L * L'. The rest of A is not read, and is left
/// undefined. False if A is not positive definite.
bool FactorCholesky(Cpu backend, const Span<double>& a);
bool FactorCholesky(Gpu backend, const Span<double>& a);
bool FactorCholesky(InOrder backend, const Span<double>& a);

/// Overwrites A so that the product of its diagonal, times the sign returned, is its determinant.
/// Unless empty, `identity` becomes the inverse of A, which is undefined if there is none.
int FactorLu(Cpu backend, const Span<double>& a, const Span<double>& identity);
int FactorLu(Gpu backend, const Span<double>& a, const Span<double>& identity);
int FactorLu(InOrder backend, const Span<double>& a, const Span<double>& identity);

/// `identity` becomes the inverse of L, which has zeros above its diagonal and none on it.
void InvertLower(Cpu backend, const Span<double>& l, const Span<double>& identity);
void InvertLower(Gpu backend, const Span<double>& l, const Span<double>& identity);
void InvertLower(InOrder backend, const Span<double>& l, const Span<double>& identity);

// These take matrices that are stored by column, so a row of the span is a column. In the first
// two, the first `count` columns become upper triangular, with anything below the diagonal, and the
// others undergo the same steps.

/// By Gaussian elimination with row exchanges. The columns are `count` long.
template <class Real>
void EliminateColumns(Cpu backend, const Span<Real>& columns, int32 count);
template <class Real>
void EliminateColumns(Gpu backend, const Span<Real>& columns, int32 count);
template <class Real>
void EliminateColumns(InOrder backend, const Span<Real>& columns, int32 count);

/// By Householder reflections. Only the first `count` elements of each column are defined after.
void ReflectColumns(Cpu backend, const Span<double>& columns, int32 count);
void ReflectColumns(Gpu backend, const Span<double>& columns, int32 count);
void ReflectColumns(InOrder backend, const Span<double>& columns, int32 count);

/// As FactorCholesky, but for any elements, and with last bits that may depend on the machine.
bool FactorGram(Cpu backend, const Span<double>& a);
bool FactorGram(Gpu backend, const Span<double>& a);
bool FactorGram(InOrder backend, const Span<double>& a);

/// sides = inverse(R) * sides, where R is an upper triangle, transposed as marked.
template <class Real>
void SolveUpper(Cpu backend, const Span<Real>& r, MatrixTransposeType trans,
                const Span<Real>& sides);
template <class Real>
void SolveUpper(Gpu backend, const Span<Real>& r, MatrixTransposeType trans,
                const Span<Real>& sides);
template <class Real>
void SolveUpper(InOrder backend, const Span<Real>& r, MatrixTransposeType trans,
                const Span<Real>& sides);

}  // namespace kaldi::internal

#define CUMATRIX_COMPILE_SUBSTITUTION(Backend, Real) \
  template void SolveUpper(Backend, const Span<Real>&, MatrixTransposeType, const Span<Real>&);
