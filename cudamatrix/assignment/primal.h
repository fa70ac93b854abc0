// Solutions of a multi-frame assignment: their prices, and the moves that improve them.
#pragma once

#include <vector>

#include "cudamatrix/assignment/cost-source.h"

namespace kaldi::internal::assign {

struct Price {
  int64 forbidden = 0;  ///< How many terms are infinite.
  double finite = 0;    ///< The sum of the others.

  double Total() const { return forbidden > 0 ? kInfinity<double> : finite; }
  bool operator<(const Price& other) const {
    return forbidden != other.forbidden ? forbidden < other.forbidden : finite < other.finite;
  }
};

struct PricedTracks {
  std::vector<int32> points;  ///< For each frame in turn, every track's point.
  std::vector<double> terms;  ///< Likewise for each link, what PriceTracks gives.
  Price price;

  Permutations AsPermutations(int32 side) const;
};

/// `successors` is each link's permutation in turn.
template <class Real>
PricedTracks Follow(const CostSource<Real>& costs, const std::vector<int32>& successors);

/// For this rank's links, successors that link each point to the one of its own number.
std::vector<int32> StraightLinks(const ProblemSize& size);

/// Replaces such successors by the shortest links between points, or else by those with the
/// cheapest pairs. An interruption leaves permutations.
template <class Real>
void GuessLinks(const CostSource<Real>& costs, std::vector<int32>* successors);

/// Repeats cuts and frame moves until neither gains, or `is_late` says so. An interruption leaves
/// the tracks of the last whole round.
template <class Real>
void Improve(const CostSource<Real>& costs, const std::function<bool()>& is_late,
             PricedTracks* tracks);

}  // namespace kaldi::internal::assign
