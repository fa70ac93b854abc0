// Running sums on the GPU. CUB's scan of a whole array adds in an order that varies between runs.
// Here the order follows from the shape alone.
#include <cuda_pipeline.h>
#include <algorithm>
#include <cub/block/block_scan.cuh>

#include "base/repeatable.h"
#include "cudamatrix/gpu/banded-sums.cuh"
#include "cudamatrix/gpu/launch.cuh"
#include "cudamatrix/gpu/patterns.h"
#include "kernels/cuda/groups.cuh"
#include "kernels/ops/elementwise.h"
#include "matrix/sequences.h"

namespace kaldi::internal {
namespace gpu {
namespace {

/// A thread's elements. The count is odd, which spreads the threads over the banks, and large, so
/// that the memory is busy while blocks wait for each other.
template <class Real>
constexpr int kRunLength = 128 / sizeof(Real) - 1;
template <class Real>
constexpr int kTileLength = kBlockSize* kRunLength<Real>;
constexpr int kTilesAtOnce = 6;

/// Consecutive elements: the sum of those in the last row that they reach.
struct Stretch {
  double sum;
  bool starts_row;
};
struct Join {
  __device__ Stretch operator()(Stretch a, Stretch b) const {
    return b.starts_row ? b : Stretch{a.sum + b.sum, a.starts_row};
  }
};

/// Where tiles leave the sums of their stretches for later tiles. Level 0 has a place for each
/// tile, and each further level has one for every 32 places of the level below.
struct Ledger {
  static constexpr int kLevels = 6, kLevelBits = 5;
  static constexpr int kPatience = 200;  ///< Nanoseconds. Looking sooner holds up the writer.
  static constexpr uint64 kUnwritten = ~uint64{0};
  volatile uint64* levels[kLevels];

  __device__ void Write(int level, uint32 place, double sum) const {
    const auto bits = portable::BitCast<uint64>(sum);
    if (threadIdx.x == 0) levels[level][place] = bits == kUnwritten ? bits - 1 : bits;
  }

