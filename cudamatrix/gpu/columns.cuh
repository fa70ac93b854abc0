// Launches the totals of columns.
#pragma once

#include "cudamatrix/gpu/layouts.cuh"
#include "cudamatrix/gpu/ordered-totals.cuh"
#include "cudamatrix/gpu/patterns.h"
#include "kernels/cuda/columns.cuh"

namespace kaldi::internal {
namespace gpu {

/// Strips of `across` packs, in `bands` bands.
inline Strips PlanStrips(int64 rows, int64 packs, int64 across, int64 bands) {
  // A short matrix has no rows for the lower lines of a block, so it gets wider strips.
  across = std::min(packs, std::max(across, kBlockSize / rows));
  return {static_cast<int>(across), DivideRoundingUp(packs, across), std::max<int64>(bands, 1)};
}

/// Bands cost a second launch, so a small matrix fills the card with narrow strips instead.
inline Strips ChooseStrips(int64 rows, int64 packs) {
  constexpr int64 kFewestStrips = 128, kMostRowsPerThread = 32;
  constexpr int64 kResidentBlocks = 512;  // A second wave would leave the card half idle.
  constexpr int64 kEnoughThreads = 1 << 17, kShortRows = 1024;
  if (packs >= kEnoughThreads && rows <= kShortRows) return PlanStrips(rows, packs, kBlockSize, 1);
  const int64 narrow = std::clamp<int64>(packs / kFewestStrips, 2, kWarpSize);
  if (rows * std::min(narrow, packs) <= kMostRowsPerThread * kBlockSize)
    return PlanStrips(rows, packs, narrow, 1);
  const int64 wide = std::min<int64>(packs, kWarpSize);
  const int64 most_bands = rows / (kBlockSize / wide * kMinPacksPerThread);
  return PlanStrips(rows, packs, wide,
                    std::min(kResidentBlocks / DivideRoundingUp(packs, wide), most_bands));
}

template <int N, class Reducer, class Sink, class... Operands>
void LaunchStrips(Extent extent, const Strips& strips, Reducer reducer, Sink sink,
                  Operands... operands) {
  Launch(ColumnKernel<N, Reducer, Sink, Operands...>, strips.count * strips.bands, kBlockSize,
         extent, strips, reducer, sink, operands...);
}

/// Calls launch(a sink) for the strips, and merges the totals of their bands.
template <class Reducer, class Sink, class Launcher>
void WithBands(Extent extent, const Strips& strips, Reducer reducer, Sink sink,
               const Launcher& launch) {
  using Total = typename Reducer::Total;
  if (strips.bands == 1) return launch(sink);
  const Extent totals{strips.bands, extent.cols};
  const Buffer partials("a reduction", ActiveDevice(), totals, sizeof(Total));
  launch(op::StoreTotal<Total>{partials.As<Total>()});
  const int64 across = DivideRoundingUp(kBlockSize * kReduceUnroll, totals.rows);
  LaunchStrips<1>(
      totals, PlanStrips(totals.rows, totals.cols, std::min<int64>(across, kBlockSize), 1),
      op::MergeTotals<Reducer>{reducer}, sink, In<Total>(partials.As<Total>(), totals.cols));
}

template <class Reducer, class Sink, class... Operands>
void ReduceColumns(Extent extent, Reducer reducer, Sink sink, Operands... operands) {
  const auto with_packs = [&]<int N>(PackSize<N>) {
    const Strips strips = ChooseStrips(extent.rows, extent.cols / N);
    WithBands(extent, strips, reducer, sink,
              [&](auto to) { LaunchStrips<N>(extent, strips, reducer, to, operands...); });
  };
  WithRowPacks(extent, with_packs, operands...);
}

template <class Reducer, class Sink, class First, class T>
void ReduceColumns(Extent extent, Reducer reducer, Sink sink, First first, Transposed<T> second) {
  if (extent.rows <= kWarpSize) {
    // The cache then holds all that a block reads of the transposed matrix.
    const Strips strips = PlanStrips(extent.rows, extent.cols, kBlockSize, 1);
    return LaunchStrips<1>(extent, strips, reducer, sink, first, second);
  }
  constexpr int64 kEnoughBlocks = 3072;
  const int log2_width = CeilingOfLog2(
      static_cast<int32>(std::clamp<int64>(extent.cols, 2, 1 << kLog2OfWidestTile<T>)));
  const int log2_height = kLog2OfTile<T> - log2_width;
  Strips strips{1 << log2_width, DivideRoundingUp(extent.cols, 1 << log2_width), 1};
  strips.bands = std::clamp<int64>(kEnoughBlocks / strips.count, 1,
                                   DivideRoundingUp(extent.rows, 2 << log2_height));
  WithBands(extent, strips, reducer, sink, [&]<class To>(To to) {
    Launch(log2_width == kLog2OfWidestTile<T> ? TurningColumnKernel<true, Reducer, To, First, T>
                                              : TurningColumnKernel<false, Reducer, To, First, T>,
           strips.count * strips.bands, kBlockSize, extent, strips, log2_width, reducer, to, first,
           second);
  });
}

template <class Reducer, class Sink, class... Operands>
void ReduceColumnsInOrder(Extent extent, Reducer reducer, Sink sink, Operands... operands) {
  if (ordered::LanesOf(extent.rows) > 1)
    return ReduceColumnSegments(extent, reducer, sink, operands...);
  const auto with_packs = [&]<int N>(PackSize<N>) {
    const Strips one_line{kBlockSize, DivideRoundingUp(extent.cols / N, kBlockSize), 1};
    LaunchStrips<N>(extent, one_line, reducer, sink, operands...);
  };
  if constexpr ((Operands::kTransposed || ...)) {
    with_packs(PackSize<1>{});
  } else {
    WithRowPacks(extent, with_packs, operands...);
  }
}

}  // namespace gpu

template <class Reducer, class Sink, class... Operands>
void Gpu::ReduceEachColumn(Extent extent, Reducer reducer, Sink sink, Operands... operands) {
  if constexpr (ordered::kIsNeededBy<Reducer>) {
    if (CuRepeatable::IsOn()) return gpu::ReduceColumnsInOrder(extent, reducer, sink, operands...);
  }
  gpu::ReduceColumns(extent, reducer, sink, operands...);
}

}  // namespace kaldi::internal
