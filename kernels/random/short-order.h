#pragma once

#include "kernels/random/permutation.h"

namespace kaldi::internal {

/// All of a short RandOrder at once. A round moves whole rows or columns of the grid, so with a
/// byte for each cell it takes one hash for a line, and not one for each cell.
class ShortOrder {
 public:
  static constexpr int32 kLongest = 128;

  CUMATRIX_HOST_DEVICE ShortOrder(uint64 key, int32 size) : size_(size) { ShuffleFittingGrid(key); }

  CUMATRIX_HOST_DEVICE int32 operator()(int32 place) const {
    do {
      place = static_cast<int32>(ends_[place / 4] >> place % 4 * 8 & 0xff);
    } while (place >= size_);
    return place;
  }

 private:
  /// The width of RandOrder's grid.
  CUMATRIX_HOST_DEVICE static constexpr int ColumnsFor(int size) {
    return size <= 4 ? 2 : 2 * ColumnsFor((size + 3) / 4);
  }

  template <int kCells = 2>
  CUMATRIX_HOST_DEVICE void ShuffleFittingGrid(uint64 key) {
    if constexpr (kCells < kLongest) {
      if (size_ > kCells) return ShuffleFittingGrid<kCells + ColumnsFor(kCells + 1)>(key);
    }
    constexpr int kColumns = ColumnsFor(kCells);
    Grid<kCells / kColumns, kColumns>().Shuffle(RandOrder(key, kCells), ends_);
  }

  /// A row of two columns is repeated to fill its word.
  template <int kRows, int kColumns>
  struct Grid {
    static constexpr int kWords = (kColumns + 3) / 4;
    uint32 words[kRows][kWords];

    /// Byte c of `ends` becomes the cell that cell c goes to. The rounds run backwards, and in each
    /// a cell fetches the end of the one that it moves to.
    CUMATRIX_HOST_DEVICE void Shuffle(const RandOrder& order, uint32* ends) {
      CUMATRIX_UNROLL
      for (int i = 0; i < kRows * kWords; ++i) {
        words[i / kWords][i % kWords] =
            kColumns == 2 ? 0x01000100U + i * 0x02020202U : 0x03020100U + i * 0x04040404U;
      }
#ifdef __CUDA_ARCH__
#pragma unroll 1
#endif
      for (uint32 pair = order.pairs_of_rounds_; pair-- > 0;) {
        CUMATRIX_UNROLL
        for (int word = 0; word < kWords; ++word) {
          uint32 steps = 0;
          CUMATRIX_UNROLL
          for (int i = 0; i < 4; ++i)
            steps += order.StepDown((4 * word + i) % kColumns, pair) << 8 * i;
          FetchFromBelow(word, steps);
        }
        CUMATRIX_UNROLL
        for (int row = 0; row < kRows; ++row) FetchFromRight(row, order.StepAcross(row, pair));
      }
      if constexpr (kColumns == 2) {
        ends[0] = (words[0][0] & 0xffff) | words[kRows - 1][0] << 16;
      } else {
        CUMATRIX_UNROLL
        for (int i = 0; i < kRows * kWords; ++i) ends[i] = words[i / kWords][i % kWords];
      }
    }

    /// Rotates four columns, each by its byte of `steps`, one bit at a time.
    CUMATRIX_HOST_DEVICE void FetchFromBelow(int word, uint32 steps) {
      CUMATRIX_UNROLL
      for (int bit = 0; 1 << bit < kRows; ++bit) {
        const uint32 moves = (steps >> bit & 0x01010101U) * 0xff;
        uint32 old[kRows];
        CUMATRIX_UNROLL
        for (int row = 0; row < kRows; ++row) old[row] = words[row][word];
        CUMATRIX_UNROLL
        for (int row = 0; row < kRows; ++row)
          words[row][word] = (old[(row + (1 << bit)) % kRows] & moves) | (old[row] & ~moves);
      }
    }

    /// Rotates a row by whole words, and then by bytes.
    CUMATRIX_HOST_DEVICE void FetchFromRight(int row, uint32 step) {
      uint32 old[kWords];
      CUMATRIX_UNROLL
      for (int by = 1; by < kWords; by *= 2) {
        memcpy(old, words[row], sizeof old);
        CUMATRIX_UNROLL
        for (int i = 0; i < kWords; ++i)
          words[row][i] = (step & 4 * by) != 0 ? old[(i + by) % kWords] : old[i];
      }
      memcpy(old, words[row], sizeof old);
      CUMATRIX_UNROLL
      for (int i = 0; i < kWords; ++i)
        words[row][i] = LowWord(JoinWords(old[i], old[(i + 1) % kWords]) >> step % 4 * 8);
    }
  };

  int32 size_;
  uint32 ends_[kLongest / 4];
};

}  // namespace kaldi::internal
