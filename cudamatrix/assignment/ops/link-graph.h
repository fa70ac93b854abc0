// The links that a tracker may choose, and their costs. A node is a detection. It takes one link in
// or none, and one out or none, and pays for the two together.
#pragma once

#include "cudamatrix/assignment/ops/point-tree.h"

namespace kaldi::internal::assign {

constexpr int32 kNoLink = -1;

/// A pair of links that costs less than a turn. Its slots count among the node's own links.
struct Triplet {
  uint32 slots;
  float cost;

  CUMATRIX_HOST_DEVICE static uint32 SlotsOf(int32 in, int32 out) { return in << 6 | out; }
  CUMATRIX_HOST_DEVICE int32 In() const { return static_cast<int32>(slots >> 6); }
  CUMATRIX_HOST_DEVICE int32 Out() const { return static_cast<int32>(slots & 63); }
};

/// What a node of some frame pays with no link in, with none out, and with neither.
struct EndCosts {
  float birth, death, alone;
};

/// With a link out, a node pays that link's cost, and also its birth or, after a link in, a turn.
/// A triplet's cost takes the place of both.
struct LinkGraph {
  int32* first_out;  ///< Links are numbered by their tails. These two have one more than the nodes.
  int32* first_in;   ///< Into `ins`, which lists the links by their heads.
  int32 *tails, *heads, *ins;
  float* costs;
  int64* first_triplet;
  Triplet* triplets;
  float turn;

  CUMATRIX_HOST_DEVICE NodeRange OutOf(int32 node) const {
    return {first_out[node], first_out[node + 1]};
  }
  CUMATRIX_HOST_DEVICE NodeRange Into(int32 node) const {
    return {first_in[node], first_in[node + 1]};
  }
  template <class Visit>
  CUMATRIX_HOST_DEVICE void ForEachTriplet(int32 node, const Visit& visit) const {
    for (int64 t = first_triplet[node], end = first_triplet[node + 1]; t < end; ++t)
      visit(triplets[t].In(), triplets[t].Out(), triplets[t].cost);
  }

  CUMATRIX_HOST_DEVICE double CostOf(int32 node, const EndCosts& ends, int32 in, int32 out) const {
    if (out == kNoLink) return in == kNoLink ? ends.alone : ends.death;
    double cost = double{costs[out]} + (in == kNoLink ? ends.birth : turn);
    ForEachTriplet(node, [&](int32 in_slot, int32 out_slot, float listed) {
      if (first_out[node] + out_slot == out && ins[first_in[node] + in_slot] == in && listed < cost)
        cost = listed;
    });
    return cost;
  }
};

}  // namespace kaldi::internal::assign
