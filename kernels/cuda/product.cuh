// The repeatable product on the GPU, in the order that kernels/ops/ordered-product.h gives. Its
// factors come in one element at a time, so one kernel serves every transpose, stride and
// alignment.
#pragma once

#include "base/integer-math.h"
#include "kernels/cuda/async-copies.cuh"
#include "kernels/cuda/product-tiles.cuh"
#include "kernels/ops/ordered-product.h"

namespace kaldi::internal::gpu {

/// A factor has a line for each row, or each column, of the product.
template <class Real>
struct Factor {
  const Real* data;
  int32 lines;
  uint32 line_stride, depth_stride;
};

template <class Real>
struct TiledProduct {
  Factor<Real> a, b;
  int32 depth;
  Real alpha, beta;
  Real* c;
  uint32 row_stride, col_stride;
  bool is_lower_triangle = false;
  /// If it is not 0, each block of the inner index has its own result, this far from the last.
  int64 split_stride = 0;
  /// For a batch: the data of a, b and c for each product in turn.
  Real* const* batch = nullptr;
  bool is_turned = false;  ///< Then the batch has b first.
};

constexpr int kSliceDepth = 8;

/// A thread's part in bringing kLines lines of a factor to shared memory, a slice at a time.
template <class Real, int kLines, int kThreads>
class FactorFeed {
 public:
  static constexpr int kGap = kThreads / kSliceDepth, kPitch = kLines + kTilePadding<Real>;

  __device__ FactorFeed(const Factor<Real>& factor, int32 first_line, int32 begin, int32 end)
      : gap_(int64{factor.line_stride} * kGap), step_(int64{factor.depth_stride} * kSliceDepth) {
    const bool runs_deep = factor.depth_stride == 1;  // Adjacent threads follow the memory.
    const int line = runs_deep ? threadIdx.x / kSliceDepth : threadIdx.x % kGap;
    const int depth = runs_deep ? threadIdx.x % kSliceDepth : threadIdx.x / kGap;
    next_ = factor.data + int64{first_line + line} * factor.line_stride +
            int64{begin + depth} * factor.depth_stride;
    place_ = depth * kPitch + line;
    lines_left_ = factor.lines - first_line - line;
    depth_left_ = end - begin - depth;
    is_spare_ = kLines < kGap && line >= kLines;
  }

  __device__ __forceinline__ void CopyNext(Real* room) {
    const int reach = depth_left_ > 0 ? lines_left_ : 0;
    const Real* from = next_;
#pragma unroll
    for (int line = 0; line < kLines; line += kGap, from += gap_) {
      if (!is_spare_) StartCopy(room + place_ + line, from, line < reach);
    }
    next_ += step_;
    depth_left_ -= kSliceDepth;
  }

 private:
  const Real* next_;
  int64 gap_, step_;
  int place_, lines_left_, depth_left_;
  bool is_spare_;
};

/// A tile, with kStages stages of its factors in shared memory, each of kSlices slices. A
/// multiprocessor has registers for kBlocks of them.
template <class TileType, int kSliceCount, int kStageCount, int kBlockCount>
struct Tiling {
  using Tile = TileType;
  using Real = typename Tile::Real;
  using RowFeed = FactorFeed<Real, Tile::kRows, Tile::kThreads>;
  using ColFeed = FactorFeed<Real, Tile::kCols, Tile::kThreads>;
  static constexpr int kSlices = kSliceCount, kStages = kStageCount, kBlocks = kBlockCount;

