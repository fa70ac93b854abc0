// The parts of CuDevice that lend the handles of CUDA's libraries, and seed them.
#include <optional>
#include <set>

#include "base/per-thread.h"
#include "cudamatrix/cu-device.h"
#include "cudamatrix/gpu/runtime.h"
#include "matrix/random/generator.h"

namespace kaldi {
namespace {

const internal::Device& GpuForHandle(const char* call) {
  const internal::Device* current = internal::gpu::CurrentGpu();
  if (current == nullptr) CUMATRIX_THROW << call << ": no GPU has been selected";
  return *current;
}

/// cuRAND is not loaded until a thread asks for its handle, so the seed waits here.
struct CurandSeeding {
  std::optional<uint64> seed;
  std::set<const internal::Device*> lent_on;

  /// The same seed would give each GPU the same values.
  uint64 SeedOn(const internal::Device& gpu) {
    if (!seed) seed = Rand();
    return *seed + (static_cast<uint64>(gpu.GpuId()) << 32);
  }
};

CurandSeeding& OwnCurandSeeding() {
  return *internal::PerThread([] { return std::make_unique<CurandSeeding>(); });
}

}  // namespace

cublasContext* CuDevice::GetCublasHandle() const {
  return internal::gpu::CublasHandle(GpuForHandle("GetCublasHandle"));
}

cusolverDnContext* CuDevice::GetCusolverDnHandle() const {
  return internal::gpu::CusolverHandle(GpuForHandle("GetCusolverDnHandle"));
}

cusparseContext* CuDevice::GetCusparseHandle() const {
  return internal::gpu::CusparseHandle(GpuForHandle("GetCusparseHandle"));
}

curandGenerator_st* CuDevice::GetCurandHandle() const {
  const internal::Device& gpu = GpuForHandle("GetCurandHandle");
  CurandSeeding& seeding = OwnCurandSeeding();
  curandGenerator_st* const handle = internal::gpu::CurandHandle(
      gpu, seeding.lent_on.contains(&gpu) ? std::nullopt : std::optional(seeding.SeedOn(gpu)));
  seeding.lent_on.insert(&gpu);
  return handle;
}

void CuDevice::SeedGpu() {
  internal::Generator& generator = internal::Generator::OfThisThread(true);
  const int drawn = Rand();
  generator.RestartFrom(drawn);
  CurandSeeding& seeding = OwnCurandSeeding();
  seeding.seed = drawn;
  for (const internal::Device* gpu : seeding.lent_on) {
    if (gpu->IsUsable()) internal::gpu::CurandHandle(*gpu, seeding.SeedOn(*gpu));
  }
}

}  // namespace kaldi
