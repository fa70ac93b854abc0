// A multinomial of a long row. Its trials are dealt down a tree, in which a leaf has a run of
// columns and a branch a run of the next level's nodes. The position is that of a row and of a node
// in its level.
#pragma once

#include "kernels/ops/operands.h"
#include "kernels/random/source.h"
#include "kernels/random/weights.h"

namespace kaldi::internal::op {

/// A node's binomials follow one another, so more children would keep a GPU waiting, and fewer
/// would take more launches. The values for a seed depend on it.
constexpr int32 kChildrenOfNode = 16;

/// A row's nodes are numbered level by level, from 0 at the root.
struct TreeLevel {
  int32 first_node;
  int32 first_below;  ///< The first node of the next level, or 0 for the leaves.
  int32 size_below;   ///< The nodes of that level, or the columns.

  CUMATRIX_HOST_DEVICE int64 Size() const { return DivideRoundingUp(size_below, kChildrenOfNode); }
  CUMATRIX_HOST_DEVICE Position Node(Position p) const { return {p.row, first_node + p.col}; }
  CUMATRIX_HOST_DEVICE Position FirstChild(Position p) const {
    return {p.row, first_below + p.col * kChildrenOfNode};
  }
  CUMATRIX_HOST_DEVICE int32 Children(Position p) const {
    const int64 left = size_below - p.col * kChildrenOfNode;
    return left < kChildrenOfNode ? static_cast<int32>(left) : kChildrenOfNode;
  }
};

template <class Real>
struct DealTree {
  /// In place of the trials, in a row that is not valid.
  static constexpr int64 kNotValid = -1;

  RandomSource source;
  In<Real> weights;
  int32 length;
  SumOfShares<Real>* scales;  ///< One for each row.
  InOut<int64> nodes;  ///< Each has its shares, until its parent replaces them by its trials.

  /// A row has fewer nodes than elements, so no stream serves two rows.
  CUMATRIX_HOST_DEVICE RandStream StreamOf(Position node) const {
    return source.StreamOf(node.row * length + node.col);
  }
};

/// The sink for each row's largest weight. It gives the root its trials.
template <class Real>
struct PlantRoot {
  DealTree<Real> tree;
  InOrScalar<Real> trials;

  CUMATRIX_HOST_DEVICE void operator()(int64 row, Real largest) const {
    const Real n = trials.template Load<1>({0, row}).at[0];
    const bool is_valid = CanDeal(n, largest);
    tree.scales[row] = SumOfShares<Real>(is_valid ? largest : 1, tree.length);
    tree.nodes.At(row, 0) = is_valid ? static_cast<int64>(n) : tree.kNotValid;
  }
};

template <class Real>
struct SumLeaves {
  static constexpr bool kHasLongLoop = true;
  DealTree<Real> tree;
  TreeLevel level;

  CUMATRIX_HOST_DEVICE void operator()(Position p) const {
    const bool is_valid = tree.nodes.At(p.row, 0) != tree.kNotValid;
    const WeightArray<Real> run{tree.weights.Address(level.FirstChild(p)), level.Children(p)};
    *tree.nodes.Address(level.Node(p)) =
        run.Total(tree.scales[p.row], 0, is_valid ? run.length : 0);
  }
};

struct SumBranches {
  static constexpr bool kHasLongLoop = true;
  InOut<int64> nodes;
  TreeLevel level;

  CUMATRIX_HOST_DEVICE int64 Of(Position p) const {
    const int64* children = nodes.Address(level.FirstChild(p));
    int64 shares = 0;
    for (int32 i = 0; i < level.Children(p); ++i) shares += children[i];
    return shares;
  }
  CUMATRIX_HOST_DEVICE void operator()(Position p) const { *nodes.Address(level.Node(p)) = Of(p); }
};

template <class Real>
struct DealBranches {
  static constexpr bool kHasLongLoop = true;
  DealTree<Real> tree;
  TreeLevel level;

  CUMATRIX_HOST_DEVICE void operator()(Position p) const {
    const int64 trials = *tree.nodes.Address(level.Node(p));
    int64* children = tree.nodes.Address(level.FirstChild(p));
    if (trials == tree.kNotValid) {
      for (int32 i = 0; i < level.Children(p); ++i) children[i] = trials;
      return;
    }
    RandStream stream = tree.StreamOf(level.Node(p));
    DealByShares(&stream, static_cast<double>(trials), GivenShares{}, children, level.Children(p),
                 children);
  }
};

template <class Real>
struct DealLeaves {
  static constexpr bool kHasLongLoop = true;
  DealTree<Real> tree;
  TreeLevel level;
  Out<Real> counts;

  CUMATRIX_HOST_DEVICE void operator()(Position p) const {
    const int64 trials = *tree.nodes.Address(level.Node(p));
    Real* run = counts.Address(level.FirstChild(p));
    if (trials == tree.kNotValid) {
      for (int32 i = 0; i < level.Children(p); ++i) run[i] = portable::kNan<Real>;
      return;
    }
    RandStream stream = tree.StreamOf(level.Node(p));
    DealByShares(&stream, static_cast<double>(trials), tree.scales[p.row],
                 tree.weights.Address(level.FirstChild(p)), level.Children(p), run);
  }
};

}  // namespace kaldi::internal::op
