#include "cudamatrix/gpu/card.h"

#include <algorithm>
#include <map>

#include "cudamatrix/gpu/gpu-device.h"

namespace kaldi::internal::gpu {

Card::Card(int ordinal) : ordinal_(ordinal) {
  int major = 0, minor = 0;  // Whatever uses the card meets any failure again.
  cudaDeviceGetAttribute(&major, cudaDevAttrComputeCapabilityMajor, ordinal);
  cudaDeviceGetAttribute(&minor, cudaDevAttrComputeCapabilityMinor, ordinal);
  architecture_ = 10 * major + minor;
}

const Card& Card::Numbered(int ordinal) {
  static std::mutex mutex;
  static auto& cards = *new std::map<int, const Card*>;  // Static objects may launch during exit.
  const std::lock_guard lock(mutex);
  const Card*& card = cards[ordinal];
  if (card == nullptr) card = new Card(ordinal);
  return *card;
}

const Card& Card::Current() {
  if (const GpuDevice* gpu = ActiveOrNull()) return gpu->ItsCard();
  int ordinal = 0;
  cudaGetDevice(&ordinal);  // The launch that follows meets any failure again.
  return Numbered(ordinal);
}

int Card::Ask(cudaDeviceAttr attribute) const {
  int value = 0;
  Check(cudaDeviceGetAttribute(&value, attribute, ordinal_), "asking about the GPU");
  return value;
}

int Card::MostSharedBytes() const {
  return std::min(Ask(cudaDevAttrMaxSharedMemoryPerBlockOptin), CUMATRIX_MOST_SHARED_KIB * 1024);
}

template <class Find>
int Card::Remembered(const void* kernel, Question question, const Find& find) const {
  std::unique_lock lock(mutex_);
  int& known = answers_[kernel][question];
  if (known != 0) return known;
  lock.unlock();  // Loading a kernel is slow, and other threads need not wait.
  const RelaxedCapture relaxed;
  const int found = find();
  lock.lock();
  return known = found;
}

int Card::ArchitectureOf(const void* kernel) const {
  const auto address = reinterpret_cast<uint64>(kernel);
  std::atomic<uint64>& recent = recent_architectures_[address % recent_architectures_.size()];
  if (const uint64 entry = recent.load(std::memory_order_relaxed); entry >> 8 == address)
    return static_cast<int>(entry & 255);
  const int found = Remembered(kernel, kArchitecture, [kernel] {
    cudaFuncAttributes attributes{};
    return cudaFuncGetAttributes(&attributes, kernel) == cudaSuccess ? attributes.ptxVersion : 0;
  });
  if (found > 0 && found <= 255) recent.store(address << 8 | found, std::memory_order_relaxed);
  return found;
}

int64 Card::ResidentBlocks(const void* kernel, int threads) const {
  return Remembered(kernel, kResidentBlocks, [&] {
    int each = 0;
    Check(cudaOccupancyMaxActiveBlocksPerMultiprocessor(&each, kernel, threads, 0),
          "sizing a kernel");
    return Multiprocessors() * each;
  });
}

int Card::MaxClusterBlocks(const void* kernel, int threads) const {
  return Remembered(kernel, kClusterBlocks, [&] {
    int blocks = 1;
    if (ArchitectureOf(kernel) < 90) return blocks;
    cudaLaunchConfig_t config{};
    config.gridDim = dim3(1);
    config.blockDim = dim3(threads);
    Check(cudaFuncSetAttribute(kernel, cudaFuncAttributeNonPortableClusterSizeAllowed, 1),
          "allowing large clusters");
    Check(cudaOccupancyMaxPotentialClusterSize(&blocks, kernel, &config), "sizing a cluster");
    return blocks;
  });
}

void Card::AllowSharedBytes(const void* kernel, int bytes) const {
  Remembered(kernel, kSharedBytes, [&] {
    Check(cudaFuncSetAttribute(kernel, cudaFuncAttributeMaxDynamicSharedMemorySize, bytes),
          "asking for shared memory");
    return bytes;
  });
}

}  // namespace kaldi::internal::gpu
