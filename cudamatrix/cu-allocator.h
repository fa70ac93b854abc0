// Kaldi's names for the state of GPU memory. CuDevice has the rest.
#pragma once

#include <string>

#include "cudamatrix/cu-device.h"

namespace kaldi {

/// Describes the selected GPU's memory, and gives it in bytes where a pointer is not null.
std::string GetFreeGpuMemory(int64* free, int64* total);

/// Accepts Kaldi's options, so that scripts which pass them still run. The pool needs no tuning.
template <class Options>
void RegisterCuAllocatorOptions(Options* options) {
  static bool cache_memory = true;
  static float memory_proportion = 0.5;
  options->Register("cuda-cache-memory", &cache_memory,
                    "Ignored: freed GPU memory is always kept for reuse");
  options->Register("cuda-memory-proportion", &memory_proportion,
                    "Ignored: the GPU memory pool grows on demand");
}

}  // namespace kaldi
