// Fits a mixture of Gaussian populations to pairs of steps that follow each other.
#pragma once

#include "cudamatrix/assignment/ops/link-costs.h"
#include "cudamatrix/assignment/tracking.h"

namespace kaldi::internal::assign {

/// Half the squared lengths of the sum and of the difference of two steps, which are independent.
struct StepPair {
  StepPair(const Place& first, const Place& second)
      : sum((first + second).Squared() / 2), difference((first - second).Squared() / 2) {}
  /// For a step that stands alone.
  explicit StepPair(const Place& step) : sum(step.Squared()), difference(sum) {}

  double sum, difference;
};

/// As many populations as the pairs justify, the largest first. No deviation is below `least`.
std::vector<MotionPopulation> FitPopulations(const std::vector<StepPair>& pairs, int32 axes,
                                             double least);

}  // namespace kaldi::internal::assign
