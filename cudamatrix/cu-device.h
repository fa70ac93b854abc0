/// Include `cudamatrix/cu-device.h`, which `cudamatrix/cu-matrix-lib.h` brings in.
/// [Devices](docs/devices.md) explains how work is queued, and how memory is reused.
///
/// ```cpp
/// CuDevice::Instantiate().SelectGpuId("optional");
/// const int32 gpu_id = CuDevice::Instantiate().ActiveGpuId();  // CuScope::kCpu with no GPU.
/// const CuStream stream = CuDevice::Instantiate().Stream();    // Or any cudaStream_t of yours.
///
/// const CuScope scope(gpu_id, stream);
/// CuMatrix<float> x(1000, 1000);
/// x.SetRandn();
/// KALDI_ASSERT(x.GpuId() == gpu_id);
/// ```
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

/// The timer that CuDevice::AccuProfile takes.
class CuTimer : public Timer {};

/// Decides where new Cu objects are allocated: on the CPU until a GPU is selected. The choice holds
/// for all threads and may change at any time, and objects stay where they were allocated. Within a
/// CuScope, the queries here describe that scope's device.
///
/// The class exists in a build without CUDA too. A CUDA build defines `HAVE_CUDA=1`.
class CuDevice {
 public:
  /// The one instance.
  static CuDevice& Instantiate();

  /// Selects a device, and logs the outcome.
  ///
  /// - "yes": a GPU, or an error that says why there is none.
  /// - "optional": a GPU if one is usable, and otherwise the CPU.
  /// - "wait": as "yes", but it tries again every 5 seconds while every GPU is busy.
  /// - "no": the CPU.
  ///
  /// It takes the GPU that was selected last. The first time, it starts at the current CUDA device
  /// and takes the first that opens. The selected GPU is made current in each thread that calls the
  /// library.
  void SelectGpuId(const std::string& use_gpu);
  /// Selects the GPU with this CUDA device number, or throws.
  void SelectGpuId(int32 gpu_id);
  /// The same, but it returns false instead of throwing.
  bool SelectAndInitializeGpuIdWithExistingCudaContext(int32 gpu_id);

  /// Whether new objects go on a GPU.
  bool Enabled() const;
  /// The number of that GPU, or -1 for the CPU.
  int32 ActiveGpuId() const;
  /// Returns "the CPU", or text such as "GPU 0 (its model)".
  std::string DeviceName() const;
  /// Writes the model name of any GPU into `size` bytes, truncated if necessary.
  void DeviceGetName(char* name, int32 size, int32 gpu_id) const;
  /// Whether the selected GPU is in exclusive compute mode.
  bool IsComputeExclusive() const;
  /// Whether the library was built with CUDA.
  static bool CompiledWithCuda();
  /// Throws unless a small matrix product on the GPU agrees with the CPU's.
  void CheckGpuHealth() const;

  /// Kaldi programs call these, but they have no work to do here. The first is always true, the
  /// second does nothing because any thread may call the library, and the third is always 1.
  bool DoublePrecisionSupported() const { return true; }
  void AllowMultithreading() {}
  int32 GetMatrixAlignment() const { return 1; }

  /// Gives new Cu matrices varying strides, to expose code that assumes a particular one. It
  /// returns the previous mode.
  bool SetDebugStrideMode(bool mode);

  /// # TF32 products
  ///
  /// Float products keep their full precision unless you enable TF32. Set this before other threads
  /// multiply. A repeatable scope ignores it.

  /// Lets float products on a GPU round each input to TF32's 11 bits. It returns `enable`.
  static bool EnableTf32Compute(bool enable = true) { return internal::gpu::use_tf32 = enable; }
  /// Has the same effect. No product uses 16-bit floats.
  static void EnableTensorCores(bool enable = true) { internal::gpu::use_tensor_cores = enable; }
  /// Whether either of those is enabled.
  static bool UsesTf32() { return internal::gpu::UsesTf32(); }
  /// Registers those two as `--cuda-use-tf32-compute` and `--cuda-use-tensor-cores`.
  template <class Options>
  static void RegisterDeviceOptions(Options* options) {
    options->Register("cuda-use-tf32-compute", &internal::gpu::use_tf32,
                      "Multiply floats as TF32: faster, with 11 bits of each input");
    options->Register("cuda-use-tensor-cores", &internal::gpu::use_tensor_cores,
                      "The same as --cuda-use-tf32-compute");
  }

