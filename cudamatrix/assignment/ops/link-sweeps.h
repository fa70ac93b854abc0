// What a node does in a sweep of the sparse solver. Nodes of one frame share no link, so they may
// all work at once.
//
// Each link has a price at each end. While a solution is sought, a price is what the far end gains
// or loses by the link, as in max-product belief propagation. While the bound is raised, the two
// prices are opposite, and so are multipliers: the sum of every node's least cost is then a bound.
#pragma once

#include "cudamatrix/assignment/ops/link-graph.h"

namespace kaldi::internal::assign {

struct LinkPrices {
  float *at_tail, *at_head;
  float* room;  ///< One for each link.
};

struct TwoLowest {
  float first, second = portable::kInfinity<float>;

  CUMATRIX_HOST_DEVICE void Add(float value) {
    const float other = value < first ? first : value;
    second = other < second ? other : second;
    first = value < first ? value : first;
  }
  CUMATRIX_HOST_DEVICE float Without(float value) const { return value == first ? second : first; }
};

template <class Real>
CUMATRIX_HOST_DEVICE Real Lesser(Real a, Real b) {
  return b < a ? b : a;
}

/// Passes what a node knows on to the later ends of its links, or to the earlier ones.
template <bool kIsForward>
struct PassPrices {
  LinkGraph graph;
  LinkPrices prices;
  EndCosts ends;
  bool raises_bound;
  /// The share of what both ends think of a link that is added to its price. As it grows, rivals
  /// that are nearly equal come to a decision, where they might otherwise swap for ever.
  float conviction;

  CUMATRIX_HOST_DEVICE void operator()(int32 node) const {
    const NodeRange links = kIsForward ? graph.OutOf(node) : graph.Into(node);
    if (links.Size() == 0) return;
    // Stores to its own array cannot alias the graph, so a GPU's thread can run its loads ahead.
    float own[kOwnRoom];
    if (links.Size() <= kOwnRoom) return Pass(node, links.Size(), own);
    Pass(node, links.Size(), prices.room + links.begin);
  }

 private:
  static constexpr int32 kOwnRoom = 64;

  CUMATRIX_HOST_DEVICE void Pass(int32 node, int32 count, float* own) const {
    const NodeRange ins = graph.Into(node), outs = graph.OutOf(node);
    const float with_none = kIsForward ? CostsOfOuts(node, own) : CostsOfIns(node, own);

    float *near = kIsForward ? prices.at_tail : prices.at_head,
          *far = kIsForward ? prices.at_head : prices.at_tail;
    const auto link_in = [&](int32 slot) {
      return kIsForward ? outs.begin + slot : graph.ins[ins.begin + slot];
    };
    TwoLowest lowest{with_none};
    for (int32 slot = 0; slot < count; ++slot) lowest.Add(own[slot] + near[link_in(slot)]);
    const float level = Lesser((lowest.first + lowest.second) / 2, with_none);
    for (int32 slot = 0; slot < count; ++slot) {
      const int32 link = link_in(slot);
      const float price =
          own[slot] - (raises_bound ? level : lowest.Without(own[slot] + near[link]));
      far[link] = raises_bound ? price : price + conviction * (price + near[link]);
      if (raises_bound) near[link] = -price;
    }
  }

  // These give the node's least cost with each link, less that link's price, and with none.
  CUMATRIX_HOST_DEVICE float CostsOfOuts(int32 node, float* own) const {
    const NodeRange ins = graph.Into(node), outs = graph.OutOf(node);
    float arrival = portable::kInfinity<float>;
    for (int32 i = ins.begin; i < ins.end; ++i)
      arrival = Lesser(arrival, prices.at_head[graph.ins[i]]);
    const float start = Lesser(ends.birth, arrival + graph.turn);
    for (int32 slot = 0; slot < outs.Size(); ++slot)
      own[slot] = start + graph.costs[outs.begin + slot];
    graph.ForEachTriplet(node, [&](int32 in, int32 out, float cost) {
      own[out] = Lesser(own[out], prices.at_head[graph.ins[ins.begin + in]] + cost);
    });
    return Lesser(ends.alone, arrival + ends.death);
  }

  CUMATRIX_HOST_DEVICE float CostsOfIns(int32 node, float* own) const {
    const NodeRange outs = graph.OutOf(node);
    float departure = portable::kInfinity<float>;
    for (int32 link = outs.begin; link < outs.end; ++link)
      departure = Lesser(departure, graph.costs[link] + prices.at_tail[link]);
    const float rest = Lesser(ends.death, departure + graph.turn);
    for (int32 slot = 0, count = graph.Into(node).Size(); slot < count; ++slot) own[slot] = rest;
    graph.ForEachTriplet(node, [&](int32 in, int32 out, float cost) {
      own[in] = Lesser(own[in], prices.at_tail[outs.begin + out] + cost);
    });
    return Lesser(ends.alone, departure + ends.birth);
  }
};

/// Makes a node's links out have opposite prices.
struct MakeMultipliers {
  LinkGraph graph;
  LinkPrices prices;

  CUMATRIX_HOST_DEVICE void operator()(int32 node) const {
    for (int32 link = graph.first_out[node]; link < graph.first_out[node + 1]; ++link) {
      prices.at_tail[link] = (prices.at_tail[link] - prices.at_head[link]) / 2;
      prices.at_head[link] = -prices.at_tail[link];
    }
  }
};

/// Each node's links, or kNoLink.
struct LinkChoices {
  int32 *in, *out;
  float*
      urges;  ///< What a node would lose by its second choice. It is negative once it has chosen.
};

struct ClearChoices {
  LinkChoices choices;

