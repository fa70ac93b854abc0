// The two halves of the table of distributions.
#pragma once

#include "cudamatrix/distribution-table.h"

namespace kaldi::internal {

std::vector<DistributionEntry> EntriesForElements();
std::vector<DistributionEntry> EntriesForRows();

constexpr std::optional<double> kRequired;

/// fill(generator, target, parameters) is a lambda with no captures.
template <class AnyFill>
decltype(DistributionEntry::fill) InBoth(AnyFill /*fill*/) {
  const auto call = []<class Real>(CuRand<Real>& rand, CuSubMatrix<Real>* target,
                                   const std::vector<RandParameter<Real>>& parameters) {
    AnyFill{}(rand, target, parameters);
  };
  return {call, call};
}

}  // namespace kaldi::internal
