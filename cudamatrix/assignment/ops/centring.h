// Moves optimal duals to the middle of all optimal duals, by way of all-pairs shortest paths over
// the slacks. Floyd and Warshall's method takes kPivots pivots to each pass over the distances.
#pragma once

#include "cudamatrix/assignment/ops/link-updates.h"

namespace kaldi::internal::assign {

constexpr int32 kPivots = 32;

/// What a line program with a plain minimum starts from.
template <class T, int kNeighbours>
struct MinimumProgram {
  using Reducer = Minimum<T>;
  static constexpr bool kAlong = false;
  static constexpr int kWidth = kNeighbours;
  CUMATRIX_HOST_DEVICE static Reducer ReducerOf(int32 /*slice*/) { return {}; }
};

/// D(i, r) = the slack of row i in the column of row r.
template <class Real>
struct StartDistances {
  Stack<Real> costs, distances;
  Matchings duals;

  CUMATRIX_HOST_DEVICE void operator()(int32 slice, int32 i, int32 r) const {
    const Real slack = SlackOf(costs, duals, slice, i, duals.columns(slice, 0, r));
    distances(slice, i, r) = i != r && slack > 0 ? slack : 0;
  }
};

/// The longest finite edge into each row.
template <class Real>
struct FindLongestEdges : MinimumProgram<Real, 1> {
  Stack<Real> distances, longest;

  CUMATRIX_HOST_DEVICE Real Term(Line line, int32 along) const {
    const Real length = distances(line.slice, along, line.across);
    return length < kInfinity<Real> ? -length : 0;
  }
  CUMATRIX_HOST_DEVICE void Store(Line line, Real negated) const {
    longest(line.slice, 0, line.across) = -negated;
  }
};

template <class Real>
struct Pivots {
  int32 first, count;
  Stack<Real> distances;
  Stack<Real> among;         ///< The shortest paths between them.
  Stack<Real> into, out_of;  ///< A row for each: edges into it, and shortest paths out of it.
};

template <class Real>
struct JoinPivots {
  static constexpr const char* kName = "centring";
  Pivots<Real> pivots;

  /// It is so short that it counts as one step.
  GroupShape Shape(int32 count) const {
    return {count, kPivots * kPivots, sizeof(Real) * kPivots * kPivots, 1};
  }

  template <class ThreadGroup>
  CUMATRIX_HOST_DEVICE bool operator()(ThreadGroup group, int32 item, char* scratch,
                                       Stint /*stint*/) const {
    const Pivots<Real> p = pivots;
    Real* const square = reinterpret_cast<Real*>(scratch);
    const auto for_each_pair = [&](auto visit) {
      group.ForEach(p.count * kPivots, [&](int32 n) {
        if (n % kPivots < p.count) visit(n / kPivots, n % kPivots, square[n]);
      });
    };
    for_each_pair(
        [&](int32 i, int32 r, Real& d) { d = p.distances(item, p.first + i, p.first + r); });
    for (int32 k = 0; k < p.count; ++k) {
      // Row k and column k, which others read, cannot get shorter.
      for_each_pair([&](int32 i, int32 r, Real& d) {
        const Real through = square[i * kPivots + k] + square[k * kPivots + r];
        if (through < d) d = through;
      });
    }
    for_each_pair([&](int32 i, int32 r, Real& d) { p.among(item, i, r) = d; });
    return true;
  }
};

template <class Real>
struct LeavePivots : MinimumProgram<Real, 1> {
  Pivots<Real> pivots;

  CUMATRIX_HOST_DEVICE Real Term(Line line, int32 last) const {
    return pivots.among(line.slice, line.fixed, last) +
           pivots.distances(line.slice, pivots.first + last, line.across);
  }
  CUMATRIX_HOST_DEVICE void Store(Line line, Real shortest) const {
    pivots.out_of(line.slice, line.fixed, line.across) = shortest;
    pivots.into(line.slice, line.fixed, line.across) =
        pivots.distances(line.slice, line.across, pivots.first + line.fixed);
  }
};

/// D(i, r) = min(D(i, r), the shortest way through a pivot)
template <class Real>
struct PassThroughPivots : MinimumProgram<Real, 4> {
  Pivots<Real> pivots;

  CUMATRIX_HOST_DEVICE Real Term(Line line, int32 pivot) const {
    return pivots.into(line.slice, pivot, line.fixed) +
           pivots.out_of(line.slice, pivot, line.across);
  }
  CUMATRIX_HOST_DEVICE void Store(Line line, Real shortest) const {
    Real& known = pivots.distances(line.slice, line.fixed, line.across);
    known = op::Min<Real>::Add(known, shortest);
  }
};

/// Capping the distances at the longest edge is the same as capping the forbidden edges.
template <class Real>
struct CentreDuals {
  Stack<Real> distances, longest;
  Matchings duals;
  int32 side;

  CUMATRIX_HOST_DEVICE void operator()(int32 slice, int32 /*row*/, int32 i) const {
    Real cap = 0;
    for (int32 r = 0; r < side; ++r) cap = op::Max<Real>::Add(cap, longest(slice, 0, r));
    double lead = 0;
    for (int32 r = 0; r < side; ++r) {
      lead += double{op::Min<Real>::Add(cap, distances(slice, i, r))} -
              double{op::Min<Real>::Add(cap, distances(slice, r, i))};
    }
    const double shift = lead / (2.0 * side);
    duals.u(slice, 0, i) += shift;
    duals.v(slice, 0, duals.columns(slice, 0, i)) -= shift;
  }
};

}  // namespace kaldi::internal::assign
