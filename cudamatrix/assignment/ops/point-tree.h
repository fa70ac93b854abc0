// The points of one frame as a k-d tree with no pointers. The middle point of a range splits it.
#pragma once

#include "base/portable-math.h"

namespace kaldi::internal::assign {

constexpr int kMostAxes = 3;

/// Axes that a scene lacks are 0.
struct Place {
  double at[kMostAxes];

  CUMATRIX_HOST_DEVICE Place operator+(const Place& b) const {
    return {{at[0] + b.at[0], at[1] + b.at[1], at[2] + b.at[2]}};
  }
  CUMATRIX_HOST_DEVICE Place operator-(const Place& b) const {
    return {{at[0] - b.at[0], at[1] - b.at[1], at[2] - b.at[2]}};
  }
  CUMATRIX_HOST_DEVICE Place operator*(double factor) const {
    return {{at[0] * factor, at[1] * factor, at[2] * factor}};
  }
  CUMATRIX_HOST_DEVICE Place operator*(const Place& b) const {
    return {{at[0] * b.at[0], at[1] * b.at[1], at[2] * b.at[2]}};
  }
  CUMATRIX_HOST_DEVICE double Dot(const Place& b) const {
    return at[0] * b.at[0] + at[1] * b.at[1] + at[2] * b.at[2];
  }
  CUMATRIX_HOST_DEVICE double Squared() const { return Dot(*this); }
};

struct NodeRange {
  int32 begin = 0, end = 0;

  CUMATRIX_HOST_DEVICE int32 Size() const { return end - begin; }
  CUMATRIX_HOST_DEVICE int32 Middle() const { return begin + Size() / 2; }
};

/// The nearest points within a radius, in no order. However crowded a place is, it has only so
/// many.
struct Neighbours {
  static constexpr int32 kMost = 24;

  CUMATRIX_HOST_DEVICE explicit Neighbours(double squared_radius, int32 wanted = kMost)
      : limit(squared_radius), most(wanted) {}

  CUMATRIX_HOST_DEVICE void Offer(int32 node, double squared) {
    if (count < most ? squared > limit : squared >= limit) return;
    const int32 place = count < most ? count++ : farthest;
    nodes[place] = node;
    squares[place] = squared;
    if (count < most) return;
    for (int32 i = 0; i < most; ++i) farthest = squares[i] > squares[farthest] ? i : farthest;
    limit = squares[farthest];
  }
  CUMATRIX_HOST_DEVICE bool MayTake(double squared) const {
    return count < most ? squared <= limit : squared < limit;
  }

  double limit;
  int32 most, count = 0, farthest = 0;
  int32 nodes[kMost];
  double squares[kMost];
};

struct PointTrees {
  static constexpr int32 kLeafSize = 7;

  const Place* places;
  const uint8* split_axes;

  /// Distances count each axis times its weight.
  CUMATRIX_HOST_DEVICE void Search(NodeRange range, const Place& centre, const Place& weights,
                                   Neighbours* found) const {
    struct Postponed {
      int32 begin, end;
      double squared;
    } stack[32];
    const auto offer = [&](int32 n) {
      found->Offer(n, ((places[n] - centre) * weights).Squared());
    };
    for (int depth = 0;;) {
      while (range.Size() > kLeafSize) {
        const int32 middle = range.Middle(), axis = split_axes[middle];
        const double beyond = (centre.at[axis] - places[middle].at[axis]) * weights.at[axis];
        const NodeRange low{range.begin, middle}, high{middle + 1, range.end};
        range = beyond < 0 ? low : high;
        if (!found->MayTake(beyond * beyond)) continue;
        offer(middle);
        stack[depth++] = {beyond < 0 ? high.begin : low.begin, beyond < 0 ? high.end : low.end,
                          beyond * beyond};
      }
      for (int32 n = range.begin; n < range.end; ++n) offer(n);
      while (depth > 0 && !found->MayTake(stack[depth - 1].squared)) --depth;
      if (depth == 0) return;
      --depth;
      range = {stack[depth].begin, stack[depth].end};
    }
  }
};

}  // namespace kaldi::internal::assign
