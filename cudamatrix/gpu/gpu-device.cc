// GPU memory and pinned host memory, as Devices.
#include <algorithm>
#include <cstdint>
#include <string>

#include "base/kaldi-error.h"
#include "base/number-text.h"
#include "cudamatrix/gpu/cuda-support.h"
#include "cudamatrix/gpu/draw-launch.h"
#include "cudamatrix/gpu/index-faults.h"
#include "kernels/random/tausworthe.h"
#include "matrix/cpu/cpu-device.h"

namespace kaldi::internal::gpu {
namespace {

class PinnedHostDevice final : public HostDevice {
 public:
  void* Allocate(size_t bytes) const override {
    StreamForCleanup();  // Makes the GPU current in this thread.
    void* memory = nullptr;
    if (const cudaError_t status = cudaMallocHost(&memory, bytes); status != cudaSuccess) {
      cudaGetLastError();
      CUMATRIX_THROW_AS(OutOfMemoryError) << "pinning failed: " << cudaGetErrorString(status);
    }
    return memory;
  }

  void Free(void* memory) const noexcept override {
    cudaStreamSynchronize(StreamForCleanup());  // A copy may still be using it.
    cudaFreeHost(memory);
  }
};

class GpuDevice final : public Device {
 public:
  explicit GpuDevice(int32 gpu_id) {
    Check(cudaGetDeviceProperties(&properties_, gpu_id), "reading the GPU's properties");
    name_ = "GPU " + std::to_string(gpu_id) + " (" + properties_.name + ")";

    // A private pool, since the settings of the default one belong to the application.
    cudaMemPoolProps pool_properties{};
    pool_properties.allocType = cudaMemAllocationTypePinned;
    pool_properties.location = {cudaMemLocationTypeDevice, gpu_id};
    Check(cudaMemPoolCreate(&pool_, &pool_properties), "creating the memory pool");
    SetPoolAttribute(cudaMemPoolAttrReleaseThreshold, UINT64_MAX);
    MakePlacesForIndexFaults();
  }

  bool IsGpu() const override { return true; }
  std::string Name() const override { return name_; }
  const Device& StagingMemory() const override { return pinned_; }

  void* Allocate(size_t bytes) const override {
    cudaStream_t stream = CurrentStream();
    if (bytes <= properties_.totalGlobalMem) {
      // The second try has the memory that the pool was keeping.
      for (int attempt = 0; attempt < 2; ++attempt) {
        void* memory = nullptr;
        const cudaError_t status = cudaMallocFromPoolAsync(&memory, bytes, pool_, stream);
        if (status == cudaSuccess) return memory;
        if (status != cudaErrorMemoryAllocation) ThrowCudaError(status, "allocating");
        cudaGetLastError();
        Trim();
      }
    }
    const auto [free, total] = MemoryOfCard();
    CUMATRIX_THROW_AS(OutOfMemoryError)
        << "out of memory (" << ByteCountText(static_cast<double>(free)) << " free of "
        << ByteCountText(static_cast<double>(total)) << ")";
  }

  void Free(void* memory) const noexcept override {
    if (cudaFreeAsync(memory, StreamForCleanup()) != cudaSuccess) cudaGetLastError();
  }

  void Copy(const ByteCopy& copy) const override {
    cudaStream_t stream = CurrentStream();
    const auto copy_run = [&](size_t row, size_t bytes) {
      Check(cudaMemcpyAsync(static_cast<char*>(copy.to) + row * copy.to_pitch,
                            static_cast<const char*>(copy.from) + row * copy.from_pitch, bytes,
                            cudaMemcpyDefault, stream),
            "copying");
    };
    if (copy.rows == 1 || (copy.to_pitch == copy.row_bytes && copy.from_pitch == copy.row_bytes)) {
      copy_run(0, copy.rows * copy.row_bytes);
    } else if (std::max(copy.to_pitch, copy.from_pitch) > properties_.memPitch ||
               std::min(copy.to_pitch, copy.from_pitch) < copy.row_bytes) {
      for (size_t row = 0; row < copy.rows; ++row) copy_run(row, copy.row_bytes);
    } else {
      Check(cudaMemcpy2DAsync(copy.to, copy.to_pitch, copy.from, copy.from_pitch, copy.row_bytes,
                              copy.rows, cudaMemcpyDefault, stream),
            "copying");
    }
  }

  void SetZero(void* memory, size_t bytes) const override {
    Check(cudaMemsetAsync(memory, 0, bytes, CurrentStream()), "zeroing");
  }

  void SeedStates(const TauswortheTable& table, uint64 seed, int64 begin,
                  int64 end) const override {
    Check(static_cast<cudaError_t>(LaunchSeeding(CurrentStream(), table, seed, begin, end)),
          "seeding a generator");
  }

  void Synchronize() const override {
    AwaitStream();
    ThrowNotedIndexFault();
  }
  IndexFault* PlaceForIndexFault() const override { return gpu::PlaceForIndexFault(); }
  bool IsCapturing() const override { return gpu::IsCapturing(CurrentStream()); }
  void RunOutsideCapture(const std::function<void()>& work) const override {
    RunOnSideStream(work);
  }

  CuMemoryUsage Usage() const {
    return {PoolAttribute(cudaMemPoolAttrUsedMemCurrent), PoolAttribute(cudaMemPoolAttrUsedMemHigh),
            PoolAttribute(cudaMemPoolAttrReservedMemCurrent)};
  }

  void Trim() const {
    AwaitStream();  // Frees are queued like any other work.
    Check(cudaMemPoolTrimTo(pool_, 0), "trimming the memory pool");
    SetPoolAttribute(cudaMemPoolAttrUsedMemHigh, 0);
  }

 private:
  uint64 PoolAttribute(cudaMemPoolAttr attribute) const {
    uint64 value = 0;
    Check(cudaMemPoolGetAttribute(pool_, attribute, &value), "querying the memory pool");
    return value;
  }
  void SetPoolAttribute(cudaMemPoolAttr attribute, uint64 value) const {
    Check(cudaMemPoolSetAttribute(pool_, attribute, &value), "setting up the memory pool");
  }

  cudaDeviceProp properties_{};
  std::string name_;
  cudaMemPool_t pool_ = nullptr;
  PinnedHostDevice pinned_;
};

const GpuDevice& Opened() { return static_cast<const GpuDevice&>(*OpenedDevice()); }

}  // namespace

const Device* NewGpuDevice(int32 gpu_id) { return new GpuDevice(gpu_id); }

CuMemoryUsage PoolUsage() { return Opened().Usage(); }

void TrimPool() { Opened().Trim(); }

CardFacts FactsOf(int32 gpu_id) {
  cudaDeviceProp properties{};
  Check(cudaGetDeviceProperties(&properties, gpu_id), "reading a GPU's properties");
  int mode = cudaComputeModeDefault;
  Check(cudaDeviceGetAttribute(&mode, cudaDevAttrComputeMode, gpu_id), "reading a GPU's mode");
  return {properties.name, mode == cudaComputeModeExclusiveProcess};
}

CardMemory MemoryOfCard() {
  StreamForCleanup();  // Makes the GPU current in this thread.
  CardMemory memory{};
  Check(cudaMemGetInfo(&memory.free, &memory.total), "asking for the free memory");
  return memory;
}

}  // namespace kaldi::internal::gpu
