// The multinomial of each row, on either backend.
#pragma once

#include <vector>

#include "kernels/ops/deal-tree.h"
#include "kernels/ops/samples.h"
#include "matrix/device.h"

namespace kaldi::internal {

/// One thread deals a row up to this long. 64 MB of doubles are then 32,768 rows or more, which
/// keep most of a GPU busy. The values for a seed depend on it.
constexpr int32 kLongestRowWithoutTree = 256;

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

/// Row r of `counts`, which is not empty, gets element r of `trials`. It may be the weights.
template <class Backend, class Real>
void DealMultinomials(Backend backend, const RandomSource& source, const InOrScalar<Real>& trials,
                      const In<Real>& weights, const Span<Real>& counts) {
  const Out<Real> output(counts);
  const int32 rows = counts.rows, length = counts.cols;
  if (length <= kLongestRowWithoutTree) {
    return backend.Map({1, rows}, op::DealRow<Real>{source, trials, weights, output, length},
                       SingleCoordinates{});
  }

  const std::vector<op::TreeLevel> levels = LevelsOfTree(length);
  const op::TreeLevel& leaves = levels.back();
  const Storage<SumOfShares<Real>> scales("RandMultinomial", *counts.device, 1, rows);
  const Storage<int64> nodes("RandMultinomial", *counts.device, rows,
                             leaves.first_node + static_cast<int32>(leaves.Size()));
  const op::DealTree<Real> tree{source, weights, length, scales.span.data,
                                InOut<int64>(nodes.span)};
  const auto run = [&](auto step) {
    backend.Map({rows, step.level.Size()}, step, SingleCoordinates{});
  };
  backend.ReduceEachRow(counts.Shape(), LargestWeight<Real>{}, op::PlantRoot<Real>{tree, trials},
                        weights);
  run(op::SumLeaves<Real>{tree, leaves});
  for (size_t i = levels.size() - 2; i > 0; --i) run(op::SumBranches{tree.nodes, levels[i]});
  for (size_t i = 0; i + 1 < levels.size(); ++i) run(op::DealBranches<Real>{tree, levels[i]});
  run(op::DealLeaves<Real>{tree, leaves, output});
}

}  // namespace kaldi::internal
