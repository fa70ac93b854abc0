// The parts of CuDevice that deal with memory.
#include "cudamatrix/cu-allocator.h"

#include <cstdint>
#include <mutex>
#include <unordered_map>

#include "base/integer-math.h"
#include "base/kaldi-error.h"
#include "base/number-text.h"
#include "cudamatrix/cu-device.h"
#include "cudamatrix/gpu/runtime.h"

namespace kaldi {
namespace {

namespace gpu = internal::gpu;

// What Malloc has handed out. It is never destroyed, since static objects may free during exit.
struct Loans {
  std::mutex mutex;
  std::unordered_map<void*, internal::Buffer> buffers;
};
Loans& TheLoans() {
  static auto* loans = new Loans;
  return *loans;
}

void* Lend(const char* call, internal::Extent bytes) {
  internal::Buffer buffer(call, internal::CuTraits::DeviceForNewObjects(), bytes, 1);
  void* memory = buffer.As<void>();
  const std::lock_guard lock(TheLoans().mutex);
  if (memory != nullptr) TheLoans().buffers.emplace(memory, std::move(buffer));
  return memory;
}

int64 CheckedCount(const char* call, size_t count) {
  if (count > INT64_MAX / 2)
    CUMATRIX_THROW_AS(OutOfMemoryError)
        << call << ": a size of " << count << " overflows the address space";
  return static_cast<int64>(count);
}

std::string BytesText(size_t bytes) { return internal::ByteCountText(static_cast<double>(bytes)); }

}  // namespace

void* CuDevice::Malloc(size_t bytes) { return Lend("Malloc", {1, CheckedCount("Malloc", bytes)}); }

void* CuDevice::MallocPitch(size_t row_bytes, size_t rows, size_t* pitch) {
  constexpr int64 kPitchStep = 256;
  const int64 padded = internal::RoundUp(CheckedCount("MallocPitch", row_bytes), kPitchStep);
  void* memory = Lend("MallocPitch", {CheckedCount("MallocPitch", rows), padded});
  *pitch = padded;
  return memory;
}

void CuDevice::Free(void* memory) {
  const std::lock_guard lock(TheLoans().mutex);
  if (memory != nullptr && TheLoans().buffers.erase(memory) == 0) {
    CUMATRIX_THROW << "Free: " << memory << " did not come from Malloc, or is already free";
  }
}

CuMemoryUsage CuDevice::MemoryUsage() const {
  const internal::Device* current = gpu::CurrentGpu();
  return current != nullptr ? gpu::PoolUsage(*current) : CuMemoryUsage{};
}

void CuDevice::PrintMemoryUsage() const {
  const CuMemoryUsage usage = MemoryUsage();
  KALDI_LOG << "GPU memory: " << BytesText(usage.in_use) << " in use, "
            << BytesText(usage.peak_in_use) << " at the peak, " << BytesText(usage.reserved)
            << " reserved";
}

void CuDevice::ReleaseCachedMemory() {
  if (const internal::Device* current = gpu::CurrentGpu()) gpu::TrimPool(*current);
}

void* CuMemoryAllocator::Malloc(size_t bytes) { return CuDevice::Instantiate().Malloc(bytes); }
void* CuMemoryAllocator::MallocPitch(size_t row_bytes, size_t rows, size_t* pitch) {
  return CuDevice::Instantiate().MallocPitch(row_bytes, rows, pitch);
}
void CuMemoryAllocator::Free(void* memory) { CuDevice::Instantiate().Free(memory); }
void CuMemoryAllocator::PrintMemoryUsage() { CuDevice::Instantiate().PrintMemoryUsage(); }
size_t CuMemoryAllocator::GetAllocatedMemory() {
  return CuDevice::Instantiate().MemoryUsage().in_use;
}
size_t CuMemoryAllocator::GetMaxAllocatedMemory() {
  return CuDevice::Instantiate().MemoryUsage().peak_in_use;
}

std::string GetFreeGpuMemory(int64* free, int64* total) {
  const internal::Device* current = gpu::CurrentGpu();
  const gpu::CardMemory memory =
      current != nullptr ? gpu::MemoryOfCard(*current) : gpu::CardMemory{};
  if (free != nullptr) *free = static_cast<int64>(memory.free);
  if (total != nullptr) *total = static_cast<int64>(memory.total);
  return BytesText(memory.free) + " free of " + BytesText(memory.total);
}

}  // namespace kaldi
