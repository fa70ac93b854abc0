// A tile is as many positions as keep all of a pass's values in the first-level cache. This moves a
// tile between an array and a slot, where its values are adjacent Reals.
#pragma once

#include "cudamatrix/expr/cpu/functions.h"
#include "cudamatrix/expr/ops/access.h"
#include "cudamatrix/expr/ops/totals.h"
#include "cudamatrix/expr/types.h"

namespace kaldi::internal::fusion::cpu {

constexpr int64 kTile = kSegment;
/// Loads may write a little past the tile.
constexpr int64 kSlot = kTile + kBlock;

/// `count` positions from `start` on. At column `right` they go on from `left`, in the next row.
struct Tile {
  Position start;
  int64 count, left, right;

  /// Calls visit(the position, its place in the tile, the length) for the part of each row.
  template <class Visit>
  void ForEachRun(const Visit& visit) const {
    Position p = start;
    for (int64 done = 0; done < count; p = {p.row + 1, left}) {
      const int64 length = std::min(right - p.col, count - done);
      visit(p, done, length);
      done += length;
    }
  }
};

/// What a slot last held past `count` might be denormal, and so slow.
template <class Real>
Values<Real> Padded(Real* slot, int64 count) {
  if (count % kBlock != 0) std::fill_n(slot + count, kBlock, Real{0});
  return {slot, kBlock, slot + (count - 1) / kBlock * kBlock};
}

/// The values are in `slot`, unless the array will do as it is.
template <class Real>
void Load(const Access& access, const Tile& tile, Real* slot, Values<Real>* values);
template <class Real>
Values<Real> LoadIndexes(bool of_rows, const Tile& tile, Real* slot);

/// It takes a tile of any size.
template <class Real>
void StoreTile(const Real* values, const Access& access, const Tile& tile);

}  // namespace kaldi::internal::fusion::cpu
