// A swarm's work on the GPU. It names no CUDA header, so that any compiler can call it.
#pragma once

#include <vector>

#include "cudamatrix/swarm/ops/state.h"

namespace kaldi::internal::swarm {

/// For each iteration flown and then each swarm, the best value if it is new, and else infinity.
template <class Real>
using FlightLog = std::vector<Real>;

/// As CpuSteps.
template <class Real>
struct GpuSteps {
  static void MoveAll(const Move<Real>& move);
  static void FindLeaders(const FindLeader<Real>& find, int32 rows);
  static void FindChampions(const FindLeader<Real>& find, int32 swarms);
  static void UpdateBests(const Span<Real>& positions, const Real* values,
                          const Bests<Real>& bests);
};

/// The library has it for the built-in functions, and objective.cuh for any other.
template <class Real, class Functor>
struct GpuObjective {
  static void Evaluate(const Functor& functor, const Span<Real>& points, Real* values);
  /// It waits for the device.
  static FlightLog<Real> Fly(const Functor& functor, const Flight<Real>& flight);
};

}  // namespace kaldi::internal::swarm
