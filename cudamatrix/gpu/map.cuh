// Map on the GPU.
#pragma once

#include "cudamatrix/gpu/packs.cuh"
#include "cudamatrix/gpu/patterns.h"

namespace kaldi::internal {
namespace gpu {

/// A block's threads, and the packs that each has in flight.
struct MapShape {
  int threads, unroll;
};

/// Single elements, those found through an index, and those that take long to work on, need more
/// loads in flight to cover the latency. A functor with a long loop of its own needs more threads.
template <int N, class Functor, class... Operands>
constexpr MapShape ShapeOfMap() {
  if (requires { requires Functor::kHasLongLoop; }) return {kBlockSize, 1};
  if (N == 1) return {kBlockSize, 4};
  // Short stretches keep the accesses in order, which the memory serves faster.
  if (requires { requires Functor::kIsCostly; }) return {kBlockSize / 2, 3};
  return {kBlockSize, (Operands::kIndirect || ...) ? 2 : 1};
}

template <int N, int kThreads, int kUnroll, class Locate, class Functor, class... Operands>
__global__ void __launch_bounds__(kThreads)
    MapKernel(Locate locate, int64 elements, Functor functor, Operands... operands) {
  AwaitEarlierWork();
  const int64 begin = int64{blockIdx.x} * (kThreads * N * kUnroll);
  VisitStrided<N, kUnroll>(locate, begin + threadIdx.x * N, kThreads * N,
                           min(elements, begin + kThreads * N * kUnroll), functor, operands...);
  (operands.CheckIndexes(int64{blockIdx.x} * kThreads + threadIdx.x, int64{gridDim.x} * kThreads),
   ...);
}

constexpr int kTileSide = 64;

/// A block turns one tile of the input in shared memory, so that both sides are read in packs.
template <int N, class Functor, class Output, class T, class... More>
__global__ void __launch_bounds__(kBlockSize)
    TransposingKernel(Extent extent, Locator locate_tile, Functor functor, Output output,
                      Transposed<T> input, More... more) {
  AwaitEarlierWork();
  constexpr int kAcross = kTileSide / N;
  constexpr int kLinesAtOnce = kBlockSize / kAcross;
  constexpr int kPasses = kTileSide / kLinesAtOnce;
  __shared__ T tile[kTileSide][kTileSide + 1];  // The extra column spreads it over the banks.
  const Position tile_index = locate_tile(blockIdx.x);
  const Position corner{tile_index.row * kTileSide, tile_index.col * kTileSide};
  const auto rows = static_cast<int>(min(extent.rows - corner.row, int64{kTileSide}));
  const auto cols = static_cast<int>(min(extent.cols - corner.col, int64{kTileSide}));
  const int offset = threadIdx.x % kAcross * N;
  const auto line = [](int pass) -> int { return threadIdx.x / kAcross + pass * kLinesAtOnce; };
  const auto place = [&](int pass) {
    return Position{corner.row + line(pass), corner.col + offset};
  };

  Pack<T, N> sources[kPasses] = {};
  Pack<typename Output::Value, N> results[kPasses] = {};
#pragma unroll
  for (int pass = 0; pass < kPasses; ++pass) {
    if (line(pass) < cols && offset < rows) {
      sources[pass] = input.source.template Load<N>({corner.col + line(pass), corner.row + offset});
    }
    if (line(pass) < rows && offset < cols) results[pass] = output.template Load<N>(place(pass));
  }
#pragma unroll
  for (int pass = 0; pass < kPasses; ++pass) {
#pragma unroll
    for (int i = 0; i < N; ++i) tile[offset + i][line(pass)] = sources[pass].at[i];
  }
  __syncthreads();
#pragma unroll
  for (int pass = 0; pass < kPasses; ++pass) {
    if (line(pass) >= rows || offset >= cols) continue;
    [&](auto... packs) {
#pragma unroll
      for (int i = 0; i < N; ++i)
        functor(results[pass].at[i], tile[line(pass)][offset + i], packs.at[i]...);
    }(more.template Load<N>(place(pass))...);
    output.Store(place(pass), results[pass]);
  }
}

template <class Functor, class Output, class T, class... More>
void MapTransposed(Extent extent, Functor functor, Output output, Transposed<T> input,
                   More... more) {
  static_assert(!(More::kStores || ...), "beside a transposed operand, only the first is written");
  const int64 across = DivideRoundingUp(extent.cols, kTileSide);
  const auto launch = [&]<int N>(PackSize<N>) {
    Launch(TransposingKernel<N, Functor, Output, T, More...>,
           DivideRoundingUp(extent.rows, kTileSide) * across, kBlockSize, extent, Locator(across),
           functor, output, input, more...);
  };
  constexpr int kN = kPackSize<Output, Transposed<T>, More...>;
  extent.rows % kN == 0 ? WithRowPacks(extent, launch, output, input, more...)
                        : launch(PackSize<1>{});
}

}  // namespace gpu

template <class Functor, class... Operands>
void Gpu::Map(Extent extent, Functor functor, Operands... operands) {
  if constexpr ((Operands::kTransposed || ...)) {
    gpu::MapTransposed(extent, functor, operands...);
  } else {
    const int64 elements = extent.rows * extent.cols;
    const auto launch = [&]<int N, class Locate>(gpu::PackSize<N>, Locate locate) {
      constexpr gpu::MapShape kShape = gpu::ShapeOfMap<N, Functor, Operands...>();
      gpu::Launch(gpu::MapKernel<N, kShape.threads, kShape.unroll, Locate, Functor, Operands...>,
                  DivideRoundingUp(elements, kShape.threads * N * kShape.unroll), kShape.threads,
                  locate, elements, functor, operands...);
    };
    gpu::WithLayout(extent, launch, operands...);
  }
}

}  // namespace kaldi::internal
