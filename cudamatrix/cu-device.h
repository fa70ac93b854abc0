// Choosing the device, and the stream that work goes on.
#pragma once

#include <cstddef>
#include <string>

#include "base/kaldi-types.h"

struct CUstream_st;

namespace kaldi {

/// The same type as cudaStream_t.
using CuStream = CUstream_st*;

/// Bytes of the library's memory pool on the GPU.
struct CuMemoryUsage {
  size_t in_use = 0;
  size_t peak_in_use = 0;  ///< Since the last ReleaseCachedMemory().
  size_t reserved = 0;     ///< In use, or kept for reuse.
};

/// Decides where new Cu objects live, for all threads: on the CPU until a GPU is selected. Objects
/// stay where they were allocated. A process uses one GPU at most.
class CuDevice {
 public:
  static CuDevice& Instantiate();

  /// "yes": a GPU, or an error. "optional": a GPU if one is usable, else the CPU. "wait": as "yes",
  /// but waits while every GPU is busy. "no": the CPU. Logs the outcome.
  void SelectGpuId(const std::string& use_gpu);
  /// The GPU with this CUDA number, or an error.
  void SelectGpuId(int32 gpu_id);

  /// Whether new objects go on a GPU.
  bool Enabled() const;
  /// The number of that GPU, or -1.
  int32 ActiveGpuId() const;
  /// "the CPU", or "GPU 0 (its model)".
  std::string DeviceName() const;
  static bool CompiledWithCuda();

  /// The calling thread's stream: cudaStreamPerThread, or that of a CuStreamGuard.
  CuStream Stream() const;

  /// Seeds the calling thread's generator from rand(), so srand(n) and then this repeats a run.
  void SeedGpu();

  CuMemoryUsage MemoryUsage() const;
  /// Returns freed memory to the driver, for other processes and libraries.
  void ReleaseCachedMemory();

 private:
  CuDevice() = default;
};

/// Waits for the calling thread's GPU work. Call it before another thread uses the results.
void SynchronizeGpu();

/// While it lives, the calling thread's GPU work goes on `stream`. That work follows what the
/// thread queued before, and precedes what it queues afterwards. Without a selected GPU it does
/// nothing.
class CuStreamGuard {
 public:
  explicit CuStreamGuard(CuStream stream);
  ~CuStreamGuard();
  CuStreamGuard(const CuStreamGuard&) = delete;
  CuStreamGuard& operator=(const CuStreamGuard&) = delete;

 private:
  bool active_;
  CuStream previous_ = nullptr;
};

}  // namespace kaldi
