#include "matrix/cpu/cpu-device.h"

#include <sys/mman.h>
#include <sys/sysinfo.h>

#include <cstdlib>
#include <cstring>

#include "base/kaldi-error.h"
#include "base/number-text.h"
#include "kernels/random/tausworthe.h"
#include "matrix/cpu/tasks.h"

namespace kaldi::internal {
namespace {

constexpr size_t kCacheLineBytes = 64;
constexpr size_t kPageBytes = 4096;
constexpr size_t kLargeBytes = size_t{4} << 20;

// A kernel that overcommits would grant more than this, and kill the process when it is used.
double MachineMemoryBytes() {
  struct sysinfo machine {};
  sysinfo(&machine);
  return static_cast<double>(machine.totalram + machine.totalswap) * machine.mem_unit;
}

}  // namespace

MemoryBlock HostDevice::Allocate(size_t bytes) const {
  const bool large = bytes >= kLargeBytes;
  void* memory = nullptr;
  if ((large && static_cast<double>(bytes) > MachineMemoryBytes()) ||
      posix_memalign(&memory, large ? kPageBytes : kCacheLineBytes, bytes) != 0) {
    CUMATRIX_THROW_AS(OutOfMemoryError)
        << "out of memory (the machine has " << ByteCountText(MachineMemoryBytes()) << ")";
  }
  if (large) madvise(memory, bytes, MADV_HUGEPAGE);  // Only advice: it may be refused.
  return {memory, nullptr};
}

void HostDevice::Free(MemoryBlock block) const noexcept { std::free(block.memory); }

void HostDevice::Copy(const ByteCopy& copy) const {
  for (size_t row = 0; row < copy.rows; ++row) {
    std::memcpy(static_cast<char*>(copy.to) + row * copy.to_pitch,
                static_cast<const char*>(copy.from) + row * copy.from_pitch, copy.row_bytes);
  }
}

void HostDevice::SetZero(void* memory, size_t bytes) const { std::memset(memory, 0, bytes); }

void HostDevice::SeedStates(const TauswortheTable& table, uint64 seed, int64 begin,
                            int64 end) const {
  cpu::ForEachChunk(end - begin, [=](int64 first, int64 last) {
    CUMATRIX_INDEPENDENT_ITERATIONS
    for (int64 i = begin + first; i < begin + last; ++i) {
      table.Store(i, TauswortheState::Seeded(seed, i));
    }
  });
}

const Device& CpuDevice() {
  static const auto* const device = new HostDevice;  // Never freed: static matrices need it.
  return *device;
}

}  // namespace kaldi::internal
