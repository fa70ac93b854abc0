// Launches the kernels of an objective functor that nvcc compiles.
#pragma once

#include "cudamatrix/gpu/launch.cuh"
#include "cudamatrix/swarm/cuda/flight.cuh"
#include "cudamatrix/swarm/cuda/resident.cuh"
#include "cudamatrix/swarm/gpu/launches.h"

namespace kaldi::internal::swarm {

template <class Kernel>
class CompiledKernel {
 public:
  explicit CompiledKernel(Kernel kernel) : kernel_(kernel) {}

  int MaxClusterBlocks(int threads) const {
    return gpu::Card::Current().MaxClusterBlocks(gpu::AddressOf(kernel_), threads);
  }
  int64 ResidentBlocks(int threads) const { return gpu::ResidentBlocks(kernel_, threads); }

  template <class... Arguments>
  void LaunchWith(const gpu::Grid& grid, const Arguments&... arguments) const {
    if (grid.is_together)
      return gpu::LaunchTogether(kernel_, grid.blocks, grid.threads, arguments...);
    if (grid.cluster == 1) return gpu::Launch(kernel_, grid.blocks, grid.threads, arguments...);
    cudaLaunchAttribute cluster{};
    cluster.id = cudaLaunchAttributeClusterDimension;
    cluster.val.clusterDim = {static_cast<unsigned>(grid.cluster), 1, 1};
    gpu::Check(gpu::LaunchWith(cluster, kernel_, grid.blocks, grid.threads, gpu::CurrentStream(),
                               arguments...),
               "launching a kernel");
  }

 private:
  Kernel kernel_;
};

template <class Real, class Functor>
void GpuObjective<Real, Functor>::Evaluate(const Functor& functor, const Span<Real>& points,
                                           Real* values) {
  LaunchEvaluation(CompiledKernel(&EvaluateKernel<Real, Functor>),
                   Terms<Real, Functor>(functor, points.cols), points, values);
}

template <class Real, class Functor>
FlightLog<Real> GpuObjective<Real, Functor>::Fly(const Functor& functor,
                                                 const Flight<Real>& flight) {
  const CompiledKernel resident(&ResidentKernel<Real, Functor>);
  const CompiledKernel in_memory(&FlightKernel<Real, Functor>);
  return *LaunchFlight(
      flight, Terms<Real, Functor>(functor, flight.move.positions.cols), [&] { return &resident; },
      [&] { return &in_memory; });
}

}  // namespace kaldi::internal::swarm
