// Finding and opening GPUs.
#include <algorithm>
#include <atomic>
#include <cstdlib>
#include <map>
#include <mutex>
#include <string>

#include "base/kaldi-error.h"
#include "base/number-text.h"
#include "cudamatrix/gpu/gpu-device.h"
#include "cudamatrix/gpu/index-faults.h"

namespace kaldi::internal::gpu {
namespace {

std::mutex opening;
std::atomic<const GpuDevice*> first_opened{nullptr}, selected{nullptr};

std::map<int32, const GpuDevice*>& OpenGpus() {
  static auto* const gpus = new std::map<int32, const GpuDevice*>;  // Static objects need them.
  return *gpus;
}

OpenResult Failure(cudaError_t status) {
  cudaGetLastError();
  int driver_version = 0;
  cudaDriverGetVersion(&driver_version);
  if (driver_version == 0) return {nullptr, false, "no NVIDIA driver is installed"};
  std::string cause = cudaGetErrorString(status);
  if (status == cudaErrorNoKernelImageForDevice) {
    cause += "; rebuild with this card in CMAKE_CUDA_ARCHITECTURES";
  }
  return {nullptr, status == cudaErrorDevicesUnavailable || status == cudaErrorMemoryAllocation,
          cause};
}

/// GPU g is card g mod `cards`, so that a program for several can be tried on one.
int32 NumGpus(int cards) {
  const char* const text = std::getenv("CUMATRIX_LOGICAL_GPUS");
  if (text == nullptr || *text == '\0') return cards;
  const std::optional<int32> count = ParseNumber<int32>(text);
  if (!count || *count < 1)
    CUMATRIX_THROW << "CUMATRIX_LOGICAL_GPUS must be a count of GPUs, not " << Quoted(text);
  return std::max(cards, *count);
}

/// It leaves the GPU's card current.
OpenResult OpenOnCard(int32 gpu_id, int card) {
  cudaError_t status = cudaSetDevice(card);
  if (const auto known = OpenGpus().find(gpu_id);
      known != OpenGpus().end() && status == cudaSuccess)
    return {known->second, false, {}};
  const RelaxedCapture relaxed;
  if (status == cudaSuccess) status = ProbeKernels();
  if (status != cudaSuccess) return Failure(status);
  if (Card::Numbered(card).Ask(cudaDevAttrMemoryPoolsSupported) == 0)
    return {nullptr, false, "the card has no stream-ordered memory pools"};
  const auto* const gpu = new GpuDevice(gpu_id, Card::Numbered(card));
  if (first_opened == nullptr) {
    WatchForForks();
    MakePlacesForIndexFaults();
    first_opened = gpu;
  }
  return {OpenGpus()[gpu_id] = gpu, false, {}};
}

/// With no number, the search starts at the current card.
OpenResult OpenAndMakeCurrent(std::optional<int32> gpu_id) {
  int cards = 0;
  if (const cudaError_t status = cudaGetDeviceCount(&cards); status != cudaSuccess)
    return Failure(status);
  if (cards == 0) return Failure(cudaErrorNoDevice);
  if (gpu_id && (*gpu_id < 0 || *gpu_id >= NumGpus(cards)))
    return {nullptr, false, "the GPUs are numbered 0 to " + std::to_string(NumGpus(cards) - 1)};
  if (gpu_id) return OpenOnCard(*gpu_id, *gpu_id % cards);

  int first = 0;
  cudaGetDevice(&first);
  OpenResult result;
  for (int i = 0; i < cards && result.gpu == nullptr; ++i) {
    const OpenResult next = OpenOnCard((first + i) % cards, (first + i) % cards);
    if (next.gpu != nullptr || !result.busy) result = next;
  }
  return result;
}

cudaPointerAttributes AttributesOf(const void* pointer) {
  cudaPointerAttributes attributes{};
  Check(cudaPointerGetAttributes(&attributes, pointer), "looking up a pointer");
  return attributes;
}

}  // namespace

bool IsCompiled() { return true; }

OpenResult Open(int32 gpu_id) {
  if (IsForkedChild()) return {nullptr, false, kForked};
  const std::lock_guard lock(opening);
  if (const auto known = OpenGpus().find(gpu_id); known != OpenGpus().end())
    return {known->second, false, {}};
  int before = 0;
  if (const cudaError_t status = cudaGetDevice(&before); status != cudaSuccess)
    return Failure(status);
  OpenResult result = OpenAndMakeCurrent(gpu_id);
  if (cudaSetDevice(before) != cudaSuccess) cudaGetLastError();
  return result;
}

OpenResult Select(std::optional<int32> gpu_id) {
  if (IsForkedChild()) return {nullptr, false, kForked};
  const std::lock_guard lock(opening);
  if (const GpuDevice* last = selected; last != nullptr && !gpu_id) gpu_id = last->GpuId();
  OpenResult result = OpenAndMakeCurrent(gpu_id);
  if (result.gpu != nullptr) selected = &AsGpu(*result.gpu);
  if (const GpuDevice* scoped = ScopedGpu()) cudaSetDevice(scoped->ItsCard().Ordinal());
  return result;
}

void StartAtCard(int32 turn) {
  int count = 0;
  if (selected == nullptr && cudaGetDeviceCount(&count) == cudaSuccess && count > 0)
    cudaSetDevice(turn % count);
  cudaGetLastError();  // Select() meets any failure again.
}

const GpuDevice* SelectedGpu() { return selected; }

const Device* CurrentGpu() {
  if (IsForkedChild()) return nullptr;
  const GpuDevice* scoped = ScopedGpu();
  return scoped != nullptr ? scoped : SelectedGpu();
}

CardFacts FactsOf(int32 gpu_id) {
  int cards = 0;
  Check(cudaGetDeviceCount(&cards), "counting the GPUs");
  const int card = gpu_id < NumGpus(cards) ? gpu_id % cards : gpu_id;
  cudaDeviceProp properties{};
  Check(cudaGetDeviceProperties(&properties, card), "reading a GPU's properties");
  return {properties.name,
          Card::Numbered(card).Ask(cudaDevAttrComputeMode) == cudaComputeModeExclusiveProcess};
}

const Device* GpuHolding(const void* pointer, const Device* managed_on) {
  if (first_opened == nullptr || IsForkedChild()) return nullptr;
  const Device* const current = CurrentGpu();
  const Device& likeliest = current != nullptr ? *current : *first_opened;
  const ActiveGpu on_gpu(likeliest);
  const cudaPointerAttributes attributes = AttributesOf(pointer);
  if (attributes.type == cudaMemoryTypeManaged) return managed_on;
  if (attributes.type != cudaMemoryTypeDevice) return nullptr;
  if (attributes.device == AsGpu(likeliest).ItsCard().Ordinal()) return &likeliest;
  const OpenResult result = Open(attributes.device);
  if (result.gpu == nullptr) {
    CUMATRIX_THROW << "the pointer is on GPU " << attributes.device
                   << ", which cannot be used: " << result.failure;
  }
  return result.gpu;
}

void CheckReaches(const Device& gpu, const void* pointer) {
  const ActiveGpu on_gpu(gpu);
  const cudaPointerAttributes attributes = AttributesOf(pointer);
  if (attributes.type == cudaMemoryTypeUnregistered)
    CUMATRIX_THROW << "the pointer is in the host's memory, and not on " << gpu.Name();
  if (attributes.type == cudaMemoryTypeDevice &&
      attributes.device != AsGpu(gpu).ItsCard().Ordinal())
    CUMATRIX_THROW << "the pointer is on GPU " << attributes.device << ", and not on "
                   << gpu.Name();
}

}  // namespace kaldi::internal::gpu
