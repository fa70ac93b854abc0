// The two ways to raise the lower bound of a multi-frame assignment.
#pragma once

#include <memory>

#include "cudamatrix/assignment/cost-source.h"
#include "cudamatrix/assignment/multiframe.h"

namespace kaldi::internal::assign {

class DualMethod {
 public:
  explicit DualMethod(const ProblemSize& size)
      : size_(size), links_(*size.device, size.OwnLinks(), size.points, size.points) {}
  DualMethod(const DualMethod&) = delete;
  DualMethod& operator=(const DualMethod&) = delete;
  virtual ~DualMethod() = default;

  /// Updates every link. False if that proves the problem infeasible.
  virtual bool Sweep(double temperature) = 0;
  /// For each point of each frame. After an exact sweep their sum is a bound, but for rounding.
  virtual std::vector<double> Multipliers() const;
  /// Each link's permutation in turn, from the last exact sweep.
  std::vector<int32> Successors() const;

 protected:
  /// The first status of these links that is not kOptimal, if there is one.
  AssignmentStatus StatusOf(Selection chosen) const;
  /// Given each rank's status. It throws if sums have overflowed.
  bool AreAllFeasible(AssignmentStatus own) const;

  const ProblemSize size_;
  OwnedMatchings links_;  ///< Of this rank.
};

/// There are two frames or more.
template <class Real>
std::unique_ptr<DualMethod> StartMethod(MultiframeMethod method, const CostSource<Real>& costs);

/// The most that SolveMultiframe allocates on this rank.
double BytesToSolve(const ProblemSize& size, MultiframeMethod method, size_t real_bytes);

}  // namespace kaldi::internal::assign
