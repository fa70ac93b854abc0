// Three ways to the column that PickColumn defines. Draw d uses the RandStream of element
// d * length.
#pragma once

#include "kernels/ops/deal-tree.h"

namespace kaldi::internal::op {

CUMATRIX_HOST_DEVICE uint64 WordOfPick(const RandomSource& source, int64 draw, int32 length) {
  RandStream stream = source.StreamOf(draw * length);
  return NextLongWord(&stream);
}

/// The first of `count` places whose running share exceeds `rest`, which loses the shares before
/// that place.
template <class Scale, class T>
CUMATRIX_HOST_DEVICE int32 PassOverShares(Scale scale, const T* weights, int32 count, int64* rest) {
  int32 place = 0;
  int64 running = 0, passed = 0;
  for (int32 i = 0; i < count; ++i) {
    running += scale.ShareOf(weights[i]);
    place += running <= *rest ? 1 : 0;
    passed = running <= *rest ? running : passed;
  }
  *rest -= passed;
  return place;
}

template <class Real>
struct PickInRow {
  RandomSource source;
  int32* picks;

  template <class Row>
  CUMATRIX_HOST_DEVICE void operator()(const Row& row) const {
    const int32 column = PickColumn<Real>(row, WordOfPick(source, row.index, row.Length()));
    if (row.is_leader) picks[row.index] = column;
  }
};

/// Position (0, d) makes draw d, with its row in registers.
template <class Real>
struct PickInShortRow {
  static constexpr bool kHasLongLoop = true;
  static constexpr int32 kLongest = 16;
  RandomSource source;
  In<Real> weights;
  int32 length;
  int32* picks;

  CUMATRIX_HOST_DEVICE void operator()(Position p) const {
    picks[p.col] = length <= 4   ? Pick<4>(p.col)
                   : length <= 8 ? Pick<8>(p.col)
                                 : Pick<kLongest>(p.col);
  }

  template <int kPadded>
  CUMATRIX_HOST_DEVICE int32 Pick(int64 draw) const {
    Real padded[kPadded];
    CUMATRIX_UNROLL
    for (int i = 0; i < kPadded; ++i) padded[i] = i < length ? weights.At(draw, i) : 0;
    const uint64 word = WordOfPick(source, draw, length);
    const WeightArray<Real> row{padded, kPadded};
    const Real largest = row.Total(LargestWeight<Real>{}, 0, kPadded);
    if (!IsIn<Real>(Domain::kPositive, largest)) return -1;
    const SumOfShares<Real> scale(largest, length);
    auto rest = static_cast<int64>(HighHalfOfProduct(word, row.Total(scale, 0, kPadded)));
    return PassOverShares(scale, padded, kPadded, &rest);
  }
};

/// Position (0, d) makes draw d, from the root of a tree to one of its leaves.
template <class Real>
struct PickDownTree {
  static constexpr bool kHasLongLoop = true;
  static constexpr int kMostLevels = 8;
  static_assert(kChildrenOfNode >= 16, "the levels must reach 2^31 columns");
  DealTree<Real> tree;
  TreeLevel levels[kMostLevels];
  int32 leaf_level;
  bool has_one_row;
  int32* picks;

  CUMATRIX_HOST_DEVICE void operator()(Position p) const {
    Position node{has_one_row ? 0 : p.col, 0};
    if (*tree.nodes.Address(node) == tree.kNotValid) {
      picks[p.col] = -1;
      return;
    }
    auto rest = static_cast<int64>(HighHalfOfProduct(WordOfPick(tree.source, p.col, tree.length),
                                                     SumBranches{tree.nodes, levels[0]}.Of(node)));
    const auto descend = [&](TreeLevel level, auto scale, const auto& below) {
      node.col =
          node.col * kChildrenOfNode +
          PassOverShares(scale, below.Address(level.FirstChild(node)), level.Children(node), &rest);
    };
    for (int32 i = 0; i < leaf_level; ++i) descend(levels[i], GivenShares{}, tree.nodes);
    descend(levels[leaf_level], tree.scales[node.row], tree.weights);
    picks[p.col] = static_cast<int32>(node.col);
  }
};

}  // namespace kaldi::internal::op
