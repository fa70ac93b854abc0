// The loops that run the assignment module's programs. Each does its arithmetic in one fixed order,
// so the two devices give the same bits. No extent is empty.
#pragma once

#include "cudamatrix/assignment/ops/views.h"
#include "kernels/ops/operands.h"

namespace kaldi::internal::assign {

/// A line of values that is reduced to one.
struct Line {
  int32 slice, fixed, across;
};

struct LineShape {
  int32 slices, fixed, across, along;

  int64 Lines() const { return int64{slices} * fixed * across; }
};

// A line program has a `Reducer` (see minima.h), and
//   ReducerOf(slice), Term(line, along), Store(line, result);
//   kAlong  false if neighbouring lines are neighbours in memory, and each is added up in order;
//           true if a line's own terms are, and term n goes to lane n % kLanes;
//   kWidth  how many neighbours a GPU thread takes. If they can be read as one pack, it also has
//           HasPacks(shape) and Terms(line, along); and Sharing(), a program that reads their
//           common addend once, which serves if CanShare().

/// Lanes are merged in pairs of neighbours, then the pairs likewise, and so on. More lanes spend
/// longer merging, and fewer read memory in pieces that are too small for a GPU.
constexpr int kLanes = 16;

// A group program is called as program(group, index, scratch, stint) by threads that work on one
// item together: a block on the GPU, and a single thread on the CPU. It returns whether it has
// finished, and if not, it is called again with the same scratch. Position n of a loop always goes
// to the same thread. A group has
//   ForEach(count, f)           f(n) at every position, and then all wait;
//   Once(f)                     f() on one thread, and then all wait;
//   Owns(n)                     whether position n is this thread's;
//   Scan(values, count, f)      f(n, values[n]) at every position, with no wait;
//   Least(values, count, f)     the same, and all get the least Candidate that f returned.

/// Ordered by value, and then by rank. The value is not NaN, and the rank is not negative.
struct Candidate {
  double value;
  int32 rank;

  CUMATRIX_HOST_DEVICE bool operator<(const Candidate& other) const {
    return (value < other.value) | ((value == other.value) & (rank < other.rank));
  }
};

struct GroupShape {
  int32 items;
  int32 width;  ///< The usual count of a loop.
  size_t scratch_bytes;
  int64 most_steps;  ///< For one item. A step is one such loop.
};

/// One call's share of an item's work, so that no launch lasts long.
struct Stint {
  bool resumes;
  int32 steps;  ///< At least 1.
};

/// Makes functor(slice, row, col) a ForEach over the rows of a stack.
template <class Functor>
struct AtCell {
  static constexpr bool kHasLongLoop = true;
  uint32 rows;
  Functor functor;

  CUMATRIX_HOST_DEVICE void operator()(Position p) const {
    const auto row = static_cast<uint32>(p.row);
    functor(static_cast<int32>(row / rows), static_cast<int32>(row % rows),
            static_cast<int32>(p.col));
  }
};

}  // namespace kaldi::internal::assign
