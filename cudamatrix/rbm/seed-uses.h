// One seed serves a whole run, and each use of random numbers has a stream of its own.
#pragma once

#include "cudamatrix/cu-rand-class.h"
#include "kernels/random/stream.h"

namespace kaldi::internal::rbm {

/// What a seed gives depends on this order.
enum class SeedUse {
  kFirstWeights,
  kHeldOut,
  kOrder,
  kSteps,
  kBinarizing,
  kSampling,
  kAnnealing,
  kModes,
  kJudging
};

inline uint64 SeedFor(SeedUse use, uint64 seed) { return StreamKey(seed, static_cast<int>(use)); }

inline CuRand<float> RandFor(SeedUse use, uint64 seed) {
  return CuRand<float>(SeedFor(use, seed), RandEngine::kPhilox);
}

}  // namespace kaldi::internal::rbm
