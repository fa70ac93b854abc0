#pragma once

#include "base/host-device.h"
#include "base/kaldi-types.h"

namespace kaldi::internal {

// For x >= 0 and step > 0.
CUMATRIX_HOST_DEVICE constexpr int64 DivideRoundingUp(int64 x, int64 step) {
  return (x + step - 1) / step;
}
CUMATRIX_HOST_DEVICE constexpr int64 RoundUp(int64 x, int64 step) {
  return DivideRoundingUp(x, step) * step;
}

CUMATRIX_HOST_DEVICE constexpr uint32 LowWord(uint64 x) { return static_cast<uint32>(x); }
CUMATRIX_HOST_DEVICE constexpr uint32 HighWord(uint64 x) { return static_cast<uint32>(x >> 32); }
CUMATRIX_HOST_DEVICE constexpr uint64 JoinWords(uint32 low, uint32 high) {
  return uint64{high} << 32 | low;
}

CUMATRIX_HOST_DEVICE uint64 HighHalfOfProduct(uint64 a, uint64 b) {
#ifdef __CUDA_ARCH__
  return __umul64hi(a, b);
#else
  return static_cast<uint64>(__uint128_t{a} * b >> 64);
#endif
}

/// It is 0 for x <= 1.
CUMATRIX_HOST_DEVICE int CeilingOfLog2(int32 x) {
#ifdef __CUDA_ARCH__
  return x <= 1 ? 0 : 32 - __clz(x - 1);
#else
  return x <= 1 ? 0 : 32 - __builtin_clz(x - 1);
#endif
}

}  // namespace kaldi::internal