  struct Slice {
    Real rows[kSliceDepth][RowFeed::kPitch], cols[kSliceDepth][ColFeed::kPitch];
  };
  static constexpr int kSharedBytes = kStages * kSlices * sizeof(Slice);
};

/// Adds a thread's sums to one row of the result, N elements at a time. The row has `cols` of them
/// from `first` on, which is where the thread's start.
template <int N, class Tile, class Real>
__device__ __forceinline__ void AddRow(const Tile& tile, int i, Real alpha, Real old_weight,
                                       Real* first, int32 cols, uint32 col_stride) {
  constexpr int kPacks = Tile::kSumRuns * Tile::kRun / N;
  const auto col_of = [&](int k) -> uint32 {
    return tile.ColOf(k * N / Tile::kRun) - tile.ColOf(0) + k * N % Tile::kRun;
  };
  Pack<Real, N> packs[kPacks] = {};
#pragma unroll
  for (int k = 0; k < kPacks; ++k) {
    if (old_weight != 0 && int32(col_of(k)) < cols)
      packs[k] = LoadPack<N>(first + uint64{col_of(k)} * col_stride);
  }
#pragma unroll
  for (int k = 0; k < kPacks; ++k) {
#pragma unroll
    for (int n = 0; n < N; ++n) {
      const Real sum = tile.sums[i][k * N / Tile::kRun].at[k * N % Tile::kRun + n];
      packs[k].at[n] = AddBlockOfProduct(StartOfProduct(old_weight, packs[k].at[n]), alpha, sum);
    }
    if (int32(col_of(k)) < cols) StorePack(first + uint64{col_of(k)} * col_stride, packs[k]);
  }
}

/// Adds a block's sums to a tile of the result, whose old values count `old_weight` times.
template <class Tile, class Real>
__device__ __forceinline__ void AddTile(const TiledProduct<Real>& p, Tile& tile, int32 top,
                                        int32 left, Real old_weight) {
  // Else the addresses are all found before the main loop, and kept in memory.
  uint32 col_stride = p.col_stride;
  asm volatile("" : "+r"(top), "+r"(left), "+r"(col_stride));
  left += tile.ColOf(0);
  Real* const corner = p.c + int64{left} * col_stride;
  const auto words =
      p.row_stride | p.b.lines | LowWord(reinterpret_cast<uint64>(p.c)) / sizeof(Real);
  if (col_stride == 1 && words % Tile::kRun == 0 && !p.is_lower_triangle) {
#pragma unroll
    for (int i = 0; i < Tile::kSumRows; ++i) {
      const int32 row = top + tile.RowOf(i);
      AddRow<Tile::kRun>(tile, i, p.alpha, old_weight, corner + int64{row} * p.row_stride,
                         row < p.a.lines ? p.b.lines - left : 0, 1);
    }
    return;
  }
  // The sums move up a row at each turn, which keeps this loop short.
#pragma unroll 1
  for (int i = 0; i < Tile::kSumRows; ++i) {
    const int32 row = top + tile.RowOf(i);
    if (row >= p.a.lines) break;
    AddRow<1>(tile, 0, p.alpha, old_weight, corner + int64{row} * p.row_stride,
              (p.is_lower_triangle ? row + 1 : p.b.lines) - left, col_stride);
#pragma unroll
    for (int n = Tile::kSumRuns; n < Tile::kSumRows * Tile::kSumRuns; ++n) {
      tile.sums[n / Tile::kSumRuns - 1][n % Tile::kSumRuns] =
          tile.sums[n / Tile::kSumRuns][n % Tile::kSumRuns];
    }
  }
}

/// The tiles go down bands of a few rows, so that those which run together share their factors.
struct TileGrid {
  uint32 down, across;

