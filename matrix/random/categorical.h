// Columns drawn in proportion to their weights, on either backend.
#pragma once

#include <algorithm>

#include "kernels/ops/picks.h"
#include "matrix/random/share-tree.h"

namespace kaldi::internal {

/// A search gives each draw one block of threads, and reads its whole row. A tree takes several
/// launches, but spreads a row over the device, and serves any number of draws.
inline bool IsWorthTree(Extent weights, int64 draws) {
  constexpr int64 kRowsToFillDevice = 64, kWeightsWorthLaunches = 1 << 17;
  return weights.cols > op::kChildrenOfNode && weights.rows < kRowsToFillDevice &&
         draws / weights.rows * weights.cols > kWeightsWorthLaunches;
}

/// `weights` is not empty, and has a row for each draw or one for all. The way that is taken
/// changes no pick.
template <class Backend, class Real>
void PickColumns(Backend backend, const RandomSource& source, const Span<Real>& weights,
                 int64 draws, int32* picks) {
  if (weights.cols <= op::PickInShortRow<Real>::kLongest) {
    backend.Map({1, draws},
                op::PickInShortRow<Real>{source, In<Real>(weights), weights.cols, picks},
                SingleCoordinates{});
  } else if (IsWorthTree(weights.Shape(), draws)) {
    const ShareTree<Real> tree(backend, "RandCategorical", source, InOrScalar<Real>(0), weights);
    op::PickDownTree<Real> descent{
        tree.view, {}, static_cast<int32>(tree.levels.size()) - 1, weights.rows == 1, picks};
    std::ranges::copy(tree.levels, descent.levels);
    backend.Map({1, draws}, descent, SingleCoordinates{});
  } else {
    backend.SearchEachRow({draws, weights.cols}, op::PickInRow<Real>{source, picks},
                          In<Real>(weights));
  }
}

}  // namespace kaldi::internal
