// Counting, for each row of bytes, the rows that differ from it in few places.
#pragma once

#include "base/host-device.h"
#include "base/kaldi-types.h"

namespace kaldi::internal::rbm {

/// The places in which two rows differ, among at most kMostWords words of four bytes.
class ByteDifferences {
 public:
  /// Their total must fit a byte.
  static constexpr int32 kMostWords = 63;

  CUMATRIX_HOST_DEVICE void Add(uint32 a, uint32 b) {
    const uint32 bits = a ^ b;
    by_byte_ += (((bits & 0x7f7f7f7fU) + 0x7f7f7f7fU) | bits) >> 7 & 0x01010101U;
  }
  CUMATRIX_HOST_DEVICE int32 Total() const {
    return static_cast<int32>(by_byte_ * 0x01010101U >> 24);
  }

 private:
  uint32 by_byte_ = 0;
};

/// One piece of the work: some tiles of rows, each against itself and all later tiles.
struct NeighbourSearch {
  static constexpr int32 kTileRows = 64;

  /// A tile has the first word of each of its rows, then the second, and so on. Padding is zero.
  const uint32* packed;
  int32 rows, tiles, words;
  int32 most_differences;
  int32 first_tile, end_tile;
  int32* counts;  ///< One for each row, which is added to.

  CUMATRIX_HOST_DEVICE int64 PlaceOf(int64 tile, int64 word) const {
    return (tile * words + word) * kTileRows;
  }
  /// Those that are not padding.
  CUMATRIX_HOST_DEVICE int32 RowsOf(int32 tile) const {
    return tile + 1 < tiles ? kTileRows : rows - tile * kTileRows;
  }

  /// Adds to differences[i][j] those between rows own_row + i and other_row + j of two tiles.
  template <int32 kOwn, int32 kOthers>
  CUMATRIX_HOST_DEVICE void Compare(int32 own_tile, int32 own_row, int32 other_tile,
                                    int32 other_row, int32 (&differences)[kOwn][kOthers]) const {
    const uint32* own = packed + PlaceOf(own_tile, 0) + own_row;
    const uint32* others = packed + PlaceOf(other_tile, 0) + other_row;
    for (int32 left = words; left > 0; left -= ByteDifferences::kMostWords) {
      const int32 run = left < ByteDifferences::kMostWords ? left : ByteDifferences::kMostWords;
      ByteDifferences found[kOwn][kOthers];
      for (int32 word = 0; word < run; ++word, own += kTileRows, others += kTileRows) {
        for (int32 i = 0; i < kOwn; ++i) {
          for (int32 j = 0; j < kOthers; ++j) found[i][j].Add(own[i], others[j]);
        }
      }
      for (int32 i = 0; i < kOwn; ++i) {
        for (int32 j = 0; j < kOthers; ++j) differences[i][j] += found[i][j].Total();
      }
    }
  }
};

}  // namespace kaldi::internal::rbm
