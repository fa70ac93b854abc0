// The maths that updates a batch of links, once the triplets have been reduced to pairs.
#pragma once

#include "cudamatrix/assignment/ops/augmenting-paths.h"

namespace kaldi::internal::assign {

/// Links, of which the first has no triplet before it and the last has none after it.
struct Links {
  Selection chosen;
  int32 total;

  CUMATRIX_HOST_DEVICE bool IsFirst(int32 slice) const { return chosen[slice] == 0; }
  CUMATRIX_HOST_DEVICE bool IsLast(int32 slice) const { return chosen[slice] == total - 1; }
};

/// y = weight * x
template <class Real>
struct WeighPairs {
  Stack<Real> x, y;
  Real weight;

  CUMATRIX_HOST_DEVICE void operator()(int32 slice, int32 i, int32 j) const {
    y(slice, i, j) = weight * x.OrZero(slice, i, j);
  }
};

/// C - u - v, which is infinite where C is.
template <class Real>
CUMATRIX_HOST_DEVICE Real SlackOf(const Stack<Real>& costs, const Matchings& duals, int32 slice,
                                  int32 i, int32 j) {
  const Real cost = costs(slice, i, j);
  const auto slack = static_cast<Real>(cost - duals.u(slice, 0, i) - duals.v(slice, 0, j));
  return cost < kInfinity<Real> ? slack : cost;
}

template <class Real>
struct SubtractDuals {
  Stack<Real> costs;
  Matchings duals;

  CUMATRIX_HOST_DEVICE void operator()(int32 slice, int32 i, int32 j) const {
    costs(slice, i, j) = SlackOf(costs, duals, slice, i, j);
  }
};

/// The state of the block ascent. While a link is updated, its b holds f and its a holds g.
template <class Real>
struct Messages {
  Links links;
  Stack<Real> a, b;

  CUMATRIX_HOST_DEVICE Real F(int32 slice, int32 i, int32 j) const {
    return links.IsFirst(slice) ? 0 : b(slice, i, j);
  }
  CUMATRIX_HOST_DEVICE Real G(int32 slice, int32 i, int32 j) const {
    return links.IsLast(slice) ? 0 : a(slice, i, j);
  }
};

/// C = x + f + g
template <class Real>
struct CollectCosts {
  Messages<Real> messages;
  Stack<Real> pairs, costs;

  CUMATRIX_HOST_DEVICE void operator()(int32 slice, int32 i, int32 j) const {
    costs(slice, i, j) =
        pairs.OrZero(slice, i, j) + messages.F(slice, i, j) + messages.G(slice, i, j);
  }
};

/// Hands the slack to the triplets on either side.
template <class Real>
struct ShareSlack {
  Messages<Real> messages;
  Stack<Real> costs;
  Matchings duals;

  CUMATRIX_HOST_DEVICE void operator()(int32 slice, int32 i, int32 j) const {
    const Links& links = messages.links;
    const Real backward = links.IsFirst(slice) ? 0 : links.IsLast(slice) ? 1 : Real{0.5};
    const Real slack = SlackOf(costs, duals, slice, i, j);
    const Real b = backward * slack - messages.F(slice, i, j);
    const Real a = (1 - backward) * slack - messages.G(slice, i, j);
    messages.b(slice, i, j) = slack < kInfinity<Real> ? b : slack;
    messages.a(slice, i, j) = slack < kInfinity<Real> ? a : slack;
  }
};

/// Half of a Sinkhorn step: u from v if kOfRows, and otherwise v from u.
template <class Real, bool kOfRows>
struct SoftenDuals {
  using Reducer = SoftMinimum<Real>;
  static constexpr bool kAlong = kOfRows;
  static constexpr int kWidth = 1;

  Links links;
  Reducer at_ends, inside;
  Stack<Real> costs;
  Stack<double> given, updated;

  CUMATRIX_HOST_DEVICE Reducer ReducerOf(int32 slice) const {
    return links.IsFirst(slice) || links.IsLast(slice) ? at_ends : inside;
  }
  CUMATRIX_HOST_DEVICE Real Term(Line line, int32 along) const {
    const Real cost =
        kOfRows ? costs(line.slice, line.across, along) : costs(line.slice, along, line.across);
    return cost - static_cast<Real>(given(line.slice, 0, along));
  }
  CUMATRIX_HOST_DEVICE void Store(Line line, Real dual) const {
    updated(line.slice, 0, line.across) = dual;
  }
};

/// A step of the certificate's dynamic programme: adds a link's pair costs to the best costs so
/// far, and takes off the multipliers of the points that it reaches.
template <class Real>
struct ExtendTracks {
  bool is_first;
  Stack<Real> pairs;  ///< These and the multipliers start at the link.
  Stack<double> multipliers, best;

  CUMATRIX_HOST_DEVICE void operator()(int32 /*slice*/, int32 i, int32 j) const {
    const double before = is_first ? -multipliers(0, 0, i) : best(0, i, j);
    best(0, i, j) = before + pairs.OrZero(0, i, j) - multipliers(1, 0, j);
  }
};

}  // namespace kaldi::internal::assign
