#include "cudamatrix/memory-check.h"

#include <unistd.h>

#include "base/kaldi-error.h"
#include "base/number-text.h"
#include "cudamatrix/gpu/runtime.h"

namespace kaldi::internal {
namespace {

double AvailableBytes(const Device& device) {
  if (!device.IsGpu())
    return static_cast<double>(sysconf(_SC_PHYS_PAGES)) * static_cast<double>(getpagesize());
  const CuMemoryUsage pool = gpu::PoolUsage(device);
  return static_cast<double>(gpu::MemoryOfCard(device).free + pool.reserved - pool.in_use);
}

}  // namespace

void CheckMemory(const Device& device, double bytes, const std::string& what) {
  constexpr double kNotWorthAsking = 64 << 20;
  if (bytes < kNotWorthAsking) return;
  if (const double available = AvailableBytes(device); bytes > available) {
    CUMATRIX_THROW_AS(OutOfMemoryError)
        << what << " needs " << ByteCountText(bytes) << " of memory, but " << device.Name()
        << " has " << ByteCountText(available);
  }
}

}  // namespace kaldi::internal
