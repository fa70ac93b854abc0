// Reduce and RowWise on the GPU. The order of the arithmetic follows from the shape and alignment
// alone, so a total is the same in every run.
#pragma once

#include <bit>

#include "cudamatrix/gpu/packs.cuh"
#include "cudamatrix/gpu/patterns.h"
#include "matrix/ops/reductions.h"

namespace kaldi::internal {
namespace gpu {

constexpr int kReduceUnroll = 4;
/// Work is split until it has this many blocks, which fills the largest cards several times over.
constexpr int64 kEnoughBlocks = 4096;
/// A split costs a second launch, so each thread must keep at least this many packs.
constexpr int64 kMinPacksPerThread = 8;

/// A group is a power of two of adjacent threads that share one row or segment.
inline int GroupSize(int64 packs, int most) {
  return static_cast<int>(
      std::min<uint64>(most, std::bit_ceil<uint64>(DivideRoundingUp(packs, kReduceUnroll))));
}

/// Gives every thread the total of its group. All threads of the block must call it.
template <class Reducer>
__device__ typename Reducer::Total MergeGroup(const Reducer& reducer, typename Reducer::Total total,
                                              int group) {
  for (int distance = min(group, kWarpSize) / 2; distance > 0; distance /= 2) {
    total = reducer.Merge(total, __shfl_xor_sync(~0U, total, distance));
  }
  if (group <= kWarpSize) return total;

  __shared__ typename Reducer::Total warp_totals[kMaxBlockSize / kWarpSize];
  const int warps = group / kWarpSize;
  const int warp = threadIdx.x / kWarpSize;
  __syncthreads();  // An earlier call may still be reading.
  if (threadIdx.x % kWarpSize == 0) warp_totals[warp] = total;
  __syncthreads();
  total = warp_totals[(warp & -warps) + (threadIdx.x & (warps - 1))];
  for (int distance = warps / 2; distance > 0; distance /= 2) {
    total = reducer.Merge(total, __shfl_xor_sync(~0U, total, distance));
  }
  return total;
}

template <int N, class Locate, class Reducer, class... Operands>
__device__ typename Reducer::Total ReduceInGroup(const Locate& locate, int64 begin, int64 end,
                                                 int group, const Reducer& reducer,
                                                 const Operands&... operands) {
  auto total = reducer.Start();
  VisitStrided<N, kReduceUnroll>(
      locate, begin + (threadIdx.x & (group - 1)) * N, group * N, end,
      [&](auto... values) { total = reducer.Add(total, values...); }, operands...);
  return MergeGroup(reducer, total, group);
}

/// `count` runs of `length` consecutive elements, each cut into `pieces` for one group apiece.
struct Segments {
  int64 count, length, pieces, piece_length;
  int group;
};

template <int N, class Locate, class Reducer, class Sink, class... Operands>
__global__ void __launch_bounds__(kBlockSize)
    SegmentKernel(Locate locate, Segments segments, Locator locate_piece, Reducer reducer,
                  Sink sink, Operands... operands) {
  const int64 index =
      int64{blockIdx.x} * (kBlockSize / segments.group) + threadIdx.x / segments.group;
  const auto [segment, piece] = locate_piece(index);
  const bool exists = segment < segments.count;
  const int64 begin = segment * segments.length + piece * segments.piece_length;
  const int64 end = min(begin + segments.piece_length, (segment + 1) * segments.length);
  const auto total =
      ReduceInGroup<N>(locate, begin, exists ? end : begin, segments.group, reducer, operands...);
  if (exists && threadIdx.x % segments.group == 0) sink(index, total);
}

template <int N, class Locate, class Reducer, class Sink, class... Operands>
void LaunchSegments(Locate locate, const Segments& segments, Reducer reducer, Sink sink,
                    Operands... operands) {
  Launch(SegmentKernel<N, Locate, Reducer, Sink, Operands...>,
         DivideRoundingUp(segments.count * segments.pieces, kBlockSize / segments.group),
         kBlockSize, locate, segments, Locator(segments.pieces), reducer, sink, operands...);
}

/// sink(s, the total of segment s), for `count` segments of `length` elements.
template <int N, class Locate, class Reducer, class Sink, class... Operands>
void ReduceSegments(Locate locate, int64 count, int64 length, Reducer reducer, Sink sink,
                    Operands... operands) {
  using Total = typename Reducer::Total;
  const int64 packs = DivideRoundingUp(length, N);
  const int group = GroupSize(packs, kBlockSize);
  const int64 wanted_pieces = std::min(kEnoughBlocks / count, packs / (group * kMinPacksPerThread));
  if (wanted_pieces <= 1) {
    return LaunchSegments<N>(locate, {count, length, 1, length, group}, reducer, sink, operands...);
  }
  const int64 piece_length =
      RoundUp(DivideRoundingUp(length, wanted_pieces), group * N * kReduceUnroll);
  const int64 pieces = DivideRoundingUp(length, piece_length);
  const Buffer partials("a reduction", *OpenedDevice(), {count, pieces}, sizeof(Total));
  LaunchSegments<N>(locate, {count, length, pieces, piece_length, group}, reducer,
                    op::StoreTotal<Total>{partials.As<Total>()}, operands...);
  LaunchSegments<1>(FlatLocator{}, {count, pieces, 1, pieces, GroupSize(pieces, kBlockSize)},
                    op::MergeTotals<Reducer>{reducer}, sink, In<Total>(partials.As<Total>(), 0));
}

/// Calls launch(PackSize), with the widest pack that every row allows.
template <class Launcher, class... Operands>
void WithRowPacks(Extent extent, const Launcher& launch, const Operands&... operands) {
  constexpr int kN = kPackSize<Operands...>;
  HasWholePacks(kN, extent, operands...) ? launch(PackSize<kN>{}) : launch(PackSize<1>{});
}

/// A block takes a strip of `across` packs, within a band of rows.
struct Strips {
  int across;
  int64 count, bands, band_rows;
};

template <int N, class Reducer, class Sink, class... Operands>
__global__ void __launch_bounds__(kBlockSize)
    ColumnKernel(Extent extent, Strips strips, Reducer reducer, Sink sink, Operands... operands) {
  __shared__ typename Reducer::Total shared[N][kBlockSize];
  const int down = kBlockSize / strips.across;
  const int line = threadIdx.x / strips.across;
  const int64 band = blockIdx.x / static_cast<unsigned>(strips.count);
  const int64 strip = blockIdx.x - band * strips.count;
  const int64 col = (strip * strips.across + threadIdx.x % strips.across) * N;
  const bool exists = line < down && col < extent.cols;

  typename Reducer::Total totals[N];
#pragma unroll
  for (int i = 0; i < N; ++i) totals[i] = reducer.Start();
  const auto in_column = [col](int64 row) { return Position{row, col}; };
  const auto add = [&](int /*k*/, const auto&... packs) {
#pragma unroll
    for (int i = 0; i < N; ++i) totals[i] = reducer.Add(totals[i], packs.at[i]...);
  };
  const int64 end = exists ? min(extent.rows, (band + 1) * strips.band_rows) : 0;
  int64 row = band * strips.band_rows + line;
#pragma unroll 1
  for (; row + (kReduceUnroll - 1) * down < end; row += kReduceUnroll * down) {
    VisitPacks<N, kReduceUnroll>(in_column, row, down, add, operands...);
  }
#pragma unroll 1
  for (; row < end; row += down) VisitPacks<N, 1>(in_column, row, down, add, operands...);

  // Each step folds the lower half of the lines onto the upper half.
  for (int lines = down; lines > 1; lines = (lines + 1) / 2) {
    const int half = (lines + 1) / 2;
#pragma unroll
    for (int i = 0; i < N; ++i) {
      if (line >= half && line < lines) shared[i][threadIdx.x] = totals[i];
    }
    __syncthreads();
#pragma unroll
    for (int i = 0; i < N; ++i) {
      if (line + half < lines) {
        totals[i] = reducer.Merge(totals[i], shared[i][threadIdx.x + half * strips.across]);
      }
    }
  }
#pragma unroll
  for (int i = 0; i < N; ++i) {
    if (exists && line == 0) sink(band * extent.cols + col + i, totals[i]);
  }
}

/// Strips no wider than `widest` packs, in bands if that fills the card and `may_split`.
inline Strips PlanStrips(int64 rows, int64 packs, int64 widest, bool may_split) {
  // A short matrix has no rows for the lower lines of a block, so it gets wider strips.
  widest = std::max(widest, kBlockSize / rows);
  const int64 count = DivideRoundingUp(packs, widest);
  const auto across = static_cast<int>(std::min(packs, widest));
  const int64 most_bands = rows / (kBlockSize / across * kMinPacksPerThread * 2);
  const int64 wanted = may_split ? std::min(kEnoughBlocks / 2 / count, most_bands) : 1;
  const int64 band_rows = DivideRoundingUp(rows, std::max<int64>(wanted, 1));
  return {across, count, DivideRoundingUp(rows, band_rows), band_rows};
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
  const Strips strips = PlanStrips(extent.rows, extent.cols / N, kWarpSize, true);
  if (strips.bands == 1) return LaunchStrips<N>(extent, strips, reducer, sink, operands...);
  const Extent totals{strips.bands, extent.cols};
  const Buffer partials("a reduction", *OpenedDevice(), totals, sizeof(Total));
  LaunchStrips<N>(extent, strips, reducer, op::StoreTotal<Total>{partials.As<Total>()},
                  operands...);
  LaunchStrips<1>(totals, PlanStrips(totals.rows, totals.cols, 4, false),
                  op::MergeTotals<Reducer>{reducer}, sink,
                  In<Total>(partials.As<Total>(), totals.cols));
}

// A group passes over its row several times, and finds it in the cache after the first.
template <int N, class Program, class Output, class... Inputs>
__global__ void __launch_bounds__(kMaxBlockSize)
    RowWiseKernel(Extent extent, int group, Program program, Output output, Inputs... inputs) {
  const int64 row = int64{blockIdx.x} * (blockDim.x / group) + threadIdx.x / group;
  const int64 end = row < extent.rows ? extent.cols : 0;
  const auto in_row = [row](int64 col) { return Position{row, col}; };
  program([&](auto reducer) { return ReduceInGroup<N>(in_row, 0, end, group, reducer, inputs...); },
          [&](auto functor) {
            VisitStrided<N, kReduceUnroll>(in_row, (threadIdx.x & (group - 1)) * N, group * N, end,
                                           functor, output, inputs...);
          });
}

}  // namespace gpu

template <class Reducer, class... Operands>
typename Reducer::Total Gpu::ReduceAll(Extent extent, Reducer reducer, Operands... operands) {
  using Total = typename Reducer::Total;
  static_assert(sizeof(Total) <= gpu::kResultSlotBytes);
  CheckNotCapturing(*gpu::OpenedDevice(), "a call that returns a number");
  auto* result = static_cast<Total*>(gpu::ResultSlot());
  const auto launch = [&]<int N>(gpu::PackSize<N>, auto locate) {
    gpu::ReduceSegments<N>(locate, 1, extent.rows * extent.cols, reducer,
                           op::StoreTotal<Total>{result}, operands...);
  };
  gpu::WithLayout(extent, launch, operands...);
  gpu::OpenedDevice()->Synchronize();
  return *result;
}

template <class Reducer, class Sink, class... Operands>
void Gpu::ReduceEachRow(Extent extent, Reducer reducer, Sink sink, Operands... operands) {
  const auto launch = [&]<int N>(gpu::PackSize<N>) {
    gpu::ReduceSegments<N>(gpu::Locator(extent.cols), extent.rows, extent.cols, reducer, sink,
                           operands...);
  };
  gpu::WithRowPacks(extent, launch, operands...);
}

template <class Reducer, class Sink, class... Operands>
void Gpu::ReduceEachColumn(Extent extent, Reducer reducer, Sink sink, Operands... operands) {
  const auto launch = [&]<int N>(gpu::PackSize<N>) {
    gpu::ReduceColumns<N>(extent, reducer, sink, operands...);
  };
  gpu::WithRowPacks(extent, launch, operands...);
}

template <class Program, class Output, class... Inputs>
void Gpu::RowWise(Extent extent, Program program, Output output, Inputs... inputs) {
  const auto launch = [&]<int N>(gpu::PackSize<N>) {
    const int group = gpu::GroupSize(extent.cols / N, gpu::kMaxBlockSize / 2);
    const int threads = std::max(group, gpu::kBlockSize);
    gpu::Launch(gpu::RowWiseKernel<N, Program, Output, Inputs...>,
                DivideRoundingUp(extent.rows, threads / group), threads, extent, group, program,
                output, inputs...);
  };
  gpu::WithRowPacks(extent, launch, output, inputs...);
}

}  // namespace kaldi::internal
