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

/// # Single random numbers
///
/// These draw from the C library's `rand()`, so `srand(n)` repeats them, with Kaldi's values. Any
/// thread may call them. Given a `state`, they draw from that alone, and take no lock. For whole
/// matrices, see [CuRand](docs/api/random.md).
///
/// Without `srand`, each child of a `fork()` has a stream of its own. `srand(0)` and `srand(1)`
/// give the C library's initial state, so before the first draw they cannot be told from no seed at
/// all.

/// A private stream for one thread. Its `seed` starts from Rand().
struct RandomState {
  RandomState();
  unsigned seed;
};

/// An integer from 0 to `RAND_MAX`.
int Rand(RandomState* state = nullptr);
/// An integer from `first` to `last`, both included.
int32 RandInt(int32 first, int32 last, RandomState* state = nullptr);
/// True with probability `prob`, however small that is.
bool WithProb(float prob, RandomState* state = nullptr);
/// A uniform value, strictly between 0 and 1.
float RandUniform(RandomState* state = nullptr);
/// A standard normal value.
float RandGauss(RandomState* state = nullptr);
/// Two independent standard normal values, both with the resolution of a float.
void RandGauss2(float* a, float* b, RandomState* state = nullptr);
void RandGauss2(double* a, double* b, RandomState* state = nullptr);
/// A Poisson count with the mean `lambda`, which is at most 1e9. The time is proportional to
/// `lambda`.
int32 RandPoisson(float lambda, RandomState* state = nullptr);

/// Returns `value` if its magnitude is at least `threshold`. Otherwise it returns 0 or the
/// threshold with the value's sign, at random, so that the mean is `value`.
template <class Float>
Float RandPrune(Float value, BaseFloat threshold, RandomState* state = nullptr) {
  if (!(threshold >= 0)) CUMATRIX_THROW << "RandPrune: the threshold cannot be " << threshold;
  if (value == 0 || !(std::abs(value) < threshold)) return value;
  const bool kept = RandUniform(state) <= std::abs(double{value}) / threshold;
  return std::copysign(static_cast<Float>(kept ? threshold : 0), value);
}

}  // namespace kaldi
