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
#include "cudamatrix/gpu/profile.h"
#include "cudamatrix/gpu/runtime.h"
#include "matrix/random/generator.h"

namespace kaldi {
namespace {

namespace gpu = internal::gpu;

constexpr std::chrono::seconds kWaitBetweenTries{5};

std::atomic<bool> gpu_enabled{false};
std::atomic<bool> debug_strides{false};

gpu::OpenResult TryGpu(std::optional<int32> gpu_id) {
  static std::mutex mutex;
  const std::lock_guard lock(mutex);
  gpu::OpenResult result = gpu::Open(gpu_id);
  if (result.opened) gpu_enabled = true;
  return result;
}

}  // namespace

int32 internal::CuFamily::RowPadding() {
  constexpr std::array kPaddings = {1, 4, 7, 128, 2};
  static std::atomic<size_t> turn{0};
  return debug_strides ? kPaddings[turn++ % kPaddings.size()] : 0;
}

const internal::Device& internal::CuFamily::DeviceForNewObjects() {
  return gpu_enabled ? *gpu::OpenedDevice() : CpuDevice();
}

const internal::Device& internal::CuFamily::DeviceHolding(const void* pointer) {
  const Device* opened = gpu::OpenedDevice();
  return opened != nullptr && gpu::Holds(pointer, gpu_enabled) ? *opened : CpuDevice();
}

CuDevice& CuDevice::Instantiate() {
  static CuDevice device;
  return device;
}

void CuDevice::SelectGpuId(const std::string& use_gpu) {
  if (use_gpu == "no") {
    gpu_enabled = false;
  } else if (use_gpu == "yes" || use_gpu == "optional" || use_gpu == "wait") {
    gpu::OpenResult result = TryGpu(std::nullopt);
    if (use_gpu == "wait" && result.busy) KALDI_LOG << "Waiting for a GPU: " << result.failure;
    while (use_gpu == "wait" && result.busy) {
      std::this_thread::sleep_for(kWaitBetweenTries);
      result = TryGpu(std::nullopt);
    }
    if (!result.opened && use_gpu != "optional") {
      CUMATRIX_THROW << "use-gpu is '" << use_gpu << "', but no GPU is usable: " << result.failure;
    }
    if (!result.opened) {
      KALDI_LOG << "Using the CPU, since no GPU is usable: " << result.failure;
      return;
    }
  } else {
    CUMATRIX_THROW << "use-gpu must be yes, no, optional or wait, not "
                   << internal::Quoted(use_gpu);
  }
  KALDI_LOG << "Using " << DeviceName();
}

void CuDevice::SelectGpuId(int32 gpu_id) {
  const gpu::OpenResult result = TryGpu(gpu_id);
  if (!result.opened) CUMATRIX_THROW << "cannot use GPU " << gpu_id << ": " << result.failure;
  KALDI_LOG << "Using " << DeviceName();
}

bool CuDevice::SelectAndInitializeGpuIdWithExistingCudaContext(int32 gpu_id) {
  const gpu::OpenResult result = TryGpu(gpu_id);
  if (!result.opened) KALDI_WARN << "cannot use GPU " << gpu_id << ": " << result.failure;
  return result.opened;
}

bool CuDevice::Enabled() const { return gpu_enabled; }

int32 CuDevice::ActiveGpuId() const { return Enabled() ? gpu::OpenedId() : -1; }

std::string CuDevice::DeviceName() const {
  return internal::CuFamily::DeviceForNewObjects().Name();
}

void CuDevice::DeviceGetName(char* name, int32 size, int32 gpu_id) const {
  if (size > 0) std::snprintf(name, size, "%s", gpu::FactsOf(gpu_id).model.c_str());
}

bool CuDevice::IsComputeExclusive() const {
  return Enabled() && gpu::FactsOf(gpu::OpenedId()).is_exclusive;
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

cublasContext* CuDevice::GetCublasHandle() const {
  if (gpu::OpenedDevice() == nullptr) CUMATRIX_THROW << "GetCublasHandle: no GPU has been selected";
  return gpu::CublasHandle();
}

void CuDevice::AccuProfile(const char* name, const CuTimer& timer) {
  if (GetVerboseLevel() >= 1) internal::RecordInProfile(name, timer);
}

void CuDevice::PrintProfile() const {
  if (GetVerboseLevel() < 1) return;
  KALDI_LOG << internal::ProfileText();
  PrintMemoryUsage();
}

CuStream CuDevice::Stream() const { return gpu::OpenedDevice() ? gpu::CurrentStream() : nullptr; }

void CuDevice::SeedGpu() { internal::Generator::OfThisThread(true).RestartFromRand(); }

void SynchronizeGpu() {
  if (const internal::Device* device = gpu::OpenedDevice()) device->Synchronize();
}

CuStreamGuard::CuStreamGuard(CuStream stream) : active_(gpu::OpenedDevice() != nullptr) {
  if (!active_) return;
  previous_ = gpu::CurrentStream();
  gpu::OrderStreams(previous_, stream);
  gpu::SetCurrentStream(stream);
}

CuStreamGuard::~CuStreamGuard() {
  if (!active_) return;
  try {
    gpu::OrderStreams(gpu::CurrentStream(), previous_);
  } catch (const KaldiFatalError& error) {
    KALDI_WARN << error.what();
  }
  gpu::SetCurrentStream(previous_);
}

}  // namespace kaldi
