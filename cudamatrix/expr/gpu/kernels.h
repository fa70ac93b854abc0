#pragma once

#include <string>
#include <vector>

#include "cudamatrix/expr/gpu/prelude.h"
#include "cudamatrix/gpu/loaded-kernel.h"

namespace kaldi::internal::fusion {

/// The kernels of what WriteKernels() gave, on the active GPU: from this process's memory, from the
/// disk, or from NVRTC. One is null if it needs NVRTC and there is none.
std::vector<const gpu::LoadedKernel*> KernelsOf(const std::vector<std::string>& sources);
/// The same for an instance of a template, such as "Kernel<float>", after any prelude.
const gpu::LoadedKernel* KernelOf(const Prelude& prelude, const std::string& source,
                                  const std::string& instance);

}  // namespace kaldi::internal::fusion
