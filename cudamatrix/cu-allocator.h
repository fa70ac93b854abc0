#pragma once

#include <queue>
#include <string>

#include "itf/options-itf.h"
#include "util/stl-utils.h"

namespace kaldi {

/// # Kaldi's allocator
///
/// These are Kaldi's names for CuDevice's memory pool, which needs no tuning.

/// Describes the selected GPU's free and total memory. Where a pointer is not null, it receives
/// that number of bytes.
std::string GetFreeGpuMemory(int64* free, int64* total);

/// These exist so that Kaldi's programs and scripts run. `cache_memory`, `memory_proportion` and
/// `num_subregions` change nothing.
struct CuAllocatorOptions {
  bool cache_memory = true;
  float memory_proportion = 0.5;
  int32 num_subregions = 20;

  /// Registers `--cuda-cache-memory` and `--cuda-memory-proportion`, which are ignored.
  template <class Options>
  void Register(Options* options) {
    options->Register("cuda-cache-memory", &cache_memory,
                      "Ignored: freed GPU memory is always kept for reuse");
    options->Register("cuda-memory-proportion", &memory_proportion,
                      "Ignored: the GPU memory pool grows on demand");
  }
  /// Does nothing.
  void Check() const {}
};
/// The global options, which have no effect.
inline CuAllocatorOptions g_allocator_options;

/// Registers those options.
template <class Options>
void RegisterCuAllocatorOptions(Options* options) {
  g_allocator_options.Register(options);
}

/// Raw memory from CuDevice's pool. Any thread may call any of these.
class CuMemoryAllocator {
 public:
  /// The same as CuDevice's members of these names. The `Locking` forms are no different.
  static void* Malloc(size_t bytes);
  static void* MallocPitch(size_t row_bytes, size_t rows, size_t* pitch);
  static void Free(void* memory);
  static void* MallocLocking(size_t bytes) { return Malloc(bytes); }
  static void* MallocPitchLocking(size_t row_bytes, size_t rows, size_t* pitch) {
    return MallocPitch(row_bytes, rows, pitch);
  }
  static void FreeLocking(void* memory) { Free(memory); }

  /// Logs the size of the pool.
  static void PrintMemoryUsage();
  /// The bytes that are in use, and the most that have been.
  static size_t GetAllocatedMemory();
  static size_t GetMaxAllocatedMemory();
  /// Does nothing.
  static void SetOptions(const CuAllocatorOptions& /*options*/) {}
};
/// Kaldi's instance of the allocator.
inline CuMemoryAllocator g_cuda_allocator;

}  // namespace kaldi
