// What the host tells a generated kernel about shapes and memory. None of it is in the kernel's
// code, so one kernel serves any shape, stride and alignment.
#pragma once

#include "base/integer-math.h"
#include "kernels/span.h"

namespace kaldi::internal::fusion {

/// Divides by a multiplication.
struct Divisor {
  uint64 value = 1, reciprocal = ~uint64{0};

  Divisor() = default;
  explicit Divisor(int64 divisor) : value(divisor), reciprocal(~uint64{0} / value) {}

  /// The quotient as a row, and the remainder as a column.
  CUMATRIX_HOST_DEVICE Position Split(uint64 x) const {
    const uint64 quotient = HighHalfOfProduct(x, reciprocal), rest = x - quotient * value;
    const bool is_short = rest >= value;
    return {static_cast<int64>(quotient + (is_short ? 1 : 0)),
            static_cast<int64>(is_short ? rest - value : rest)};
  }
};

/// The same for a divisor up to kMost, and a dividend that is at most 512 more than that.
struct SmallDivisor {
  static constexpr uint32 kMost = 1024, kShift = 22;
  uint32 value = 1, reciprocal = 1 << kShift;

  SmallDivisor() = default;
  CUMATRIX_HOST_DEVICE explicit SmallDivisor(int64 divisor)
      : value(divisor < kMost ? LowWord(divisor) : kMost),
        reciprocal(((1 << kShift) + value - 1) / value) {}

  CUMATRIX_HOST_DEVICE int32 Quotient(uint32 x) const {
    return static_cast<int32>(x * reciprocal >> kShift);
  }
};

/// Its steps count bytes.
struct Array {
  char* data;
  int64 step, row_step;
  /// Whether each pack can be moved by one instruction, or has one value throughout.
  bool has_whole_packs = false;
  /// Whether it is written, and has short rows with other memory between them.
  bool has_gaps = false;
  /// What the end of a row adds to the step.
  int64 gap = 0;
  /// From a pack to the one to prefetch, or to a little before it.
  int64 bytes_ahead = 0;
};

/// Positions are counted along the rows, and cut into bands. Within a band, those that are `period`
/// apart are one lane, which one thread goes through in rising order.
struct Course {
  int64 size, band_length, period;
  Divisor warps_in_band, cols;
  SmallDivisor near_cols;
  Position to_next_pack, to_next_trip;

  /// Whether each lane is all of a column, so that totals of columns need no fold.
  CUMATRIX_HOST_DEVICE bool HasWholeColumns() const {
    return period == static_cast<int64>(cols.value) && band_length >= size;
  }
};

enum class PatchKind { kWholeRows, kPartOfRow, kTile };

/// Each warp takes kSegment places: a few rows of a strip of columns.
struct Patches {
  Extent extent;
  /// Of the threads that share a row of a patch.
  int32 log2_group;
  /// Of the patches that successive warps take going down, before they move across.
  int32 log2_stack;
  Divisor across;
  /// How many share a row.
  int32 blocks;
  /// The rows that have another to prefetch.
  int64 rows_to_prefetch = 0;
  double cols = static_cast<double>(extent.cols), reciprocal_of_cols = 1 / cols;
};

template <class T, int kCount>
struct List {
  T at[kCount == 0 ? 1 : kCount];
};

}  // namespace kaldi::internal::fusion
