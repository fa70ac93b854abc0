// The states of binary chains as bits, in the order in which tensor cores take them.
//
// A band is 16 chains, and a word is 64 units. Each word has 32 numbers for each band, one for each
// lane of a warp. Lane 4g + t has chains g and g + 8, and units 4t to 4t + 3 of each group of 16.
// Its bytes are the groups, and the low half of a byte is chain g.
#pragma once

#include "base/integer-math.h"
#include "kernels/ops/operands.h"

namespace kaldi::internal::rbm {

constexpr int32 kBandRows = 16, kGroupUnits = 16, kWordUnits = 64, kBandLanes = 32;

using Four = Pack<float, 4>;

struct StateBits {
  uint32* data = nullptr;
  int32 bands = 0;

  CUMATRIX_HOST_DEVICE uint32* Lanes(int64 band, int64 word) const {
    return data + (word * bands + band) * kBandLanes;
  }
  /// The number that has a chain's four units from 4t on, in each group of a word.
  CUMATRIX_HOST_DEVICE uint32& Lane(uint32 row, uint32 word, uint32 t) const {
    return Lanes(row / kBandRows, word)[row % 8 * 4 + t];
  }
  CUMATRIX_HOST_DEVICE static uint32 ShiftOf(uint32 row, uint32 group = 0) {
    return group % 4 * 8 + row % kBandRows / 8 * 4;
  }
  /// Units 4 * four to 4 * four + 3, as the lowest bits.
  CUMATRIX_HOST_DEVICE uint32 FourOf(uint32 row, uint32 four) const {
    return Lane(row, four / 16, four % 4) >> ShiftOf(row, four / 4) & 15;
  }
  CUMATRIX_HOST_DEVICE bool IsOn(uint32 row, uint32 unit) const {
    return (FourOf(row, unit / 4) >> unit % 4 & 1) != 0;
  }
};

/// The bits of a lane that belong to the first of its two chains.
constexpr uint32 kFirstChainBits = 0x0f0f0f0fU;

}  // namespace kaldi::internal::rbm

namespace kaldi::internal::op {

// The position of the next two is a word, and a lane of one of its bands.

/// Sets the bits of the elements that are not 0, and *is_grey if one of them is not 1.
struct PackStates {
  static constexpr bool kHasLongLoop = true;
  In<float> states;
  Extent extent;
  rbm::StateBits bits;
  int32* is_grey;

  CUMATRIX_HOST_DEVICE void operator()(Position p) const {
    const int64 lane = p.col % rbm::kBandLanes;
    uint32 packed = 0;
    for (int64 bit = 0; bit < 32; ++bit) {
      const int64 row = p.col / rbm::kBandLanes * rbm::kBandRows + lane / 4 + bit / 4 % 2 * 8;
      const int64 unit =
          p.row * rbm::kWordUnits + bit / 8 * rbm::kGroupUnits + lane % 4 * 4 + bit % 4;
      if (row >= extent.rows || unit >= extent.cols || states.At(row, unit) == 0) continue;
      packed |= 1U << bit;
      if (is_grey != nullptr && states.At(row, unit) != 1) MarkGrey();
    }
    bits.Lanes(0, p.row)[p.col] = packed;
  }

  /// Many threads may do this at once.
  CUMATRIX_HOST_DEVICE void MarkGrey() const {
#ifdef __CUDA_ARCH__
    *is_grey = 1;
#else
    __atomic_store_n(is_grey, 1, __ATOMIC_RELAXED);
#endif
  }
};

/// A chain that is its own source keeps its states, and any other takes its source's from `moved`.
struct TakeSwappedStates {
  rbm::StateBits states, moved;
  const int32* sources;
  int64 rows;

  CUMATRIX_HOST_DEVICE void operator()(Position p) const {
    const uint32 lane = LowWord(p.col) % rbm::kBandLanes, band = LowWord(p.col) / rbm::kBandLanes;
    uint32& own = states.Lanes(0, p.row)[p.col];
    uint32 taken = own;
    CUMATRIX_UNROLL
    for (uint32 half = 0; half < 2; ++half) {
      const uint32 row = band * rbm::kBandRows + lane / 4 + 8 * half;
      const uint32 source = row < rows ? sources[row] : row;
      const uint32 others =
          moved.Lane(source, LowWord(p.row), lane % 4) >> rbm::StateBits::ShiftOf(source);
      const uint32 mask = source == row ? 0 : rbm::kFirstChainBits << 4 * half;
      taken = (taken & ~mask) | (others << 4 * half & mask);
    }
    own = taken;
  }
};

struct UnpackStates {
  rbm::StateBits bits;
  CUMATRIX_HOST_DEVICE void operator()(float& state, Position p) const {
    state = bits.IsOn(LowWord(p.row), LowWord(p.col)) ? 1 : 0;
  }
};

}  // namespace kaldi::internal::op
