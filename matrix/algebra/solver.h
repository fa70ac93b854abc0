// What each device provides for factorisations: Eigen on the CPU, and cuSOLVER on a GPU. Every
// matrix is square, contiguous, finite and not empty.
#pragma once

#include "kernels/span.h"

namespace kaldi::internal {

struct Cpu;
struct Gpu;

/// The lower triangle of A becomes L, where A = L * L'. The rest of A is not read, and is left
/// undefined. False if A is not positive definite.
bool FactorCholesky(Cpu backend, const Span<double>& a);
bool FactorCholesky(Gpu backend, const Span<double>& a);

/// Overwrites A so that the product of its diagonal, times the sign returned, is its determinant.
/// Unless empty, `identity` becomes the inverse of A, which is undefined if there is none.
int FactorLu(Cpu backend, const Span<double>& a, const Span<double>& identity);
int FactorLu(Gpu backend, const Span<double>& a, const Span<double>& identity);

/// `identity` becomes the inverse of L, which has zeros above its diagonal and none on it.
void InvertLower(Cpu backend, const Span<double>& l, const Span<double>& identity);
void InvertLower(Gpu backend, const Span<double>& l, const Span<double>& identity);

}  // namespace kaldi::internal
