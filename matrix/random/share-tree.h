// The sums of long rows of weights, as trees on either backend.
#pragma once

#include <vector>

#include "kernels/ops/deal-tree.h"
#include "matrix/device.h"

namespace kaldi::internal {

/// From the root to the leaves.
inline std::vector<op::TreeLevel> LevelsOfTree(int32 length) {
  std::vector<op::TreeLevel> levels{{0, 0, length}};
  while (levels.front().Size() > 1)
    levels.insert(levels.begin(), {0, 0, static_cast<int32>(levels.front().Size())});
  for (size_t i = 1; i < levels.size(); ++i) {
    op::TreeLevel& above = levels[i - 1];
    levels[i].first_node = above.first_below = above.first_node + static_cast<int32>(above.Size());
  }
  return levels;
}

/// Each root has its row's trials, and every other node its shares. A row must fill more than one
/// leaf.
template <class Real>
struct ShareTree {
  std::vector<op::TreeLevel> levels;
  Storage<SumOfShares<Real>> scales;
  Storage<int64> nodes;
  op::DealTree<Real> view;

  template <class Backend>
  ShareTree(Backend backend, const char* call, const RandomSource& source,
            const InOrScalar<Real>& trials, const Span<Real>& weights)
      : levels(LevelsOfTree(weights.cols)),
        scales(call, *weights.device, 1, weights.rows),
        nodes(call, *weights.device, weights.rows,
              levels.back().first_node + static_cast<int32>(levels.back().Size())),
        view{source, In<Real>(weights), weights.cols, scales.span.data, InOut<int64>(nodes.span)} {
    backend.ReduceEachRow(weights.Shape(), LargestWeight<Real>{}, op::PlantRoot<Real>{view, trials},
                          view.weights);
    AtEachNode(backend, op::SumLeaves<Real>{view, levels.back()});
    for (size_t i = levels.size() - 2; i > 0; --i)
      AtEachNode(backend, op::SumBranches{view.nodes, levels[i]});
  }

  /// Runs a step over its level.
  template <class Backend, class Step>
  void AtEachNode(Backend backend, const Step& step) const {
    backend.Map({nodes.span.rows, step.level.Size()}, step, SingleCoordinates{});
  }
};

}  // namespace kaldi::internal
