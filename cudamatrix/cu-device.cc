#include "cudamatrix/cu-device.h"

#include <array>
#include <atomic>
#include <chrono>
#include <cstdio>
#include <mutex>
#include <optional>
#include <thread>

#include "base/kaldi-error.h"
#include "base/number-text.h"
#include "cudamatrix/cu-dense-matrix.h"
#include "cudamatrix/gpu/runtime.h"
#include "cudamatrix/profile.h"
#include "matrix/random/generator.h"

namespace kaldi {
namespace {

namespace gpu = internal::gpu;

constexpr std::chrono::seconds kWaitBetweenTries{5};

std::atomic<const internal::Device*> device_of_all_threads{nullptr};  // Null is the CPU.
thread_local const internal::Device* device_of_scope = nullptr;
std::atomic<bool> debug_strides{false};

gpu::OpenResult TryGpu(std::optional<int32> gpu_id) {
  static std::mutex mutex;
  const std::lock_guard lock(mutex);
  gpu::OpenResult result = gpu::Select(gpu_id);
  if (result.gpu != nullptr) device_of_all_threads = result.gpu;
  return result;
}

const internal::Device& GpuOrThrow(int32 gpu_id, const gpu::OpenResult& result) {
  if (result.gpu == nullptr)
    CUMATRIX_THROW_AS(GpuError) << "cannot use GPU " << gpu_id << ": " << result.failure;
  return *result.gpu;
}

const internal::Device& DeviceNumbered(int32 gpu_id) {
  return gpu_id == CuScope::kCpu ? internal::CpuDevice() : GpuOrThrow(gpu_id, gpu::Open(gpu_id));
}

}  // namespace

int32 internal::CuTraits::RowPadding() {
  constexpr std::array kPaddings = {1, 4, 7, 128, 2};
  static std::atomic<size_t> turn{0};
  return debug_strides ? kPaddings[turn++ % kPaddings.size()] : 0;
}

const internal::Device& internal::CuTraits::DeviceForNewObjects() {
  if (device_of_scope != nullptr) return *device_of_scope;
  const Device* selected = device_of_all_threads;
  return selected != nullptr ? *selected : CpuDevice();
}

const internal::Device& internal::CuTraits::DeviceHolding(const void* pointer) {
  const Device* holder = gpu::GpuHolding(pointer, &DeviceForNewObjects());
  return holder != nullptr ? *holder : CpuDevice();
}

const internal::Device& internal::CuTraits::NamedDevice(int32 gpu_id, const void* pointer) {
  const Device& named = DeviceNumbered(gpu_id);
  if (pointer == nullptr) return named;
  if (named.IsGpu()) {
    gpu::CheckReaches(named, pointer);
  } else if (const Device* holder = gpu::GpuHolding(pointer, nullptr)) {
    CUMATRIX_THROW << "the pointer is on " << holder->Name() << ", and not on the CPU";
  }
  return named;
}

CuDevice& CuDevice::Instantiate() {
  static CuDevice device;
  return device;
}

void CuDevice::SelectGpuId(const std::string& use_gpu) {
  if (use_gpu == "no") {
    device_of_all_threads = nullptr;
    KALDI_LOG << "Using the CPU";
  } else if (use_gpu == "yes" || use_gpu == "optional" || use_gpu == "wait") {
    gpu::OpenResult result = TryGpu(std::nullopt);
    if (use_gpu == "wait" && result.busy) KALDI_LOG << "Waiting for a GPU: " << result.failure;
    while (use_gpu == "wait" && result.busy) {
      std::this_thread::sleep_for(kWaitBetweenTries);
      result = TryGpu(std::nullopt);
    }
    if (result.gpu == nullptr && use_gpu != "optional") {
      CUMATRIX_THROW << "use-gpu is '" << use_gpu << "', but no GPU is usable: " << result.failure;
    }
    if (result.gpu == nullptr) {
      device_of_all_threads = nullptr;
      KALDI_LOG << "Using the CPU, since no GPU is usable: " << result.failure;
      return;
    }
    KALDI_LOG << "Using " << result.gpu->Name();
  } else {
    CUMATRIX_THROW << "use-gpu must be yes, no, optional or wait, not "
                   << internal::Quoted(use_gpu);
  }
}

void CuDevice::SelectGpuId(int32 gpu_id) {
  const std::string name = GpuOrThrow(gpu_id, TryGpu(gpu_id)).Name();
  KALDI_LOG << "Using " << name;
}

bool CuDevice::SelectAndInitializeGpuIdWithExistingCudaContext(int32 gpu_id) {
  const gpu::OpenResult result = TryGpu(gpu_id);
  if (result.gpu == nullptr) KALDI_WARN << "cannot use GPU " << gpu_id << ": " << result.failure;
  return result.gpu != nullptr;
}

bool CuDevice::Enabled() const { return ActiveGpuId() >= 0; }

int32 CuDevice::ActiveGpuId() const { return internal::CuTraits::DeviceForNewObjects().GpuId(); }

std::string CuDevice::DeviceName() const {
  return internal::CuTraits::DeviceForNewObjects().Name();
}

void CuDevice::DeviceGetName(char* name, int32 size, int32 gpu_id) const {
  if (size > 0) std::snprintf(name, size, "%s", gpu::FactsOf(gpu_id).model.c_str());
}

bool CuDevice::IsComputeExclusive() const {
  return Enabled() && gpu::FactsOf(ActiveGpuId()).is_exclusive;
}

bool CuDevice::CompiledWithCuda() { return gpu::IsCompiled(); }

void CuDevice::CheckGpuHealth() const {
  if (!Enabled()) return;
  constexpr int32 kSide = 64;
  Matrix<float> x(kSide, kSide), expected(kSide, kSide);
  for (int32 i = 0; i < kSide * kSide; ++i) x(i / kSide, i % kSide) = static_cast<float>(i % 7);
  expected.AddMatMat(1, x, kNoTrans, x, kNoTrans, 0);
  const CuMatrix<float> on_gpu(x);
  CuMatrix<float> product(kSide, kSide);
  product.AddMatMat(1, on_gpu, kNoTrans, on_gpu, kNoTrans, 0);
  if (!expected.Equal(Matrix<float>(product)))
    CUMATRIX_THROW << DeviceName() << " multiplied two small matrices wrongly";
}

bool CuDevice::SetDebugStrideMode(bool mode) { return debug_strides.exchange(mode); }

void CuDevice::AccuProfile(const char* name, const CuTimer& timer) {
  if (GetVerboseLevel() >= 1) internal::RecordInProfile(gpu::CurrentGpu(), name, timer);
}

void CuDevice::PrintProfile() const {
  if (GetVerboseLevel() < 1) return;
  KALDI_LOG << internal::ProfileText();
  PrintMemoryUsage();
}

CuStream CuDevice::Stream() const {
  const internal::Device* current = gpu::CurrentGpu();
  if (current == nullptr) return nullptr;
  const gpu::ActiveGpu active(*current);
  return gpu::CurrentStream();
}

void SynchronizeGpu() { gpu::SynchronizeAll(); }

CuScope::CuScope(int32 gpu_id) : CuScope(gpu_id, gpu::StreamPerThread()) {}

CuScope::CuScope(int32 gpu_id, CuStream stream) : outer_device_(device_of_scope) {
  const internal::Device& device = DeviceNumbered(gpu_id);
  if (device.IsGpu()) on_gpu_ = gpu::OpenScope(device, stream);
  device_of_scope = &device;
}

CuScope::~CuScope() { device_of_scope = outer_device_; }

CuStreamGuard::CuStreamGuard(CuStream stream) {
  if (const internal::Device* current = gpu::CurrentGpu())
    on_gpu_ = gpu::OpenOrderedScope(*current, stream);
}

CuStreamGuard::~CuStreamGuard() = default;

}  // namespace kaldi
