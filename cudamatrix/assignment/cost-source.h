// All that the solvers ask of a problem's costs.
#pragma once

#include <string>
#include <utility>

#include "cudamatrix/assignment/multiframe-costs.h"
#include "cudamatrix/assignment/ops/triplet-programs.h"
#include "cudamatrix/assignment/workspace.h"

namespace kaldi::internal::assign {

struct ProblemSize {
  const Device* device;
  int32 frames, points;
  Communicator ranks = {};

  int32 NumLinks() const { return frames - 1; }
  int32 NumSlices() const { return frames > 2 ? frames - 2 : 0; }
  // What this rank holds. Its links start where its slices do, and only the last has none after it.
  int32 FirstOwn() const { return static_cast<int32>(FrameShareOf(ranks, frames).triplets.first); }
  int32 OwnLinks() const { return static_cast<int32>(FrameShareOf(ranks, frames).pairs.count); }
  int32 OwnSlices() const { return static_cast<int32>(FrameShareOf(ranks, frames).triplets.count); }
  bool HasRankBefore() const { return OwnSlices() > 0 && FirstOwn() > 0; }
  bool HasRankAfter() const { return OwnSlices() > 0 && OwnLinks() == OwnSlices(); }
  int32 OwnerOfLink(int32 link) const;

  /// Such as "a problem of 20 frames of 60 points".
  std::string Text() const;
  /// Throws unless both are positive, and their product fits an index.
  void Check() const;
};

/// Slices, links and frames count from this rank's first.
template <class Real>
class CostSource {
 public:
  CostSource(ProblemSize problem, Stack<Real> pair_costs)
      : size(std::move(problem)), pairs(pair_costs) {}
  CostSource(const CostSource&) = delete;
  CostSource& operator=(const CostSource&) = delete;
  virtual ~CostSource() = default;

  /// results(j, k) = the soft minimum over i of y[i, j, k] + addend(i, j)
  virtual void Forward(Selection slices, Real temperature, Stack<Real> addend,
                       Stack<Real> results) const = 0;
  /// results(i, j) = the soft minimum over k of y[i, j, k] + addend(j, k)
  virtual void Backward(Selection slices, Real temperature, Stack<Real> addend,
                        Stack<Real> results) const = 0;
  virtual void ForwardInDouble(int32 slice, Stack<double> addend, Stack<double> results) const = 0;

  virtual void WriteAll(Stack<Real> tensor) const = 0;
  virtual void Price(Stack<int32> points, Stack<double> prices) const = 0;
  virtual void Price(Stack<int32> points, const Moves& moves, Stack<Real> terms) const = 0;
  /// As Points::axes. It has no data unless the costs come from points.
  virtual Stack<double> Positions() const { return {}; }

  Tracks<Real> TracksOf(Stack<int32> points) const {
    return {size.OwnLinks(), size.OwnSlices(), points, pairs};
  }

  const ProblemSize size;
  const Stack<Real> pairs;
};

/// What FindFault found in this rank's pairs or triplets, which have 3 or 4 axes. Throws if it is
/// anything.
void ReportFault(uint64 code, const ProblemSize& size, int32 axes, double largest);

/// Checks the shape and values of the pairs, which may be empty.
template <class Real>
Stack<Real> CheckedPairs(const char* call, const ProblemSize& size, const Span<Real>& pairs);

/// Throws unless there are up to three columns, of modest size.
void CheckPositions(const MatrixBase<double>& positions);

/// PointCosts, where a link also costs its length times the weight.
template <class Real>
MultiframeCosts<Real> WeightedPointCosts(const MatrixBase<double>& positions,
                                         int32 points_per_frame, double distance_weight);

}  // namespace kaldi::internal::assign
