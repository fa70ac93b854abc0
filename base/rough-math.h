// Float functions that are right to a few units in the last place, but differ between devices. They
// may only take decisions that have a margin, and never make a value.
#pragma once

#include "base/portable-math.h"

namespace kaldi::rough {

/// For x and 1 / x that are not denormal.
CUMATRIX_HOST_DEVICE float Reciprocal(float x) {
#ifdef __CUDA_ARCH__
  asm("rcp.approx.ftz.f32 %0, %0;" : "+f"(x));
  return x;
#else
  return 1 / x;
#endif
}

/// For x <= 0. The error grows to |x| units.
CUMATRIX_HOST_DEVICE float Exp(float x) {
#ifdef __CUDA_ARCH__
  asm("ex2.approx.ftz.f32 %0, %1;" : "=f"(x) : "f"(x * 1.442695F));
  return x;
#else
  return portable::ExpUpToLimit(x);
#endif
}

/// ln(1 - p), as -2 atanh(p / (2 - p)), for p from 0 to 1/2.
CUMATRIX_HOST_DEVICE float LogOfOneMinus(float p) {
  const float z = p * Reciprocal(p - 2);
  return z * portable::Polynomial(z * z, 2.0F, 0.6666664F, 0.4000756F, 0.2823662F, 0.268515F);
}

}  // namespace kaldi::rough
