// Map on the GPU.
#pragma once

#include "cudamatrix/gpu/packs.cuh"
#include "cudamatrix/gpu/patterns.h"

namespace kaldi::internal {
namespace gpu {

// Single elements need more loads in flight to cover the latency.
template <int N>
constexpr int kMapUnroll = N == 1 ? 4 : 1;
template <int N>
constexpr int kMapBlockElements = kBlockSize* N* kMapUnroll<N>;

template <int N, class Locate, class Functor, class... Operands>
__global__ void __launch_bounds__(kBlockSize)
    MapKernel(Locate locate, int64 elements, Functor functor, Operands... operands) {
  const int64 begin = int64{blockIdx.x} * kMapBlockElements<N>;
  VisitStrided<N, kMapUnroll<N>>(locate, begin + threadIdx.x * N, kBlockSize * N,
                                 min(elements, begin + kMapBlockElements<N>), functor, operands...);
}

// A tile of a Transposed operand, in shared memory. The extra column avoids bank conflicts.
constexpr int kTileSide = 64;
template <class T>
using Tile = T[kTileSide][kTileSide + 1];

template <class Functor, class Output, class T>
__global__ void __launch_bounds__(kBlockSize)
    TransposingKernel(Extent extent, Locator locate_tile, Functor functor, Output output,
                      Transposed<T> input) {
  constexpr int kLinesAtOnce = kBlockSize / kTileSide;
  constexpr int kPasses = kTileSide / kLinesAtOnce;
  __shared__ Tile<T> tile;
  const Position tile_index = locate_tile(blockIdx.x);
  const Position corner{tile_index.row * kTileSide, tile_index.col * kTileSide};
  const auto rows = static_cast<int>(min(extent.rows - corner.row, int64{kTileSide}));
  const auto cols = static_cast<int>(min(extent.cols - corner.col, int64{kTileSide}));
  const int lane = threadIdx.x % kTileSide;
  const int first_line = threadIdx.x / kTileSide;

  Pack<typename Output::Value, 1> results[kPasses] = {};
#pragma unroll
  for (int pass = 0; pass < kPasses; ++pass) {
    const int line = first_line + pass * kLinesAtOnce;
    if (lane < rows && line < cols) {
      tile[lane][line] = input.template Load<1>({corner.row + lane, corner.col + line}).at[0];
    }
    if (line < rows && lane < cols) {
      results[pass] = output.template Load<1>({corner.row + line, corner.col + lane});
    }
  }
  __syncthreads();
#pragma unroll
  for (int pass = 0; pass < kPasses; ++pass) {
    const int line = first_line + pass * kLinesAtOnce;
    if (line < rows && lane < cols) {
      functor(results[pass].at[0], tile[line][lane]);
      output.Store({corner.row + line, corner.col + lane}, results[pass]);
    }
  }
}

template <class Functor, class Output, class T>
void MapTransposed(Extent extent, Functor functor, Output output, Transposed<T> input) {
  const int64 across = DivideRoundingUp(extent.cols, kTileSide);
  Launch(TransposingKernel<Functor, Output, T>, DivideRoundingUp(extent.rows, kTileSide) * across,
         kBlockSize, extent, Locator(across), functor, output, input);
}

}  // namespace gpu

template <class Functor, class... Operands>
void Gpu::Map(Extent extent, Functor functor, Operands... operands) {
  if constexpr ((Operands::kTransposed || ...)) {
    gpu::MapTransposed(extent, functor, operands...);
  } else {
    const int64 elements = extent.rows * extent.cols;
    const auto launch = [&]<int N, class Locate>(gpu::PackSize<N>, Locate locate) {
      gpu::Launch(gpu::MapKernel<N, Locate, Functor, Operands...>,
                  DivideRoundingUp(elements, gpu::kMapBlockElements<N>), gpu::kBlockSize, locate,
                  elements, functor, operands...);
    };
    gpu::WithLayout(extent, launch, operands...);
  }
}

}  // namespace kaldi::internal
