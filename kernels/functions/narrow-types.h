// Reals of 16 bits, and conversions between Reals and each type that an element may be stored as.
#pragma once

#include "base/portable-math.h"

namespace kaldi {

/// # Reals of 16 bits

/// IEEE 754 half precision. Its `bits` are those of CUDA's `__half`.
struct Float16 {
  uint16 bits;
};

/// The upper half of a float. Its `bits` are those of CUDA's `__nv_bfloat16`.
struct BFloat16 {
  uint16 bits;
};

namespace portable {

constexpr uint32 kFloatSign = 0x80000000U;
constexpr uint32 kFloat16Infinity = 0x7c00, kFloat16Nan = 0x7e00, kBFloat16Nan = 0x7fc0;

template <class Real, class T>
CUMATRIX_HOST_DEVICE Real Widened(T x) {
  if constexpr (std::is_same_v<T, Float16>) {
#ifdef __CUDA_ARCH__
    float widened;
    asm("cvt.f32.f16 %0, %1;" : "=f"(widened) : "h"(x.bits));
    return widened;
#else
    const uint32 bits = x.bits, size = bits & 0x7fffU;
    const auto denormal = BitCast<uint32>(static_cast<float>(static_cast<int32>(size)) * 0x1p-24F);
    const uint32 rebiased = (size << 13) + (size < kFloat16Infinity ? 112U << 23 : 224U << 23);
    return BitCast<float>((size < 0x400 ? denormal : rebiased) | (bits << 16 & kFloatSign));
#endif
  } else if constexpr (std::is_same_v<T, BFloat16>) {
    return BitCast<float>(uint32{x.bits} << 16);
  } else {
    return static_cast<Real>(x);
  }
}

/// A float that any shorter type rounds as it would x: its last bit is set if it is not x itself.
template <class Real>
CUMATRIX_HOST_DEVICE float RoundedToOdd(Real x) {
  const auto nearest = static_cast<float>(x);
  if constexpr (kIsFloat<Real>) {
    return nearest;
  } else {
    const uint32 truncated = BitCast<uint32>(nearest) - (std::abs(nearest) > std::abs(x) ? 1U : 0U);
    return BitCast<float>(truncated | (nearest != x ? 1U : 0U));
  }
}

/// Drops the low kCount bits, to nearest and with ties to even.
template <int kCount>
CUMATRIX_HOST_DEVICE uint32 ShiftedToNearest(uint32 bits) {
  return (bits + (1U << (kCount - 1)) - 1 + (bits >> kCount & 1)) >> kCount;
}

/// The nearest T, with ties to even. Every NaN gets the same bits. An integer stops at the ends of
/// its range, and is 0 for NaN. A bool is whether x is not 0.
template <class T, class Real>
CUMATRIX_HOST_DEVICE T Narrowed(Real x) {
  if constexpr (std::is_same_v<T, Float16>) {
#ifdef __CUDA_ARCH__
    uint16 nearest;
    asm("cvt.rn.f16.f32 %0, %1;" : "=h"(nearest) : "f"(RoundedToOdd(x)));
    return {x != x ? uint16{kFloat16Nan} : nearest};
#else
    const auto bits = BitCast<uint32>(RoundedToOdd(x)), size = bits & ~kFloatSign;
    const uint32 normal = ShiftedToNearest<13>(size - (112U << 23));
    // The last digit of 1/2 is as large as the smallest Float16.
    const uint32 denormal = BitCast<uint32>(BitCast<float>(size) + 0.5F) - BitCast<uint32>(0.5F);
    const uint32 capped = normal < kFloat16Infinity ? normal : kFloat16Infinity;
    const uint32 number = (size < 113U << 23 ? denormal : capped) | (bits & kFloatSign) >> 16;
    return {static_cast<uint16>(size > 255U << 23 ? kFloat16Nan : number)};
#endif
  } else if constexpr (std::is_same_v<T, BFloat16>) {
    const float single = RoundedToOdd(x);
    const uint32 number = ShiftedToNearest<16>(BitCast<uint32>(single));
    return {static_cast<uint16>(single != single ? kBFloat16Nan : number)};
  } else if constexpr (std::is_floating_point_v<T>) {
    const auto nearest = static_cast<T>(x);
    return nearest != nearest ? kNan<T> : nearest;
  } else if constexpr (std::is_same_v<T, bool>) {
    return x != 0;
  } else {
    constexpr T kHalfOfEnd = T{1} << (std::numeric_limits<T>::digits - 1);
    constexpr T kMost = kHalfOfEnd - 1 + kHalfOfEnd;
    constexpr Real kEnd = 2 * static_cast<Real>(kHalfOfEnd);
    constexpr Real kLeast = std::is_signed_v<T> ? -kEnd : 0;
    const Real whole = std::rint(x < kLeast ? kLeast : x);
    const auto inside = static_cast<T>(whole < kEnd ? whole : Real{0});
    return whole >= kEnd ? kMost : inside;
  }
}

}  // namespace portable
}  // namespace kaldi
