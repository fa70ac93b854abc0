// Chooses and launches the Draw kernels.
#include "cudamatrix/gpu/draw-launch.h"
#include "cudamatrix/gpu/layouts.cuh"
#include "kernels/cuda/draw.cuh"

namespace kaldi::internal::gpu {
namespace {

__global__ void SeedKernel(TauswortheTable table, uint64 seed, int64 begin, int64 end) {
  AwaitEarlierWork();
  const int64 index = begin + int64{blockIdx.x} * kBlockSize + threadIdx.x;
  if (index < end) table.Store(index, TauswortheState::Seeded(seed, index));
}

__global__ void IncrementKernel(uint64* count) {
  AwaitEarlierWork();
  ++*count;
}

template <int N>
Walk Plan(const TauswortheEngine<N>& engine, int64 elements, bool loads, int multiprocessors) {
  const int64 states = engine.NumStates();
  // Stores run fastest from one block per multiprocessor, which writes 16 KiB at a time.
  const bool wide = !loads && elements > states && states >= RandOptions::kDefaultMaxStates &&
                    states <= int64{multiprocessors} * kMaxBlockSize * 4;
  const int threads = wide ? kMaxBlockSize : kBlockSize;
  const int64 drawn = DrawnCount(elements);
  return {threads, threads * N, states, drawn, std::min(drawn, states), drawn, 0, elements};
}

template <int N>
Walk Plan(const PhiloxEngine<N>& engine, int64 elements, bool loads, int multiprocessors) {
  // A long stretch spreads the cost of starting a thread, and a short one keeps loads in order.
  constexpr int64 kBlocksPerMultiprocessor = 8;
  const int64 packs_to_fill_card =
      elements / (multiprocessors * kBlocksPerMultiprocessor * kBlockSize * N);
  const int64 stretch = kBlockSize * N * std::clamp<int64>(packs_to_fill_card, 1, loads ? 4 : 16);
  const int64 drawn = DrawnCount(engine.Lead() + elements);
  return {kBlockSize, stretch, kBlockSize * N, stretch, drawn, drawn, engine.Lead(), elements};
}

template <template <int> class EngineOf, class Functor, class... Operands>
cudaError_t LaunchWith(cudaStream_t stream, const RandomSource& source, Extent extent,
                       Functor functor, Operands... operands) {
  constexpr int kN = kPackSize<Operands...>;
  constexpr int kLoads = (int{Operands::kLoads} + ...);
  using Engine = EngineOf<kN>;
  int gpu_id = 0, multiprocessors = 0;
  cudaError_t status = cudaGetDevice(&gpu_id);
  if (status == cudaSuccess) {
    status = cudaDeviceGetAttribute(&multiprocessors, cudaDevAttrMultiProcessorCount, gpu_id);
  }
  if (status != cudaSuccess) return status;

  const Engine engine(source);
  const Walk walk = Plan(engine, extent.rows * extent.cols, kLoads > 0, multiprocessors);
  const auto launch = [&](auto kernel, auto locate) {
    return TryLaunch(kernel, DivideRoundingUp(walk.lanes, walk.block_elements), walk.threads,
                     stream, engine, walk, locate, functor, operands...);
  };
  const auto launch_for = [&]<int N, class Locate>(PackSize<N>, Locate locate) {
    if constexpr (N == kN && kLoads > 0 && std::is_same_v<Engine, TauswortheEngine<kN>>) {
      if (walk.lanes == walk.elements) {
        return launch(OnePackDrawKernel<Engine, kN, Locate, Functor, Operands...>, locate);
      }
    }
    if constexpr (N == kN) {
      if (walk.lead == 0) {
        return launch(
            PackedDrawKernel<Engine, kN, Engine::Unroll(kLoads), Locate, Functor, Operands...>,
            locate);
      }
    }
    const int64 flat_cols = Flattened(extent, operands...).cols;
    return launch(UnalignedDrawKernel<Engine, kN, Functor, Operands...>,
                  Locator(flat_cols <= INT32_MAX ? flat_cols : extent.cols));
  };
  return WithLayout(extent, launch_for, operands...);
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

int LaunchIncrement(CuStream stream, uint64* count) {
  return TryLaunch(IncrementKernel, 1, 1, stream, count);
}

template <class Functor, class... Operands>
int LaunchDraw(CuStream stream, const RandomSource& source, Extent extent, Functor functor,
               Operands... operands) {
  if (source.engine == RandEngine::kTausworthe)
    return LaunchWith<TauswortheEngine>(stream, source, extent, functor, operands...);
  cudaStreamCaptureStatus capture = cudaStreamCaptureStatusNone;
  if (const cudaError_t status = cudaStreamIsCapturing(stream, &capture)) return status;
  // With its count on the host, every replay would draw the same values.
  if (capture != cudaStreamCaptureStatusNone && source.counted == nullptr)
    return cudaErrorStreamCaptureUnsupported;
  return LaunchWith<PhiloxEngine>(stream, source, extent, functor, operands...);
}

#define CUMATRIX_COMPILE_DRAW(...) \
  template int LaunchDraw(CuStream, const RandomSource&, Extent, __VA_ARGS__);
CUMATRIX_COMPILE_DRAWS

}  // namespace kaldi::internal::gpu
