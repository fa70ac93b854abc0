#pragma once

#include <string>
#include <vector>

#include "cudamatrix/gpu/loaded-kernel.h"

namespace kaldi::internal::fusion {

/// The kernels of what WriteKernels() gave, on the active GPU: from this process's memory, from the
/// disk, or from NVRTC. One is null if it needs NVRTC and there is none.
std::vector<const gpu::LoadedKernel*> KernelsOf(const std::vector<std::string>& sources);

}  // namespace kaldi::internal::fusion
