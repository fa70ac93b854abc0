// Single random numbers from the C library's generator, so srand(n) repeats them. Any thread may
// call these. With a `state` they draw from it alone, and take no lock. Without srand, a forked
// child has a stream of its own.
#pragma once

#include <cmath>

#include "base/kaldi-error.h"
#include "base/kaldi-types.h"

namespace kaldi {

namespace internal {
/// 0 in a process that is no fork. A child's follows from its parent's and from the order of the
/// forks, so a program still repeats.
uint64 ProcessLineage();
}  // namespace internal

/// A stream for one thread, seeded from Rand().
struct RandomState {
  RandomState();
  unsigned seed;
};

/// From 0 to RAND_MAX.
int Rand(RandomState* state = nullptr);
/// From `first` to `last`, both included.
int32 RandInt(int32 first, int32 last, RandomState* state = nullptr);
/// True with probability `prob`, however small that is.
bool WithProb(float prob, RandomState* state = nullptr);
/// Strictly between 0 and 1.
float RandUniform(RandomState* state = nullptr);
/// Standard normal.
float RandGauss(RandomState* state = nullptr);
/// Two independent standard normals, both with the resolution of a float.
void RandGauss2(float* a, float* b, RandomState* state = nullptr);
void RandGauss2(double* a, double* b, RandomState* state = nullptr);
/// Poisson with mean `lambda`, in time proportional to it.
int32 RandPoisson(float lambda, RandomState* state = nullptr);

/// `value` if |value| >= threshold. Otherwise 0 or +-threshold, at random, with mean `value`.
template <class Float>
Float RandPrune(Float value, BaseFloat threshold, RandomState* state = nullptr) {
  if (!(threshold >= 0)) CUMATRIX_THROW << "RandPrune: the threshold cannot be " << threshold;
  if (value == 0 || !(std::abs(value) < threshold)) return value;
  const bool kept = RandUniform(state) <= std::abs(double{value}) / threshold;
  return std::copysign(static_cast<Float>(kept ? threshold : 0), value);
}

}  // namespace kaldi
