// Kaldi's names for the allocator. They lead to CuDevice's pool, which needs no tuning.
#pragma once

#include <queue>
#include <string>

#include "itf/options-itf.h"
#include "util/stl-utils.h"

namespace kaldi {

/// Describes the selected GPU's memory, and gives it in bytes where a pointer is not null.
std::string GetFreeGpuMemory(int64* free, int64* total);

/// None of these changes anything. They let Kaldi's programs and scripts run.
struct CuAllocatorOptions {
  bool cache_memory = true;
  float memory_proportion = 0.5;
  int32 num_subregions = 20;

  template <class Options>
  void Register(Options* options) {
    options->Register("cuda-cache-memory", &cache_memory,
                      "Ignored: freed GPU memory is always kept for reuse");
    options->Register("cuda-memory-proportion", &memory_proportion,
                      "Ignored: the GPU memory pool grows on demand");
  }
  void Check() const {}
};
inline CuAllocatorOptions g_allocator_options;

template <class Options>
void RegisterCuAllocatorOptions(Options* options) {
  g_allocator_options.Register(options);
}

/// Any thread may call any of these. CuDevice describes them.
class CuMemoryAllocator {
 public:
  static void* Malloc(size_t bytes);
  static void* MallocPitch(size_t row_bytes, size_t rows, size_t* pitch);
  static void Free(void* memory);
  static void* MallocLocking(size_t bytes) { return Malloc(bytes); }
  static void* MallocPitchLocking(size_t row_bytes, size_t rows, size_t* pitch) {
    return MallocPitch(row_bytes, rows, pitch);
  }
  static void FreeLocking(void* memory) { Free(memory); }

  static void PrintMemoryUsage();
  static size_t GetAllocatedMemory();
  static size_t GetMaxAllocatedMemory();
  static void SetOptions(const CuAllocatorOptions& /*options*/) {}
};
inline CuMemoryAllocator g_cuda_allocator;

}  // namespace kaldi