  /// # Handles and streams
  ///
  /// To call one of CUDA's libraries, include its header yourself. A handle needs a selected GPU.
  /// When a thread ends, its handles pass to a later thread.

  /// The calling thread's handle, set to its stream. You may change cuBLAS's pointer mode, which
  /// the library sets aside during its own calls.
  cublasContext* GetCublasHandle() const;
  cusolverDnContext* GetCusolverDnHandle() const;
  cusparseContext* GetCusparseHandle() const;
  /// The calling thread's cuRAND generator. The last SeedGpu() seeds it, or else `rand()` does. The
  /// library's own fills do not use it.
  curandGenerator_st* GetCurandHandle() const;
  /// Arguments for `cublasGemmEx`, which convert to cuBLAS's enumerations: `CUBLAS_COMPUTE_32F` or
  /// its TF32 form, and `CUBLAS_GEMM_DEFAULT`.
  internal::CudaConstant GetCublasComputeType() const { return {UsesTf32() ? 77 : 68}; }
  internal::CudaConstant GetCublasGemmAlgo() const { return {-1}; }

  /// The calling thread's stream, on which to launch your own kernels. It is `cudaStreamPerThread`,
  /// or that of a CuScope or a CuStreamGuard.
  CuStream Stream() const;

  /// Seeds the calling thread's generator from `rand()`, so `srand(n)` and then this call repeats a
  /// run.
  void SeedGpu();

  /// # Device memory

  /// Allocates raw memory where new objects go. It is usable in the order of the calling thread's
  /// stream. Zero bytes give null.
  void* Malloc(size_t bytes);
  /// The same for `rows` rows that each start at a multiple of 256 bytes. `pitch` receives the
  /// distance between them.
  void* MallocPitch(size_t row_bytes, size_t rows, size_t* pitch);
  /// Frees what one of those two returned. It also takes null.
  void Free(void* memory);

  /// The size of the GPU's memory pool.
  CuMemoryUsage MemoryUsage() const;
  /// Logs the size of the pool.
  void PrintMemoryUsage() const;
  /// Returns the pool's unused memory to the driver, for other processes and libraries.
  void ReleaseCachedMemory();

  /// # Profiling
  ///
  /// At a verbose level of 1 or more, each GPU call waits for its work and records its time.

  /// Adds your own work to those records, under `name`.
  void AccuProfile(const char* name, const CuTimer& timer);
  /// Logs the totals, slowest first, and the memory usage.
  void PrintProfile() const;

 private:
  CuDevice() = default;
};

/// # Free functions for the selected device

/// The same as CuDevice's members of these names.
inline cublasContext* GetCublasHandle() { return CuDevice::Instantiate().GetCublasHandle(); }
inline cusolverDnContext* GetCusolverDnHandle() {
  return CuDevice::Instantiate().GetCusolverDnHandle();
}
inline cusparseContext* GetCusparseHandle() { return CuDevice::Instantiate().GetCusparseHandle(); }
inline curandGenerator_st* GetCurandHandle() { return CuDevice::Instantiate().GetCurandHandle(); }

/// Waits for the calling thread's present stream on each GPU. Call it before another thread uses an
/// object, or before you read a timer.
void SynchronizeGpu();

/// # Scopes

/// Chooses a device and a stream for one thread, while it lives. New Cu objects go on that device,
/// work there goes on that stream, and that GPU is the current CUDA device. No GPU needs to be
/// selected.
///
/// Scopes nest, and each restores what it found. A scope makes no stream wait, so if two streams
/// use one object, you must order them yourself.
class CuScope {
 public:
  /// The `gpu_id` of the CPU.
  static constexpr int32 kCpu = -1;

  /// Uses `cudaStreamPerThread`.
  explicit CuScope(int32 gpu_id);
  /// The stream must belong to that GPU. It must outlive the scope, but need not outlive the
  /// objects that were made in it.
  CuScope(int32 gpu_id, CuStream stream);

  ~CuScope();
  CuScope(const CuScope&) = delete;
  CuScope& operator=(const CuScope&) = delete;

 private:
  const internal::Device* outer_device_;
  std::unique_ptr<internal::gpu::Scope> on_gpu_;
};

/// Puts the calling thread's GPU work on `stream` while it lives, but keeps it in order: that work
/// follows what the thread queued before, and precedes what it queues afterwards. Without a
/// selected GPU it does nothing.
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
