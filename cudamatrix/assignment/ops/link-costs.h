// The costs of steps, as negative logarithms of densities, and the making of a graph from them.
//
// A target belongs to one of a few populations, whose steps are Gaussian and correlated with the
// step before. The likeliest population counts. With lengths as costs, there are no populations.
#pragma once

#include "cudamatrix/assignment/ops/link-graph.h"

namespace kaldi::internal::assign {

constexpr int kMostPopulations = 3;
/// A link goes to one of the next two frames that have detections.
constexpr int kHops = 2;

/// offset + rate * a squared length.
struct Parabola {
  double offset = portable::kInfinity<double>, rate = 0;

  CUMATRIX_HOST_DEVICE double At(double squared) const { return offset + rate * squared; }
};

/// Of steps from one frame to a later one.
struct StepCosts {
  NodeRange nodes;  ///< Of the other frame. It is empty if no link may go there.
  Place drift{}, weights{{1, 1, 1}};
  Parabola populations[kMostPopulations];
  double misses = 0;
  double length_weight = -1;  ///< If it is 0 or more, lengths are the costs.
  /// The gate, which with `is_plain_gate` takes no account of drift and weights.
  double squared_radius = 0;
  bool is_plain_gate = false, bridges = false;

  CUMATRIX_HOST_DEVICE Place StepOf(const Place& from, const Place& to) const {
    return (to - from - drift) * weights;
  }
  CUMATRIX_HOST_DEVICE double Of(const Place& step) const {
    if (length_weight >= 0) return misses + length_weight * std::sqrt(step.Squared());
    double least = portable::kInfinity<double>;
    for (const Parabola& each : populations) {
      const double cost = each.At(step.Squared());
      least = cost < least ? cost : least;
    }
    return misses + least;
  }
  CUMATRIX_HOST_DEVICE void Gate(const PointTrees& trees, const Place& from,
                                 Neighbours* found) const {
    trees.Search(nodes, is_plain_gate ? from : from + drift,
                 is_plain_gate ? Place{{1, 1, 1}} : weights, found);
  }
};

/// Of a step that follows another.
struct SequelCosts {
  double slopes[kMostPopulations] = {};
  Parabola residuals[kMostPopulations];
  double unknown_motion = 0;  ///< With lengths, what stands for the bend beside a missed frame.

  /// All that depends on the first step alone.
  struct After {
    Place step;
    double doubts[kMostPopulations];
  };

  CUMATRIX_HOST_DEVICE static After Following(const StepCosts& in, const Place& step) {
    After after{step, {}};
    const double least = in.Of(step) - in.misses;
    for (int k = 0; k < kMostPopulations; ++k)
      after.doubts[k] = in.populations[k].At(step.Squared()) - least;
    return after;
  }

  CUMATRIX_HOST_DEVICE double Of(const StepCosts& in, const After& after, const StepCosts& out,
                                 const Place& step) const {
    if (out.length_weight >= 0) {
      return out.Of(step) + (in.bridges || out.bridges ? unknown_motion
                                                       : std::sqrt((step - after.step).Squared()));
    }
    double least = portable::kInfinity<double>;
    for (int k = 0; k < kMostPopulations && after.doubts[k] < portable::kInfinity<double>; ++k) {
      const double cost =
          after.doubts[k] + residuals[k].At((step - after.step * slopes[k]).Squared());
      least = cost < least ? cost : least;
    }
    return out.misses + least;
  }
};

/// Counts each node's links into first_out, or once those are places, lists them.
struct ListLinks {
  PointTrees trees;
  StepCosts out[kHops];
  LinkGraph graph;
  bool only_counts;

  CUMATRIX_HOST_DEVICE void operator()(int32 node) const {
    const Place from = trees.places[node];
    int32 link = only_counts ? 0 : graph.first_out[node];
    for (const StepCosts& steps : out) {
      Neighbours found(steps.squared_radius);
      steps.Gate(trees, from, &found);
      for (int32 i = 0; i < found.count && !only_counts; ++i) {
        graph.tails[link + i] = node;
        graph.heads[link + i] = found.nodes[i];
        graph.costs[link + i] =
            static_cast<float>(steps.Of(steps.StepOf(from, trees.places[found.nodes[i]])));
      }
      link += found.count;
    }
    if (only_counts) graph.first_out[node] = link;
  }
};

/// Likewise for the triplets.
struct ListTriplets {
  const Place* places;
  StepCosts in[kHops], out[kHops];
  SequelCosts sequels[kHops][kHops];
  LinkGraph graph;
  bool only_counts;

  CUMATRIX_HOST_DEVICE void operator()(int32 node) const {
    const NodeRange ins = graph.Into(node), outs = graph.OutOf(node);
    const Place here = places[node];
    int64 next = only_counts ? 0 : graph.first_triplet[node];
    for (int32 i = ins.begin; i < ins.end; ++i) {
      const int32 tail = graph.tails[graph.ins[i]];
      const int back = tail >= in[0].nodes.begin ? 0 : 1;
      const SequelCosts::After after =
          SequelCosts::Following(in[back], in[back].StepOf(places[tail], here));
      for (int32 link = outs.begin; link < outs.end; ++link) {
        const int32 head = graph.heads[link];
        const int on = head < out[0].nodes.end ? 0 : 1;
        const auto cost = static_cast<float>(
            sequels[back][on].Of(in[back], after, out[on], out[on].StepOf(here, places[head])));
        if (!(cost < graph.costs[link] + graph.turn)) continue;
        if (!only_counts)
          graph.triplets[next] = {Triplet::SlotsOf(i - ins.begin, link - outs.begin), cost};
        ++next;
      }
    }
    if (only_counts) graph.first_triplet[node] = next;
  }
};

}  // namespace kaldi::internal::assign
