#include "bin/support/ranks.h"

#include <cstdlib>

#include "base/number-text.h"
#include "cudamatrix/cu-device.h"

namespace kaldi::tool {

void Ranks::SelectGpu(const std::string& use_gpu) const {
  CuDevice::Instantiate().SelectGpuId(use_gpu);
}

void Ranks::Run(const std::function<void()>& work) const {
  Accumulate([&] {
    work();
    return ExactAccumulator();
  });
}

std::optional<Ranks::Launch> Ranks::FindLaunch() {
  const auto number = [](const char* variable) {
    const char* text = std::getenv(variable);
    return text != nullptr ? internal::ParseNumber<int32>(text) : std::nullopt;
  };
  const auto of_several = [](const char* launcher, int32 size, bool has_link) {
    return size == 1 ? std::nullopt : std::optional(Launch{launcher, size, has_link});
  };
  // A batch script has SLURM_NTASKS too, but is one process, and no step of its job.
  std::optional<int32> tasks = number("SLURM_STEP_NUM_TASKS");
  if (!tasks && (number("SLURM_STEP_ID") || number("SLURM_STEPID") || number("SLURM_PROCID") > 0))
    tasks = number("SLURM_NTASKS");
  if (const auto size = number("OMPI_COMM_WORLD_SIZE"))
    return of_several("Open MPI's mpirun", *size, true);
  if (const auto size = number("PMI_SIZE"))
    return of_several("a launcher such as MPICH's mpiexec", *size, true);
  if (number("PMIX_RANK")) return of_several("a PMIx launcher", tasks.value_or(0), true);
  return tasks ? of_several("srun, with no --mpi,", *tasks, false) : std::nullopt;
}

}  // namespace kaldi::tool
