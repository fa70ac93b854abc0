// Choosing the device, and the stream that work goes on.
#pragma once

#include <cstddef>
#include <memory>
#include <string>

#include "base/kaldi-types.h"
#include "base/timer.h"
#include "cudamatrix/cu-allocator.h"
#include "cudamatrix/cu-common.h"
#include "cudamatrix/gpu/types.h"
#include "kernels/span.h"

namespace kaldi {

/// For CuDevice::AccuProfile.
class CuTimer : public Timer {};

/// Decides where new Cu objects live, for all threads: on the CPU until a GPU is selected. Objects
/// stay where they were allocated. Within a CuScope, the queries here describe that scope's device.
class CuDevice {
 public:
  static CuDevice& Instantiate();

  /// "yes": a GPU, or an error. "optional": a GPU if one is usable, else the CPU. "wait": as "yes",
  /// but waits while every GPU is busy. "no": the CPU. Logs the outcome.
  void SelectGpuId(const std::string& use_gpu);
  /// The GPU with this CUDA number, or an error.
  void SelectGpuId(int32 gpu_id);
  /// The same, but returns false in place of the error.
  bool SelectAndInitializeGpuIdWithExistingCudaContext(int32 gpu_id);

  /// Whether new objects go on a GPU.
  bool Enabled() const;
  /// The number of that GPU, or -1.
  int32 ActiveGpuId() const;
  /// "the CPU", or "GPU 0 (its model)".
  std::string DeviceName() const;
  /// Writes the model of any GPU into `size` bytes, cut short if need be.
  void DeviceGetName(char* name, int32 size, int32 gpu_id) const;
  bool IsComputeExclusive() const;
  static bool CompiledWithCuda();
  /// Throws unless a small product on the GPU agrees with the CPU's.
  void CheckGpuHealth() const;

  // Kaldi needs these, so programs call them. Every supported card has doubles, any thread may
  // call at any time, and rows have no alignment.
  bool DoublePrecisionSupported() const { return true; }
  void AllowMultithreading() {}
  int32 GetMatrixAlignment() const { return 1; }

  /// Gives new Cu matrices varying strides, to expose code that assumes one. Returns the old mode.
  bool SetDebugStrideMode(bool mode);

  /// Lets float products on a GPU round their inputs to TF32's 11 bits. Returns `enable`.
  static bool EnableTf32Compute(bool enable = true) { return internal::gpu::use_tf32 = enable; }
  /// The same. No product uses 16-bit floats.
  static void EnableTensorCores(bool enable = true) { internal::gpu::use_tensor_cores = enable; }
  static bool UsesTf32() { return internal::gpu::UsesTf32(); }
  /// Offers those two as options. Set them before other threads multiply.
  template <class Options>
  static void RegisterDeviceOptions(Options* options) {
    options->Register("cuda-use-tf32-compute", &internal::gpu::use_tf32,
                      "Multiply floats as TF32: faster, with 11 bits of each input");
    options->Register("cuda-use-tensor-cores", &internal::gpu::use_tensor_cores,
                      "The same as --cuda-use-tf32-compute");
  }

  // The calling thread's, set to its stream. They need a selected GPU.
  cublasContext* GetCublasHandle() const;
  cusolverDnContext* GetCusolverDnHandle() const;
  cusparseContext* GetCusparseHandle() const;
  /// It follows the last SeedGpu(), or else is seeded from rand(). The library's fills do not use
  /// it.
  curandGenerator_st* GetCurandHandle() const;
  // For cublasGemmEx: CUBLAS_COMPUTE_32F or its TF32 form, and CUBLAS_GEMM_DEFAULT.
  internal::CudaConstant GetCublasComputeType() const { return {UsesTf32() ? 77 : 68}; }
  internal::CudaConstant GetCublasGemmAlgo() const { return {-1}; }

  /// The calling thread's stream: cudaStreamPerThread, or that of a CuScope or a CuStreamGuard.
  CuStream Stream() const;

  /// Seeds the calling thread's generator from rand(), so srand(n) and then this repeats a run.
  void SeedGpu();

  /// Memory where new objects go, usable in the order of the calling thread's stream. Null for 0.
  void* Malloc(size_t bytes);
  /// The same, for rows that each start at a multiple of 256 bytes.
  void* MallocPitch(size_t row_bytes, size_t rows, size_t* pitch);
  /// Takes null, or what one of those two returned.
  void Free(void* memory);

  CuMemoryUsage MemoryUsage() const;
  /// Logs that.
  void PrintMemoryUsage() const;
  /// Returns freed memory to the driver, for other processes and libraries.
  void ReleaseCachedMemory();

  // At a verbose level of 1 or more, each GPU call waits for its work, and its time is recorded.
  /// Records the caller's own work in the same way.
  void AccuProfile(const char* name, const CuTimer& timer);
  /// Logs the records, slowest first, and the memory usage.
  void PrintProfile() const;

 private:
  CuDevice() = default;
};

inline cublasContext* GetCublasHandle() { return CuDevice::Instantiate().GetCublasHandle(); }
inline cusolverDnContext* GetCusolverDnHandle() {
  return CuDevice::Instantiate().GetCusolverDnHandle();
}
inline cusparseContext* GetCusparseHandle() { return CuDevice::Instantiate().GetCusparseHandle(); }
inline curandGenerator_st* GetCurandHandle() { return CuDevice::Instantiate().GetCurandHandle(); }

/// Waits for the calling thread's GPU work. Call it before another thread uses the results.
void SynchronizeGpu();

/// While it lives, the calling thread's new Cu objects go on the given device, its work there goes
/// on the given stream, and that GPU is the current CUDA device. Scopes nest, and each restores
/// what it found. None makes a stream wait, so ordering work between streams is left to the caller.
class CuScope {
 public:
  static constexpr int32 kCpu = -1;

  /// On cudaStreamPerThread.
  explicit CuScope(int32 gpu_id);
  /// The stream belongs to that GPU. It must outlive the scope, but need not outlive the objects.
  CuScope(int32 gpu_id, CuStream stream);
  ~CuScope();
  CuScope(const CuScope&) = delete;
  CuScope& operator=(const CuScope&) = delete;

 private:
  const internal::Device* outer_device_;
  std::unique_ptr<internal::gpu::Scope> on_gpu_;
};

/// While it lives, the calling thread's GPU work goes on `stream`. That work follows what the
/// thread queued before, and precedes what it queues afterwards. Without a selected GPU it does
/// nothing.
class CuStreamGuard {
 public:
  explicit CuStreamGuard(CuStream stream);
  CuStreamGuard(const CuStreamGuard&) = delete;
  CuStreamGuard& operator=(const CuStreamGuard&) = delete;
  ~CuStreamGuard();

 private:
  std::unique_ptr<internal::gpu::Scope> on_gpu_;
};

}  // namespace kaldi
