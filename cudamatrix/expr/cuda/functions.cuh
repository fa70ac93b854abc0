// Functions of whole packs. Rare arguments cost one branch for the pack, so the rest of the work on
// its values can overlap.
#pragma once

#include "cudamatrix/expr/cuda/values.cuh"

namespace kaldi::internal::fusion {

/// The compiler's own division and square root of floats have a branch for each value.
template <Function kWhich, class Real>
constexpr bool kIsQuickOnGpu = portable::kIsFloat<Real> &&
                               (kWhich == Function::kDivide || kWhich == Function::kSqrt);

/// It has the bits of Apply() unless it clears `is_right`.
template <Function kWhich, class Real>
__device__ __forceinline__ Real ApplyQuickly(Real x, Real y, Real z, bool* is_right) {
  if constexpr (!kIsQuickOnGpu<kWhich, Real>) {
    if constexpr (kHasRareCase<kWhich>) *is_right &= IsModest<kWhich>(x, y);
    return Apply<kWhich, true>(x, y, z);
  } else if constexpr (kWhich == Function::kSqrt) {
    *is_right &= (x >= 0x1p-100F) & (x <= 0x1p100F);
    return portable::SqrtOfPositive(x);
  } else {
    // Twice the bits, less 2, make either zero the largest of all.
    const bool is_not_tiny = 2 * __float_as_uint(x) - 2 >= 2 * __float_as_uint(0x1p-90F);
    *is_right &= is_not_tiny & (abs(x) <= 0x1p90F) & (abs(y) >= 0x1p-32F) & (abs(y) <= 0x1p32F);
    return CorrectedQuotient(x, y, portable::ReciprocalOfModest(y));
  }
}

template <Function kWhich, class Real>
__device__ __noinline__ Real ApplySeldom(Real x, Real y) {
  return Apply<kWhich>(x, y);
}

template <Function kWhich, class Real, int N>
__device__ __forceinline__ Pack<Real, N> Inlined(const Pack<Real, N>& x,
                                                 const Pack<Real, N>& y = {},
                                                 const Pack<Real, N>& z = {}) {
  Pack<Real, N> results;
  bool is_right = true;
#pragma unroll
  for (int i = 0; i < N; ++i)
    results.at[i] = ApplyQuickly<kWhich>(x.at[i], y.at[i], z.at[i], &is_right);
  if constexpr (kHasRareCase<kWhich> || kIsQuickOnGpu<kWhich, Real>) {
    if (!is_right) [[unlikely]] {
#pragma unroll
      for (int i = 0; i < N; ++i) results.at[i] = ApplySeldom<kWhich>(x.at[i], y.at[i]);
    }
  }
  return results;
}

/// A long formula calls its costly functions, so that each is compiled once.
template <Function kWhich, class Real, int N>
__device__ __noinline__ Pack<Real, N> Called(Pack<Real, N> x, Pack<Real, N> y = {},
                                             Pack<Real, N> z = {}) {
  return Inlined<kWhich>(x, y, z);
}

}  // namespace kaldi::internal::fusion
