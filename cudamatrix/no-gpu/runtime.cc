// Takes the place of the CUDA files in a build without the toolkit. No GPU can be opened, so
// nothing that needs one is ever reached.
#include "cudamatrix/gpu/runtime.h"
#include "base/kaldi-error.h"
#include "cudamatrix/gpu/draw-launch.h"
#include "cudamatrix/no-gpu/backend.h"
#include "matrix/catalog/draws.h"

namespace kaldi::internal {
namespace gpu {

constexpr int kCudaErrorNoDevice = 100;

bool IsCompiled() { return false; }
OpenResult Open(int32 /*gpu_id*/) { return {nullptr, false, kNoCuda}; }
OpenResult Select(std::optional<int32> /*gpu_id*/) { return {nullptr, false, kNoCuda}; }
void StartAtCard(int32 /*turn*/) {}
const Device* CurrentGpu() { return nullptr; }
const Device* GpuHolding(const void*, const Device*) { return nullptr; }
void SynchronizeAll() {}
CuStream StreamPerThread() { return nullptr; }

void CheckReaches(const Device&, const void*) { Refuse(); }
std::unique_ptr<Scope> OpenScope(const Device&, CuStream) { Refuse(); }
std::unique_ptr<Scope> OpenOrderedScope(const Device&, CuStream) { Refuse(); }
ActiveGpu::ActiveGpu(const Device& gpu) : outer_(&gpu) { Refuse(); }
ActiveGpu::~ActiveGpu() {}  // NOLINT(modernize-use-equals-default): with CUDA it has work to do.
CuStream CurrentStream() { Refuse(); }
void AwaitStream() { Refuse(); }
CuMemoryUsage PoolUsage(const Device&) { Refuse(); }
void TrimPool(const Device&) { Refuse(); }
CardFacts FactsOf(int32) { Refuse(); }
CardMemory MemoryOfCard(const Device&) { Refuse(); }
cublasContext* CublasHandle(const Device&) { Refuse(); }
cusolverDnContext* CusolverHandle(const Device&) { Refuse(); }
cusparseContext* CusparseHandle(const Device&) { Refuse(); }
curandGenerator_st* CurandHandle(const Device&, std::optional<uint64>) { Refuse(); }
void CopyEach(const std::vector<ByteCopy>&) { Refuse(); }

const char* ErrorString(int code) { return code == 0 ? "no error" : kNoCuda; }
int LaunchSeeding(CuStream, TauswortheTable, uint64, int64, int64) { return kCudaErrorNoDevice; }
template <class Functor, class... Operands>
int LaunchDraw(CuStream, const RandomSource&, Extent, Functor, Operands...) {
  return kCudaErrorNoDevice;
}
#define CUMATRIX_COMPILE_DRAW(...) \
  template int LaunchDraw(CuStream, const RandomSource&, Extent, __VA_ARGS__);
CUMATRIX_COMPILE_DRAWS

}  // namespace gpu

template <class Real>
void Gpu::Gemm(const Product<Real>&) {
  Refuse();
}

template <class Real>
void Gpu::Syrk(const Product<Real>&) {
  Refuse();
}
template <class Real>
void Gpu::GemmBatch(const std::vector<Product<Real>>&) {
  Refuse();
}
CUMATRIX_COMPILE_PRODUCTS(Gpu, float)
CUMATRIX_COMPILE_PRODUCTS(Gpu, double)

}  // namespace kaldi::internal
