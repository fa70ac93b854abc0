// The one place that chooses between the CPU and a GPU.
#pragma once

#include "cudamatrix/cu-common.h"
#include "cudamatrix/gpu/patterns.h"
#include "cudamatrix/gpu/runtime.h"
#include "cudamatrix/profile.h"

namespace kaldi::internal {

/// Returns on_cpu() or on_gpu(), as the job's device asks.
template <class OnCpu, class OnGpu>
auto OnDevice(const Job& job, const OnCpu& on_cpu, const OnGpu& on_gpu) {
  if (!job.device->IsGpu()) return on_cpu();
  const gpu::ActiveGpu active(*job.device);
  const ProfileScope profile(job.device, job.call);
  return on_gpu();
}

/// Returns work(the patterns of the job's device).
template <class Work>
auto OnDevice(CuTraits /*traits*/, const Job& job, const Work& work) {
  return OnDevice(
      job, [&] { return work(Cpu{}); }, [&] { return work(Gpu{}); });
}

// For shortcuts that only one device has. `work` returns false if it declines, and so do these if
// the job is on the other device.
template <class Work>
bool TryOnCpu(const Job& job, const Work& work) {
  return !job.device->IsGpu() && work();
}
template <class Work>
bool TryOnGpu(const Job& job, const Work& work) {
  return OnDevice(
      job, [] { return false; }, work);
}

}  // namespace kaldi::internal