  __device__ uint2 Locate(uint32 tile) const {
    constexpr uint32 kBandRows = 8;
    const uint32 band = tile / (kBandRows * across), place = tile - band * kBandRows * across;
    const uint32 rows = min(kBandRows, down - band * kBandRows);
    return {band * kBandRows + place % rows, place / rows};
  }
};

template <class Plan, class Real = typename Plan::Real>
__global__ void __launch_bounds__(Plan::Tile::kThreads, Plan::kBlocks)
    ProductKernel(TiledProduct<Real> p, TileGrid grid) {
  using Tile = typename Plan::Tile;
  extern __shared__ __align__(16) char product_stages[];
  auto* const slices = reinterpret_cast<typename Plan::Slice*>(product_stages);
  const uint32 part = blockIdx.x / (grid.down * grid.across);
  const uint2 place = grid.Locate(blockIdx.x - part * grid.down * grid.across);
  const int32 top = place.x * Tile::kRows, left = place.y * Tile::kCols;
  AwaitEarlierWork();
  if (p.is_lower_triangle && left - top >= Tile::kRows) return;
  int32 begin = 0, end = p.depth;
  if (p.batch != nullptr) {
    p.a.data = p.batch[3 * part + p.is_turned];
    p.b.data = p.batch[3 * part + !p.is_turned];
    p.c = p.batch[3 * part + 2];
  } else if (p.split_stride != 0) {
    begin = part * kProductBlock;
    end = begin + min(kProductBlock, end - begin);
    p.c += part * p.split_stride;
  }

  typename Plan::RowFeed rows(p.a, top, begin, end);
  typename Plan::ColFeed cols(p.b, left, begin, end);
  const auto feed = [&](typename Plan::Slice& slice) {
    rows.CopyNext(slice.rows[0]);
    cols.CopyNext(slice.cols[0]);
  };
  constexpr int kLastStage = (Plan::kStages - 1) * Plan::kSlices;
#pragma unroll 1
  for (int slice = 0; slice < kLastStage; ++slice) {
    feed(slices[slice]);
    if ((slice + 1) % Plan::kSlices == 0) EndGroupOfCopies();
  }

  Tile tile;
  Real old_weight = p.beta;
  int used = 0, freed = kLastStage;
#pragma unroll 1
  for (int32 depth = end - begin; depth > 0; depth -= kProductBlock, old_weight = 1) {
#pragma unroll
    for (auto& row : tile.sums) {
#pragma unroll
      for (auto& run : row) run = {};
    }
#pragma unroll 1
    for (int32 rest = min(depth, kProductBlock); rest > 0; rest -= Plan::kSlices * kSliceDepth) {
      AwaitCopies<Plan::kStages - 2>();
      __syncthreads();
#pragma unroll
      for (int n = 0; n < Plan::kSlices; ++n) {
#pragma unroll
        for (int k = 0; k < kSliceDepth; k += Tile::kStep) {
          tile.Multiply(slices[used + n].rows[k], slices[used + n].cols[k]);
          if (k == 0) feed(slices[freed + n]);
        }
      }
      EndGroupOfCopies();
      freed = used;
      used = used == kLastStage ? 0 : used + Plan::kSlices;
    }
    AddTile(p, tile, top, left, old_weight);
  }
  AwaitCopies<0>();
}

/// Adds up the blocks of a product that was split. Each has as many columns as the result.
template <class Real>
__global__ void JoinBlocksKernel(TiledProduct<Real> p, const Real* blocks) {
  AwaitEarlierWork();
  constexpr int kAtOnce = 16;
  const uint32 size = p.a.lines * p.b.lines, index = blockIdx.x * blockDim.x + threadIdx.x;
  const uint32 row = index / p.b.lines, col = index - row * p.b.lines;
  if (index >= size || (p.is_lower_triangle && col > row)) return;
  Real& result = p.c[int64{row} * p.row_stride + int64{col} * p.col_stride];
  Real element = StartOfProduct(p.beta, result);
  blocks += index;
  for (int32 left = DivideRoundingUp(p.depth, kProductBlock); left > 0; left -= kAtOnce) {
    Real sums[kAtOnce];
#pragma unroll
    for (int n = 0; n < kAtOnce; ++n, blocks += size) sums[n] = n < left ? *blocks : 0;
#pragma unroll
    for (int n = 0; n < kAtOnce; ++n) {
      if (n < left) element = AddBlockOfProduct(element, p.alpha, sums[n]);
    }
  }
  result = element;
}

}  // namespace kaldi::internal::gpu
