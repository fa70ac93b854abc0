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

}  // namespace kaldi::internal
