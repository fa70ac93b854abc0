// Chooses and launches the Draw kernels.
#include "cudamatrix/gpu/draw-launch.h"
#include "cudamatrix/gpu/draw.cuh"

namespace kaldi::internal::gpu {
namespace {

__global__ void SeedKernel(TauswortheTable table, uint64 seed, int64 begin, int64 end) {
  const int64 index = begin + int64{blockIdx.x} * kBlockSize + threadIdx.x;
  if (index < end) table.Store(index, TauswortheState::Seeded(seed, index));
}

template <template <int> class EngineOf, class Functor, class... Operands>
cudaError_t LaunchWith(cudaStream_t stream, const RandomSource& source, Extent extent,
                       Functor functor, Operands... operands) {
  constexpr int kN = kPackSize<Operands...>;
  constexpr int kUnroll = (Operands::kLoads || ...) ? 4 : 2;
  using Engine = EngineOf<kN>;
  const int64 elements = extent.rows * extent.cols;
  const Engine engine(source);
  const Walk walk = engine.Plan(elements, kBlockSize, elements < (1 << 21) ? 1 : 4);
  const auto launch = [&](auto kernel, auto locate) {
    return TryLaunch(kernel, DivideRoundingUp(walk.lanes, walk.block_elements), kBlockSize, stream,
                     engine, walk, locate, functor, operands...);
  };
  if (walk.lead != 0 || !CanUsePacks(kN, extent, operands...)) {
    return launch(UnalignedDrawKernel<Engine, kN, Functor, Operands...>, Locator(extent.cols));
  }
  if (extent.rows > 1) {
    return launch(PackedDrawKernel<Engine, kN, kUnroll, false, Locator, Functor, Operands...>,
                  Locator(extent.cols));
  }
  return launch(PackedDrawKernel<Engine, kN, kUnroll, false, FlatLocator, Functor, Operands...>,
                FlatLocator{});
}

}  // namespace

cudaError_t ProbeKernels() {
  cudaFuncAttributes attributes{};
  return cudaFuncGetAttributes(&attributes, SeedKernel);
}

const char* ErrorString(int code) { return cudaGetErrorString(static_cast<cudaError_t>(code)); }

int LaunchSeeding(CuStream stream, TauswortheTable table, uint64 seed, int64 begin, int64 end) {
  return TryLaunch(SeedKernel, DivideRoundingUp(end - begin, kBlockSize), kBlockSize, stream, table,
                   seed, begin, end);
}

template <class Functor, class... Operands>
int LaunchDraw(CuStream stream, const RandomSource& source, Extent extent, Functor functor,
               Operands... operands) {
  const Extent flat = Flattened(extent, operands...);
  return source.engine == RandEngine::kTausworthe
             ? LaunchWith<TauswortheEngine>(stream, source, flat, functor, operands...)
             : LaunchWith<PhiloxEngine>(stream, source, flat, functor, operands...);
}

CUMATRIX_IN_BOTH_PRECISIONS(CUMATRIX_DRAWS, CUMATRIX_COMPILE_DRAW_LAUNCH)

}  // namespace kaldi::internal::gpu