  /// The first warp records its tile, and gets what the tiles from `first_tile` add to its row.
  __device__ double Exchange(Stretch own, uint32 first_tile) const {
    Write(0, blockIdx.x, own.sum);
    const auto place = [](int level) { return blockIdx.x >> (kLevelBits * level); };
    const auto read = [&](int level) -> uint64 {
      const uint32 earlier = place(level) / kWarpSize * kWarpSize + threadIdx.x;
      const bool counts = earlier < place(level) && earlier >= first_tile >> (kLevelBits * level);
      return counts ? levels[level][earlier] : 0;
    };
    uint64 found[kLevels];
#pragma unroll
    for (int level = 0; level < kLevels; ++level) found[level] = read(level);
    double before = 0;
    bool is_last = true;
#pragma unroll
    for (int level = 0; level < kLevels; ++level) {
      if (level > 0 && is_last) Write(level, place(level), Join{}({before, false}, own).sum);
      is_last = is_last && place(level) % kWarpSize == kWarpSize - 1;
      if (place(level) == first_tile >> (kLevelBits * level)) continue;
      for (; found[level] == kUnwritten; found[level] = read(level)) __nanosleep(kPatience);
      before += MergeGroup(op::Sum{}, portable::BitCast<double>(found[level]), kWarpSize);
    }
    return before;
  }
};

/// A block takes `length` consecutive elements. With no ledger, those are whole rows.
template <bool kIsFlat, class Real>
__global__ void __launch_bounds__(kBlockSize, kTilesAtOnce)
    AlongRowsKernel(Extent extent, Locator locate, int length, Ledger ledger, Out<Real> y,
                    In<Real> x) {
  AwaitEarlierWork();
  using Scan = cub::BlockScan<Stretch, kBlockSize, cub::BLOCK_SCAN_WARP_SCANS>;
  __shared__ typename Scan::TempStorage room;
  __shared__ Real tile[kTileLength<Real>];
  __shared__ double before_tile;
  const int64 first = int64{blockIdx.x} * length;
  const Position start = locate(first);
  const auto count = static_cast<int>(min(int64{length}, extent.rows * extent.cols - first));
  const auto position = [&](int n) {
    return kIsFlat ? Position{0, first + n} : locate.After(start, n);
  };

#pragma unroll 4
  for (int n = threadIdx.x; n < count; n += kBlockSize)
    __pipeline_memcpy_async(tile + n, x.Address(position(n)), sizeof(Real));
  __pipeline_commit();
  __pipeline_wait_prior(0);
  __syncthreads();

  Real* const run = tile + threadIdx.x * kRunLength<Real>;
  const uint32 first_col = LowWord(locate.After(start, threadIdx.x * kRunLength<Real>).col);
  const auto walk = [&](Stretch so_far, const auto& visit) {
    uint32 col = first_col;
#pragma unroll 4
    for (int k = 0; k < kRunLength<Real>; ++k) {
      so_far = Join{}(so_far, {run[k], col == 0});
      visit(k, so_far.sum);
      col = col + 1 == LowWord(extent.cols) ? 0 : col + 1;
    }
    return so_far;
  };
  Stretch before, whole;
  Scan(room).ExclusiveScan(walk({0, false}, [](int, double) {}), before, Stretch{0, false}, Join{},
                           whole);
  if (ledger.levels[0] != nullptr) {
    if (threadIdx.x < kWarpSize) {
      const double sum = ledger.Exchange(whole, LowWord((first - start.col) / kTileLength<Real>));
      if (threadIdx.x == 0) before_tile = sum;
    }
    __syncthreads();
    before = Join{}({before_tile, false}, before);
  }
  walk(before, [&](int k, double sum) { run[k] = static_cast<Real>(sum); });
  __syncthreads();
#pragma unroll 4
  for (int n = threadIdx.x; n < count; n += kBlockSize) *y.Address(position(n)) = tile[n];
}

}  // namespace
}  // namespace gpu

template <class Real>
void SumAlongRows(Gpu /*backend*/, const Span<Real>& y, const Span<Real>& x) {
  using namespace gpu;
  if (CuRepeatable::IsOn()) return SumInBands<true>(y, x, ordered::kRowBand);
  const bool splits_rows = x.cols > kTileLength<Real>;
  const int length = splits_rows ? kTileLength<Real> : kTileLength<Real> / x.cols * x.cols;
  const int64 tiles = DivideRoundingUp(x.Size(), length);
  const int64 places = splits_rows ? 2 * tiles + Ledger::kLevels : 0;
  const Buffer room("a cumulative sum", *x.device, {1, places}, sizeof(uint64));
  Ledger ledger{};
  if (splits_rows) {
    // Unlike a memset, a kernel lets the next one start early.
    Gpu::Map({1, 2 * places}, op::Set<int32>{-1}, Out<int32>(room.As<int32>(), 0));
    for (int64 level = 0, used = 0; level < Ledger::kLevels; ++level) {
      ledger.levels[level] = room.As<uint64>() + used;
      used += (tiles >> (Ledger::kLevelBits * level)) + 1;
    }
  }
  const Out<Real> to(y);
  const In<Real> from(x);
  const bool is_flat = Flattened(x.Shape(), to, from).rows == 1;
  Launch(is_flat ? AlongRowsKernel<true, Real> : AlongRowsKernel<false, Real>, tiles, kBlockSize,
         x.Shape(), Locator(x.cols), length, ledger, to, from);
}

template <class Real>
void SumDownColumns(Gpu /*backend*/, const Span<Real>& y, const Span<Real>& x) {
  constexpr int32 kEnoughColumns = 1 << 15;
  const bool is_one_band = x.cols >= kEnoughColumns && !CuRepeatable::IsOn();
  gpu::SumInBands<false>(y, x, is_one_band ? x.rows : ordered::kColumnBand);
}

CUMATRIX_COMPILE_RUNNING_SUMS(Gpu, float)
CUMATRIX_COMPILE_RUNNING_SUMS(Gpu, double)

}  // namespace kaldi::internal
