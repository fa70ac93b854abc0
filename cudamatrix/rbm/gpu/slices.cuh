// How a GPU keeps cut weights: as three slices of signed bytes, in the order of the tensor cores.
//
// A panel is a word of units by a word of their depth. Panels follow each other in depth. Each has
// 24 tiles of 8 columns, and a column is one slice of one unit, in four pieces of 16 bytes. Byte
// 4u + i of piece t is for the unit at depth 16i + 4t + u, since one shift and one mask then turn a
// lane's StateBits into a register of bytes.
#pragma once

#include "cudamatrix/rbm/ops/cut-weights.h"

namespace kaldi::internal::rbm {

constexpr int kSlices = 3, kGroupTiles = 2 * kSlices, kWordGroups = kWordUnits / kGroupUnits;

struct Panel {
  alignas(16) uint32 pieces[kWordGroups][kGroupTiles][8][4][4];

  /// Their order within a column is Hopper's 64-byte swizzle.
  __device__ uint32* Piece(int group, int tile, int column, int t) {
    return pieces[group][tile][column][t ^ column / 2];
  }
};

__device__ __forceinline__ Panel* PanelsOf(const CutLayer& layer, int32 word) {
  return reinterpret_cast<Panel*>(layer.steps) + int64{word} * layer.DepthWords();
}

// Lane 4g + t gets columns 2t and 2t + 1 of each tile, which makes units 4t to 4t + 3 of a group.
__device__ constexpr int TileOf(int unit, int slice) { return 2 * slice + unit % 4 / 2; }
__device__ constexpr int ColumnOf(int unit) { return unit % kGroupUnits / 4 * 2 + unit % 2; }

/// The slices may overflow `Total` on the way, as long as their sum does not.
template <class Total = int64>
__device__ __forceinline__ float StepsOfSlices(int32 low, int32 middle, int32 high) {
  const auto wide = [](Total slice) { return static_cast<std::make_unsigned_t<Total>>(slice); };
  return static_cast<float>(
      static_cast<Total>(wide(high) * 65536 + wide(middle) * 256 + wide(low)));
}

/// A lane's sums for a group of units and a band of chains.
struct GroupSums {
  int32 tiles[kGroupTiles][4];

  /// For its first or second chain, and one of its four units.
  __device__ __forceinline__ float StepsOf(int half, int unit) const {
    const auto slice = [&](int n) { return tiles[TileOf(unit, n)][2 * half + unit % 2]; };
    return StepsOfSlices(slice(0), slice(1), slice(2));
  }
};

/// What goes with bytes 4u to 4u + 3 of piece t, from the bits of lane 4g + t and for one chain.
__device__ __forceinline__ uint32 BytesOfStates(uint32 bits, int half, int u) {
  return bits >> (4 * half + u) & 0x01010101U;
}

}  // namespace kaldi::internal::rbm
