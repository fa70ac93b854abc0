#pragma once

#include "kernels/random/stream.h"

namespace kaldi {
namespace internal {
class ShortOrder;
}

/// A random permutation of 0 to `size - 1`, in which any position can be computed by itself. It is
/// a Feistel network on a grid of at least `size` cells, with SplitMix64 as its round function.
class RandOrder {
 public:
  /// Each key gives a different permutation.
  CUMATRIX_HOST_DEVICE RandOrder(uint64 key, int32 size)
      : key_(key),
        size_(size > 0 ? size : 0),
        column_bits_((internal::CeilingOfLog2(size) + 1) / 2),
        rows_(((size_ - 1) >> column_bits_) + 1),
        // Two cells' paths stay related through a pair of rounds with a chance of about 1 / rows.
        pairs_of_rounds_(4 + 40 / (column_bits_ > 1 ? column_bits_ - 1 : 1)) {}

  /// The value at position `place`, or -1 if that is out of range.
  CUMATRIX_HOST_DEVICE int32 operator()(int32 place) const {
    int32 value = -1;
    Find<1>(place, &value);
    return value;
  }

  /// Sets `values[i]` to the value at `first + i`, for those of the `kCount` positions that are in
  /// range. Computing several together hides their latency.
  template <int kCount, class T>
  CUMATRIX_HOST_DEVICE void Find(uint32 first, T* values) const {
    uint32 cells[kCount];
    CUMATRIX_UNROLL
    for (int i = 0; i < kCount; ++i) cells[i] = first + i;
    Shuffle<kCount>(cells);
    // A spare cell's cycle leads back into range, past less than a row of such cells. With one loop
    // for all the places, the threads of a warp take those steps together.
    while (true) {
      uint32 spare = 0;
      CUMATRIX_UNROLL
      for (int i = 0; i < kCount; ++i) {
        if (first + i < size_ && cells[i] > spare) spare = cells[i];
      }
      if (spare == 0 || spare < size_) break;
      uint32 next = spare;
      Shuffle<1>(&next);
      CUMATRIX_UNROLL
      for (int i = 0; i < kCount; ++i) cells[i] = cells[i] == spare ? next : cells[i];
    }
    CUMATRIX_UNROLL
    for (int i = 0; i < kCount; ++i) {
      if (first + i < size_) values[i] = static_cast<T>(cells[i]);
    }
  }

 private:
  friend class internal::ShortOrder;

  CUMATRIX_HOST_DEVICE uint32 Hash(uint32 line, uint32 round) const {
    return internal::HighWord(internal::SplitMix(key_, internal::JoinWords(line, round)));
  }
  /// A pair of rounds rotates each row, and then each column, by these steps.
  CUMATRIX_HOST_DEVICE uint32 StepAcross(uint32 row, uint32 pair) const {
    return Hash(row, 2 * pair);
  }
  CUMATRIX_HOST_DEVICE uint32 StepDown(uint32 column, uint32 pair) const {
    return internal::HighWord(uint64{Hash(column, 2 * pair + 1)} * rows_);
  }

  template <int kCount>
  CUMATRIX_HOST_DEVICE void Shuffle(uint32* cells) const {
    const uint32 column_mask = (1U << column_bits_) - 1;
    // Sums, unlike the usual XOR, reach the odd permutations too.
    for (uint32 pair = 0; pair < pairs_of_rounds_; ++pair) {
      CUMATRIX_UNROLL
      for (int i = 0; i < kCount; ++i) {
        uint32 row = cells[i] >> column_bits_;
        const uint32 column = (cells[i] + StepAcross(row, pair)) & column_mask;
        row += StepDown(column, pair);
        cells[i] = (row >= rows_ ? row - rows_ : row) << column_bits_ | column;
      }
    }
  }

  uint64 key_;
  uint32 size_, column_bits_, rows_, pairs_of_rounds_;
};

}  // namespace kaldi
