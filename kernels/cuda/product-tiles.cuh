// How a block's threads share a tile of a repeatable product. Both factors are in shared memory,
// with a line of kRows or kCols elements, and kTilePadding more, for each value of the inner index.
//
// A thread has sums[i][j], a run of adjacent elements that starts at (RowOf(i), ColOf(j)).
// Multiply() adds the next kStep products to each of them, in rising order.
#pragma once

#include "kernels/cuda/block.cuh"
#include "kernels/ops/pack.h"

namespace kaldi::internal::gpu {

/// It keeps both the copies into a tile and the reads from it free of bank conflicts.
template <class Real>
constexpr int kTilePadding = 16 / sizeof(Real);

template <class Real>
constexpr int RunLength(int elements) {
  return elements * sizeof(Real) < 16 ? elements : 16 / sizeof(Real);
}

/// kDown x kAcross threads, which each have kOwnRows x kOwnCols sums.
template <class T, int kDown, int kAcross, int kOwnRows, int kOwnCols>
struct PlainTile {
  using Real = T;
  static constexpr int kThreads = kDown * kAcross, kStep = 1;
  static constexpr int kRows = kDown * kOwnRows, kCols = kAcross * kOwnCols;
  static constexpr int kRowRun = RunLength<Real>(kOwnRows), kRun = RunLength<Real>(kOwnCols);
  static constexpr int kSumRows = kOwnRows, kSumRuns = kOwnCols / kRun;

  Pack<Real, kRun> sums[kSumRows][kSumRuns];
  int down, across;

  /// Shared memory serves a read in half the time if lanes 1 or 2 apart ask for the same.
  __device__ PlainTile() {
    constexpr int kLanesDown = kDown < 4 ? 2 : 4, kLanesAcross = kWarpSize / kLanesDown;
    constexpr int kWarpsAcross = kAcross / kLanesAcross;
    const unsigned lane = threadIdx.x % kWarpSize, warp = threadIdx.x / kWarpSize;
    down = warp / kWarpsAcross * kLanesDown + lane / 2 / kLanesAcross * 2 + lane % 2;
    across = warp % kWarpsAcross * kLanesAcross + lane / 2 % kLanesAcross;
  }

  __device__ int RowOf(int i) const { return (i / kRowRun * kDown + down) * kRowRun + i % kRowRun; }
  __device__ int ColOf(int j) const { return (j * kAcross + across) * kRun; }

  __device__ __forceinline__ void Multiply(const Real* a, const Real* b) {
    Pack<Real, kRowRun> left[kOwnRows / kRowRun];
    Pack<Real, kRun> right[kSumRuns];
#pragma unroll
    for (int i = 0; i < kOwnRows; i += kRowRun) left[i / kRowRun] = LoadPack<kRowRun>(a + RowOf(i));
#pragma unroll
    for (int j = 0; j < kSumRuns; ++j) right[j] = LoadPack<kRun>(b + ColOf(j));
#pragma unroll
    for (int i = 0; i < kOwnRows; ++i) {
#pragma unroll
      for (int turn = 0; turn < kOwnCols; ++turn) {
        // Going back and forth lets each instruction keep an operand of the last.
        const int col = i % 2 == 0 ? turn : kOwnCols - 1 - turn;
        Real& sum = sums[i][col / kRun].at[col % kRun];
        sum =
            portable::Fma(left[i / kRowRun].at[i % kRowRun], right[col / kRun].at[col % kRun], sum);
      }
    }
  }
};

/// kDown x kAcross warps, which each have kHigh x kWide squares of 16 x 16 doubles. Hopper's tensor
/// cores add a step's products by fused multiply-adds in rising order. NVIDIA does not promise
/// that order, so no other card uses this.
template <int kDown, int kAcross, int kHigh, int kWide>
struct TensorTile {
  using Real = double;
  static constexpr int kThreads = kDown * kAcross * kWarpSize, kStep = 4;
  static constexpr int kRows = 16 * kDown * kHigh, kCols = 16 * kAcross * kWide;
  static constexpr int kRun = 2, kSumRows = 2 * kHigh, kSumRuns = 2 * kWide;

  Pack<double, kRun> sums[kSumRows][kSumRuns];
  int top = threadIdx.x / kWarpSize / kAcross * 16 * kHigh;
  int left = threadIdx.x / kWarpSize % kAcross * 16 * kWide;
  int member = threadIdx.x % 4;
  /// Which two of a square's rows, and of its columns, the lane reads. With this order, adjacent
  /// lanes get adjacent sums.
  int pair = threadIdx.x / 4 % 2 * 4 + threadIdx.x / 8 % 4;

  __device__ int RowOf(int i) const { return top + i / 2 * 16 + 2 * pair + i % 2; }
  __device__ int ColOf(int j) const { return left + 8 * j + 2 * member; }

  /// A square is two instructions, for its even and its odd columns, so that one read serves both.
  __device__ __forceinline__ void Multiply(const double* a, const double* b) {
#if __CUDA_ARCH__ >= 900
    Pack<double, 2> rows[kHigh], cols[kWide];
#pragma unroll
    for (int i = 0; i < kHigh; ++i)
      rows[i] = LoadPack<2>(a + member * (kRows + kTilePadding<double>)+top + 16 * i + 2 * pair);
#pragma unroll
    for (int j = 0; j < kWide; ++j)
      cols[j] = LoadPack<2>(b + member * (kCols + kTilePadding<double>)+left + 16 * j + 2 * pair);
#pragma unroll
    for (int i = 0; i < kHigh; ++i) {
#pragma unroll
      for (int n = 0; n < 2 * kWide; ++n) {
        const int j = n / 2 * 2, odd = n % 2;
        asm("mma.sync.aligned.m16n8k4.row.col.f64.f64.f64.f64 "
            "{%0, %1, %2, %3}, {%4, %5}, {%6}, {%0, %1, %2, %3};"
            : "+d"(sums[2 * i][j].at[odd]), "+d"(sums[2 * i][j + 1].at[odd]),
              "+d"(sums[2 * i + 1][j].at[odd]), "+d"(sums[2 * i + 1][j + 1].at[odd])
            : "d"(rows[i].at[0]), "d"(rows[i].at[1]), "d"(cols[n / 2].at[odd]));
      }
    }
#endif
  }
};

}  // namespace kaldi::internal::gpu
