// Functions of whole packs. Rare arguments cost one branch for the pack, so the rest of the work on
// its values can overlap.
#pragma once

#include "cudamatrix/expr/cuda/values.cuh"

namespace kaldi::internal::fusion {

template <Function kWhich, class Real>
__device__ __noinline__ Real ApplySeldom(Real x, Real y) {
  return Apply<kWhich>(x, y);
}

/// The quick results, unless one of them may not have the bits of Apply().
template <Function kWhich, class Real, int N>
__device__ __forceinline__ Pack<Real, N> Mended(Pack<Real, N> results, bool are_right,
                                                const Pack<Real, N>& x, const Pack<Real, N>& y) {
  if (!are_right) [[unlikely]] {
#pragma unroll
    for (int i = 0; i < N; ++i) results.at[i] = ApplySeldom<kWhich>(x.at[i], y.at[i]);
  }
  return results;
}

/// Whether x is 0, or at least `least` in size.
template <class Real>
__device__ __forceinline__ bool IsNotTiny(Real x, Real least) {
  using Bits = portable::Bits<Real>;
  // Twice the bits, less 2, make either zero the largest of all.
  return 2 * portable::BitCast<Bits>(x) - 2 >= 2 * portable::BitCast<Bits>(least) - 2;
}

/// The compiler's own division has a branch for each value, and finds the reciprocal every time.
template <class Real, int N>
__device__ __forceinline__ Pack<Real, N> DividedWith(const Pack<Real, N>& x, const Pack<Real, N>& y,
                                                     const Pack<Real, N>& reciprocals) {
  Pack<Real, N> quotients;
  bool are_right = true;
#pragma unroll
  for (int i = 0; i < N; ++i) {
    quotients.at[i] = CorrectedQuotient(x.at[i], y.at[i], reciprocals.at[i]);
    are_right &= IsNotTiny(x.at[i], portable::InPrecision<Real>(0x1p-90F, 0x1p-600));
  }
  // An overflow makes a quotient NaN, and this finds one in fewer instructions than a test of each.
  Real mixed = quotients.at[0];
#pragma unroll
  for (int i = 1; i < N; i += 2)
    mixed = portable::Fma(quotients.at[i], quotients.at[(i + 1) % N], mixed);
  return Mended<Function::kDivide>(quotients, are_right & (mixed == mixed), x, y);
}

template <Function kWhich, class Real, int N>
__device__ __forceinline__ Pack<Real, N> Inlined(const Pack<Real, N>& x,
                                                 const Pack<Real, N>& y = {},
                                                 const Pack<Real, N>& z = {}) {
  constexpr bool kDivides = kWhich == Function::kDivide && portable::kIsFloat<Real>;
  constexpr bool kTakesRoot = kWhich == Function::kSqrt && portable::kIsFloat<Real>;
  Pack<Real, N> results;
  bool are_right = true;
#pragma unroll
  for (int i = 0; i < N; ++i) {
    if constexpr (kDivides) {
      results.at[i] = QuickReciprocal(y.at[i]);
    } else if constexpr (kTakesRoot) {
      // Zeros and negative numbers are common, so they must not be rare cases.
      are_right &= IsNotTiny(x.at[i], 0x1p-100F) & (x.at[i] != portable::kInfinity<float>);
      results.at[i] = portable::SqrtFromReciprocal(
          x.at[i], Smaller(abs(portable::RoughReciprocalOfSqrt(x.at[i])), 0x1p60F));
    } else {
      if constexpr (kHasRareCase<kWhich>) are_right &= IsModest<kWhich>(x.at[i], y.at[i]);
      results.at[i] = Apply<kWhich, true>(x.at[i], y.at[i], z.at[i]);
    }
  }
  if constexpr (kDivides) return DividedWith(x, y, results);
  if constexpr (kTakesRoot || kHasRareCase<kWhich>) return Mended<kWhich>(results, are_right, x, y);
  return results;
}

/// A long formula calls its costly functions, so that each is compiled once.
template <Function kWhich, class Real, int N>
__device__ __noinline__ Pack<Real, N> Called(Pack<Real, N> x, Pack<Real, N> y = {},
                                             Pack<Real, N> z = {}) {
  return Inlined<kWhich>(x, y, z);
}

}  // namespace kaldi::internal::fusion
