// Takes the place of a swarm's kernels in a build without the toolkit.
#include "cudamatrix/swarm/gpu/steps.h"

#include "cudamatrix/no-gpu/backend.h"
#include "cudamatrix/swarm/ops/functions.h"

namespace kaldi::internal::swarm {

template <class Real>
void GpuSteps<Real>::MoveAll(const Move<Real>&) {
  Refuse();
}
template <class Real>
void GpuSteps<Real>::FindLeaders(const FindLeader<Real>&, int32) {
  Refuse();
}
template <class Real>
void GpuSteps<Real>::FindChampions(const FindLeader<Real>&, int32) {
  Refuse();
}
template <class Real>
void GpuSteps<Real>::UpdateBests(const Span<Real>&, const Real*, const Bests<Real>&) {
  Refuse();
}
template <class Real, class Functor>
void GpuObjective<Real, Functor>::Evaluate(const Functor&, const Span<Real>&, Real*) {
  Refuse();
}
template <class Real, class Functor>
FlightLog<Real> GpuObjective<Real, Functor>::Fly(const Functor&, const Flight<Real>&) {
  Refuse();
}

template struct GpuSteps<float>;
template struct GpuSteps<double>;
CUMATRIX_COMPILE_SWARM_FUNCTIONS

}  // namespace kaldi::internal::swarm