  CUMATRIX_HOST_DEVICE void operator()(int32 node) const { choices.in[node] = kNoLink; }
};

/// A solution is made frame by frame. A node knows its link in, and asks for its best link out.
struct AskForLink {
  LinkGraph graph;
  LinkPrices prices;
  LinkChoices choices;
  EndCosts ends;
  bool is_first_round;

  CUMATRIX_HOST_DEVICE void operator()(int32 node) const {
    if (!is_first_round && (choices.urges[node] < 0 ||
                            choices.in[graph.heads[choices.out[node]]] == choices.out[node])) {
      choices.urges[node] = -1;
      return;
    }
    const NodeRange outs = graph.OutOf(node);
    const int32 in = choices.in[node];
    float* own = prices.room + outs.begin;
    for (int32 slot = 0; slot < outs.Size(); ++slot)
      own[slot] = graph.costs[outs.begin + slot] + (in == kNoLink ? ends.birth : graph.turn);
    graph.ForEachTriplet(node, [&](int32 in_slot, int32 out, float cost) {
      if (graph.ins[graph.first_in[node] + in_slot] == in) own[out] = cost;
    });
    TwoLowest lowest{in == kNoLink ? ends.alone : ends.death};
    int32 best = kNoLink;
    for (int32 link = outs.begin; link < outs.end; ++link) {
      if (choices.in[graph.heads[link]] != kNoLink) continue;
      const float total = own[link - outs.begin] + prices.at_tail[link];
      if (total < lowest.first) best = link;
      lowest.Add(total);
    }
    choices.out[node] = best;
    choices.urges[node] = best == kNoLink ? -1 : lowest.second - lowest.first;
  }
};

/// Of the nodes that ask for one head, the one with the most to lose gets it.
struct GrantLink {
  LinkGraph graph;
  LinkChoices choices;
  NodeRange frame;

  CUMATRIX_HOST_DEVICE void operator()(int32 node) const {
    const float urge = choices.urges[node];
    if (urge < 0) return;
    const int32 head = graph.heads[choices.out[node]];
    for (int32 i = graph.first_in[head]; i < graph.first_in[head + 1]; ++i) {
      const int32 link = graph.ins[i], rival = graph.tails[link];
      if (rival < frame.begin || rival >= frame.end || choices.out[rival] != link) continue;
      if (choices.urges[rival] > urge || (choices.urges[rival] == urge && rival < node)) return;
    }
    choices.in[head] = choices.out[node];
  }
};

/// Withdraws what was not granted, and gives a node's cost over that of a false alarm.
struct PriceChoices {
  LinkGraph graph;
  LinkChoices choices;
  EndCosts ends;
  double* totals;

  CUMATRIX_HOST_DEVICE void operator()(int32 node) const {
    int32& out = choices.out[node];
    if (out != kNoLink && choices.in[graph.heads[out]] != out) out = kNoLink;
    totals[node] = graph.CostOf(node, ends, choices.in[node], out) - ends.alone;
  }
};

/// A node's share of the bound. It is in double, so that rounding in the sweeps cannot make it
/// false.
struct BoundNode {
  LinkGraph graph;
  LinkPrices prices;
  EndCosts ends;
  double* totals;

  CUMATRIX_HOST_DEVICE void operator()(int32 node) const {
    const NodeRange ins = graph.Into(node), outs = graph.OutOf(node);
    const auto arrival_by = [&](int32 slot) -> double {
      return -prices.at_tail[graph.ins[ins.begin + slot]];
    };
    double arrival = portable::kInfinity<double>, departure = arrival;
    for (int32 slot = 0; slot < ins.Size(); ++slot) arrival = Lesser(arrival, arrival_by(slot));
    for (int32 link = outs.begin; link < outs.end; ++link)
      departure = Lesser(departure, double{graph.costs[link]} + prices.at_tail[link]);
    double least = Lesser(Lesser<double>(ends.alone, arrival + ends.death),
                          departure + Lesser<double>(ends.birth, arrival + graph.turn));
    graph.ForEachTriplet(node, [&](int32 in, int32 out, float cost) {
      least = Lesser(least, arrival_by(in) + cost + prices.at_tail[outs.begin + out]);
    });
    totals[node] = least - ends.alone;
  }
};

/// The first step of a sum of `totals`, in an order that no device changes.
struct SumStretch {
  static constexpr int32 kLength = 128;

  const double* totals;
  int32 count;
  double* sums;

  CUMATRIX_HOST_DEVICE void operator()(int32 stretch) const {
    double sum = 0;
    for (int64 i = int64{stretch} * kLength; i < count && i < (stretch + int64{1}) * kLength; ++i)
      sum += totals[i];
    sums[stretch] = sum;
  }
};

#define CUMATRIX_FOR_EACH_NODE_PROGRAM(Do)                                                      \
  Do(ListLinks) Do(ListTriplets) Do(PassPrices<true>) Do(PassPrices<false>) Do(MakeMultipliers) \
      Do(ClearChoices) Do(AskForLink) Do(GrantLink) Do(PriceChoices) Do(BoundNode) Do(SumStretch)

}  // namespace kaldi::internal::assign
