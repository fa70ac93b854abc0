// A swarm's steps on the CPU.
#pragma once

#include <functional>

#include "cudamatrix/swarm/ops/state.h"

namespace kaldi::internal::swarm {

/// An objective functor, for the CPU's threads.
template <class Real>
struct RowEvaluator {
  /// values[r] for the rows [begin, end).
  std::function<void(const Span<Real>& points, int64 begin, int64 end, Real* values)> evaluate;
  /// The work of one row of that many dimensions, in elements.
  std::function<int64(int32 dim)> weight;
};

template <class Real>
struct CpuSteps {
  static void MoveAll(const Move<Real>& move);
  static void FindLeaders(const FindLeader<Real>& find, int32 rows);
  /// The leaders of the global topology.
  static void FindChampions(const FindLeader<Real>& find, int32 swarms);
  static void UpdateBests(const Span<Real>& positions, const Real* values,
                          const Bests<Real>& bests);
  static void Evaluate(const RowEvaluator<Real>& evaluator, const Span<Real>& points, Real* values);
  /// Evaluates each piece as soon as it has moved, while it is in the cache.
  static void MoveAndEvaluate(const Move<Real>& move, const RowEvaluator<Real>& evaluator,
                              Real* values);
};

}  // namespace kaldi::internal::swarm
