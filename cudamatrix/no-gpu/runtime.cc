// Takes the place of the CUDA files in a build without the toolkit. No GPU can be opened, so only
// Open() and the ANSI C wrappers are ever reached.
#include "cudamatrix/gpu/runtime.h"
#include "base/kaldi-error.h"
#include "cudamatrix/gpu/draw-launch.h"
#include "cudamatrix/no-gpu/backend.h"
#include "matrix/catalog/draws.h"

namespace kaldi::internal {
namespace gpu {

constexpr int kCudaErrorNoDevice = 100;

bool IsCompiled() { return false; }
OpenResult Open(std::optional<int32> /*gpu_id*/) { return {false, false, kNoCuda}; }
void StartAtCard(int32 /*turn*/) {}
const Device* OpenedDevice() { return nullptr; }
int32 OpenedId() { Refuse(); }
bool Holds(const void*, bool) { Refuse(); }
CuStream CurrentStream() { Refuse(); }
void SetCurrentStream(CuStream) noexcept {}
void AwaitStream() { Refuse(); }
void OrderStreams(CuStream, CuStream) { Refuse(); }
CuMemoryUsage PoolUsage() { Refuse(); }
void TrimPool() { Refuse(); }
CardFacts FactsOf(int32) { Refuse(); }
CardMemory MemoryOfCard() { Refuse(); }
cublasContext* CublasHandle() { Refuse(); }

const char* ErrorString(int code) { return code == 0 ? "no error" : kNoCuda; }
int LaunchSeeding(CuStream, TauswortheTable, uint64, int64, int64) { return kCudaErrorNoDevice; }
template <class Functor, class... Operands>
int LaunchDraw(CuStream, const RandomSource&, Extent, Functor, Operands...) {
  return kCudaErrorNoDevice;
}
CUMATRIX_ALL_DRAWS(CUMATRIX_COMPILE_DRAW_LAUNCH)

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
