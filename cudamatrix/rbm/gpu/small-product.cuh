// A product too small to fill the card by its outputs alone, fused with what follows it. A block
// takes one tile, and its warps share out the depth. Factors go from memory straight to the tensor
// cores, and three TF32 products give float's accuracy.
#pragma once

#include "cudamatrix/rbm/gpu/fours.cuh"
#include "cudamatrix/rbm/gpu/tensor-cores.cuh"

namespace kaldi::internal::gpu {

constexpr int kSmallTile = 32;

/// Two depths of four lines, each as a rounded part and the rest.
struct SplitLines {
  uint32 high[4][2], low[4][2];

  __device__ SplitLines(const Four (&lines)[4], int first) {
#pragma unroll
    for (int line = 0; line < 4; ++line) {
#pragma unroll
      for (int i = 0; i < 2; ++i) {
        const float x = lines[line].at[first + i];
        high[line][i] = (portable::BitCast<uint32>(x) + 0x1000) & 0xffffe000;
        low[line][i] = portable::BitCast<uint32>(x - portable::BitCast<float>(high[line][i]));
      }
    }
  }
};

__device__ __forceinline__ void AddTileProduct(float (&sums)[2][4][4], const uint32 (&a)[4][2],
                                               const uint32 (&b)[4][2]) {
#pragma unroll
  for (int m = 0; m < 2; ++m) {
    const uint32 rows[4] = {a[2 * m][0], a[2 * m + 1][0], a[2 * m][1], a[2 * m + 1][1]};
#pragma unroll
    for (int n = 0; n < 4; ++n) MultiplyTf32(sums[m][n], rows, b[n]);
  }
}

template <class Left, class Right, class Finish>
__global__ void __launch_bounds__(kBlockSize, 2)
    SmallProductKernel(int32 tiles_across, int32 depth, Left left, Right right, Finish finish) {
  AwaitEarlierWork();
  constexpr int kWarps = kBlockSize / kWarpSize, kStepsInFlight = 2, kStep = 16;
  const int warp = threadIdx.x / kWarpSize, g = threadIdx.x % kWarpSize / 4, t = threadIdx.x % 4;
  const int32 top = blockIdx.x / tiles_across * kSmallTile;
  const int32 side = blockIdx.x % tiles_across * kSmallTile;

  // Both factors may order the depth as they like, so each lane takes four adjacent elements.
  float sums[2][4][4] = {};
#pragma unroll 1
  for (int32 first = warp * kStepsInFlight * kStep; first < depth;
       first += kWarps * kStepsInFlight * kStep) {
    Four a[kStepsInFlight][4], b[kStepsInFlight][4];
#pragma unroll
    for (int step = 0; step < kStepsInFlight; ++step) {
#pragma unroll
      for (int line = 0; line < 4; ++line) {
        a[step][line] = left.Load(top + 8 * line + g, first + step * kStep + 4 * t);
        b[step][line] = right.Load(side + 8 * line + g, first + step * kStep + 4 * t);
      }
    }
#pragma unroll
    for (int pair = 0; pair < 2 * kStepsInFlight; ++pair) {
      const SplitLines rows(a[pair / 2], pair % 2 * 2), cols(b[pair / 2], pair % 2 * 2);
      AddTileProduct(sums, rows.low, cols.high);
      AddTileProduct(sums, rows.high, cols.low);
      AddTileProduct(sums, rows.high, cols.high);
    }
  }

  // The padding spreads a warp's rows over the banks.
  __shared__ Four parts[kWarps][kSmallTile][kSmallTile / 4 + 2];
#pragma unroll
  for (int line = 0; line < 4; ++line) {
#pragma unroll
    for (int i = 0; i < 8; ++i) {
      parts[warp][8 * line + g][i / 2 * 2 + t / 2].at[t % 2 * 2 + i % 2] =
          sums[line / 2][i / 2][line % 2 * 2 + i % 2];
    }
  }
  __syncthreads();
  const int row = threadIdx.x / (kSmallTile / 4), four = threadIdx.x % (kSmallTile / 4);
  Four total{};
#pragma unroll
  for (const auto& part : parts) {
    const Four addend = part[row][four];
#pragma unroll
    for (int i = 0; i < 4; ++i) total.at[i] += addend.at[i];
  }
  finish(top + row, side + 4 * four, total);
}

/// finish(row, col, four) gets the products of left's lines with right's, over whole tiles.
template <class Left, class Right, class Finish>
void SmallProduct(Extent extent, int32 depth, Left left, Right right, Finish finish) {
  const auto across = static_cast<int32>(DivideRoundingUp(extent.cols, kSmallTile));
  Launch(SmallProductKernel<Left, Right, Finish>,
         DivideRoundingUp(extent.rows, kSmallTile) * across, kBlockSize, across, depth, left, right,
         finish);
}

}  // namespace kaldi::internal::gpu
