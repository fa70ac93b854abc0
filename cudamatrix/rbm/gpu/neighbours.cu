#include "cudamatrix/gpu/launch.cuh"
#include "cudamatrix/gpu/runtime.h"
#include "cudamatrix/rbm/gpu/neighbours.h"

namespace kaldi::internal::rbm {
namespace {

/// A block takes two tiles, and a thread compares four rows of one with four of the other.
constexpr int kTileRows = NeighbourSearch::kTileRows, kThreadRows = 4;
constexpr int kSideThreads = kTileRows / kThreadRows, kThreads = kSideThreads * kSideThreads;

__global__ void __launch_bounds__(kThreads) NeighboursKernel(const NeighbourSearch search) {
  gpu::AwaitEarlierWork();
  const uint32 later_tiles = search.tiles - search.first_tile;
  const int32 own_tile = search.first_tile + blockIdx.x / later_tiles;
  const int32 other_tile = search.first_tile + blockIdx.x % later_tiles;
  if (other_tile < own_tile) return;

  __shared__ int32 own_counts[kTileRows], other_counts[kTileRows];
  const int thread = threadIdx.x;
  if (thread < kTileRows) own_counts[thread] = other_counts[thread] = 0;
  __syncthreads();

  const int32 own_row = thread / kSideThreads * kThreadRows;
  const int32 other_row = thread % kSideThreads * kThreadRows;
  int32 differences[kThreadRows][kThreadRows] = {};
  search.Compare(own_tile, own_row, other_tile, other_row, differences);
#pragma unroll
  for (int i = 0; i < kThreadRows; ++i) {
#pragma unroll
    for (int j = 0; j < kThreadRows; ++j) {
      if (differences[i][j] > search.most_differences || own_row + i >= search.RowsOf(own_tile) ||
          other_row + j >= search.RowsOf(other_tile))
        continue;
      atomicAdd(&own_counts[own_row + i], 1);
      if (other_tile != own_tile) atomicAdd(&other_counts[other_row + j], 1);
    }
  }
  __syncthreads();

  if (thread >= kTileRows) return;
  if (own_counts[thread] > 0)
    atomicAdd(&search.counts[own_tile * kTileRows + thread], own_counts[thread]);
  if (other_counts[thread] > 0)
    atomicAdd(&search.counts[other_tile * kTileRows + thread], other_counts[thread]);
}

}  // namespace

void CountNeighbours(Gpu /*backend*/, const NeighbourSearch& search) {
  const int64 blocks =
      int64{search.end_tile - search.first_tile} * (search.tiles - search.first_tile);
  gpu::Launch(NeighboursKernel, blocks, kThreads, search);
  gpu::AwaitStream();
}

}  // namespace kaldi::internal::rbm
