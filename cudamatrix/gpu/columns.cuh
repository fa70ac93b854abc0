// Launches the totals of columns.
#pragma once

#include "cudamatrix/gpu/layouts.cuh"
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
inline Strips ChooseStrips(int64 rows, int64 packs, int64 widest) {
  constexpr int64 kFewestStrips = 128, kMostRowsPerThread = 32;
  constexpr int64 kResidentBlocks = 512;  // A second wave would leave the card half idle.
  constexpr int64 kEnoughThreads = 1 << 17, kShortRows = 1024;
  if (packs >= kEnoughThreads && rows <= kShortRows && widest == kWarpSize)
    return PlanStrips(rows, packs, kBlockSize, 1);
  const int64 narrow = std::clamp<int64>(packs / kFewestStrips, 2, widest);
  if (rows * std::min(narrow, packs) <= kMostRowsPerThread * kBlockSize)
    return PlanStrips(rows, packs, narrow, 1);
  const int64 wide = std::min<int64>(packs, widest);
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

template <int N, class Reducer, class Sink, class... Operands>
void ReduceColumns(Extent extent, Reducer reducer, Sink sink, Operands... operands) {
  using Total = typename Reducer::Total;
  const int64 packs = extent.cols / N;
  // In a narrow strip a warp spans several rows, and so reads runs of a transposed operand too.
  const Strips strips =
      ChooseStrips(extent.rows, packs, (Operands::kTransposed || ...) ? 4 : kWarpSize);
  if (strips.bands == 1) return LaunchStrips<N>(extent, strips, reducer, sink, operands...);
  const Extent totals{strips.bands, extent.cols};
  const Buffer partials("a reduction", ActiveDevice(), totals, sizeof(Total));
  LaunchStrips<N>(extent, strips, reducer, op::StoreTotal<Total>{partials.As<Total>()},
                  operands...);
  const int64 across = DivideRoundingUp(kBlockSize * kReduceUnroll, totals.rows);
  LaunchStrips<1>(
      totals, PlanStrips(totals.rows, totals.cols, std::min<int64>(across, kBlockSize), 1),
      op::MergeTotals<Reducer>{reducer}, sink, In<Total>(partials.As<Total>(), totals.cols));
}

}  // namespace gpu

template <class Reducer, class Sink, class... Operands>
void Gpu::ReduceEachColumn(Extent extent, Reducer reducer, Sink sink, Operands... operands) {
  const auto launch = [&]<int N>(gpu::PackSize<N>) {
    gpu::ReduceColumns<N>(extent, reducer, sink, operands...);
  };
  gpu::WithRowPacks(extent, launch, operands...);
}

}  // namespace kaldi::internal
