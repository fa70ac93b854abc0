// Opt-in: fuses your own objective into a swarm's loop. It needs C++20. nvcc compiles it for both
// devices, and any other compiler for the CPU alone.
#pragma once

#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ < 700
#error "A fused objective needs a newer GPU architecture: give nvcc -arch=sm_75 or later."
#endif

#include "cudamatrix/cu-device.h"
#include "cudamatrix/functor-namespace.h"
#include "cudamatrix/swarm/fused-work.h"
#include "cudamatrix/swarm/swarm-lib.h"

#ifdef __CUDACC__
#include "cudamatrix/swarm/gpu/objective.cuh"
#endif

namespace kaldi {
inline namespace CUMATRIX_FUNCTOR_NAMESPACE {

/// Compiles your functor into the swarm's loop. Include `cudamatrix/swarm/swarm-functor.h`, and
/// compile as C++20. To run on a GPU it needs nvcc, with `-arch=sm_75` or later.
///
/// The functor is plain data, which may point to memory on the swarm's device. Its members are
/// `const` and `CUMATRIX_HOST_DEVICE`, and do not throw. It has one of these forms:
///
/// - `Real operator()(const Real* x, int32 dim)`. On a GPU, one thread evaluates a point.
/// - `Total Coordinate(Real x_i, int32 i)`. Many threads add up a term for each dimension.
/// - `Total Term(const Real* x, int32 k)` and `int32 NumTerms(int32 dim)`. Many threads add up the
///   terms, such as one for each datum.
///
/// `Total` is a number, or a struct with a `+` for which `Total{}` adds nothing. An optional
/// `Finish(Total, int32 dim)` turns the sum into the value. Both devices add the terms in the same
/// order.
template <class Real, class Functor>
SwarmObjective<Real> FusedObjective(const Functor& functor) {
  static_assert(std::is_trivially_copyable_v<Functor>, "a GPU gets the functor as bytes");
  auto work = std::make_shared<internal::swarm::FusedWork<Real>>();
  work->SetForCpu(functor);
#ifdef __CUDACC__
  work->SetForGpu(functor);
#else
  work->check = [](const internal::Span<Real>& points) {
    if (internal::IsOnGpu(points.device))
      CUMATRIX_THROW << "FusedObjective: the swarm is on a GPU, so nvcc must compile this call";
  };
#endif
  return SwarmObjective<Real>(std::move(work));
}

}  // namespace CUMATRIX_FUNCTOR_NAMESPACE
}  // namespace kaldi
