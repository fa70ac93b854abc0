// The multinomial of each row, on either backend.
#pragma once

#include "kernels/ops/samples.h"
#include "matrix/random/share-tree.h"

namespace kaldi::internal {

/// One thread deals a row up to this long. 64 MB of doubles are then 32,768 rows or more, which
/// keep most of a GPU busy. The values for a seed depend on it.
constexpr int32 kLongestRowWithoutTree = 256;

/// Row r of `counts`, which is not empty, gets element r of `trials`. It may be the weights.
template <class Backend, class Real>
void DealMultinomials(Backend backend, const RandomSource& source, const InOrScalar<Real>& trials,
                      const Span<Real>& weights, const Span<Real>& counts) {
  const Out<Real> output(counts);
  if (counts.cols <= kLongestRowWithoutTree) {
    return backend.Map({1, counts.rows},
                       op::DealRow<Real>{source, trials, In<Real>(weights), output, counts.cols},
                       SingleCoordinates{});
  }
  const ShareTree<Real> tree(backend, "RandMultinomial", source, trials, weights);
  for (size_t i = 0; i + 1 < tree.levels.size(); ++i)
    tree.AtEachNode(backend, op::DealBranches<Real>{tree.view, tree.levels[i]});
  tree.AtEachNode(backend, op::DealLeaves<Real>{tree.view, tree.levels.back(), output});
}

}  // namespace kaldi::internal
