// An objective functor with its type erased, so that the solver is compiled once.
#pragma once

#include "cudamatrix/swarm/cpu-evaluate.h"
#include "cudamatrix/swarm/cpu-steps.h"
#include "cudamatrix/swarm/gpu/steps.h"

namespace kaldi::internal::swarm {

template <class Real>
struct FusedWork {
  /// Throws unless the functor can take these points.
  std::function<void(const Span<Real>& points)> check = [](const Span<Real>& /*points*/) {};
  RowEvaluator<Real> on_cpu;
  std::function<void(const Span<Real>& points, Real* values)> evaluate_on_gpu;
  std::function<FlightLog<Real>(const Flight<Real>& flight)> fly_on_gpu;

  template <class Functor>
  void SetForCpu(const Functor& functor) {
    on_cpu.evaluate = [functor](const Span<Real>& points, int64 begin, int64 end, Real* values) {
      EvaluateRows(functor, points, begin, end, values);
    };
    on_cpu.weight = [functor](int32 dim) {
      return std::max(dim, Terms<Real, Functor>(functor, dim).Count());
    };
  }

  template <class Functor>
  void SetForGpu(const Functor& functor) {
    evaluate_on_gpu = [functor](const Span<Real>& points, Real* values) {
      GpuObjective<Real, Functor>::Evaluate(functor, points, values);
    };
    fly_on_gpu = [functor](const Flight<Real>& flight) {
      return GpuObjective<Real, Functor>::Fly(functor, flight);
    };
  }
};

}  // namespace kaldi::internal::swarm
