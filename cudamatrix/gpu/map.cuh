// Launches Map.
#pragma once

#include "cudamatrix/gpu/layouts.cuh"
#include "cudamatrix/gpu/patterns.h"
#include "kernels/cuda/map.cuh"
#include "kernels/cuda/transposes.cuh"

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
  constexpr bool kReadsOneFloat =
      sizeof...(Operands) == 2 && ((Operands::kLoads ? Operands::kElementBytes : 0) + ...) == 4;
  if (N == 1) return {kBlockSize, kReadsOneFloat ? 8 : 4};
  // Short stretches keep the accesses in order, which the memory serves faster.
  if (requires { requires Functor::kIsCostly; }) return {kBlockSize / 2, 3};
  return {kBlockSize, (Operands::kIndirect || ...) ? 2 : 1};
}

template <class Functor, class Output, class T, class... More>
void MapTransposed(Extent extent, Functor functor, Output output, Transposed<T> input,
                   More... more) {
  static_assert(!(More::kStores || ...), "beside a transposed operand, only the first is written");
  if (const int64 thin = std::min(extent.rows, extent.cols); thin <= kTileSide / 2) {
    const int short_bits = CeilingOfLog2(static_cast<int32>(std::max<int64>(thin, 2)));
    const int long_bits = CeilingOfLog2(kShareOfTile<T> * kBlockSize) - short_bits;
    const bool is_tall = thin == extent.cols;
    return Launch(ThinTransposingKernel<Functor, Output, T, More...>,
                  DivideRoundingUp(is_tall ? extent.rows : extent.cols, 1 << long_bits), kBlockSize,
                  extent, is_tall ? long_bits : short_bits, is_tall ? short_bits : long_bits,
                  functor, output, input, more...);
  }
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
  } else if constexpr (requires { requires Functor::kMixesMirroredPairs; }) {
    const int64 tiles =
        DivideRoundingUp(functor.side, gpu::kMirrorSide<typename decltype(functor.matrix)::Value>);
    gpu::Launch(gpu::MirrorKernel<Functor>, tiles * (tiles + 1) / 2, gpu::kBlockSize, functor);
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
