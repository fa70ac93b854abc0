// The totals of expressions. Their order of arithmetic follows from the shape alone, so that any
// device, alignment or number of threads gives the same bits.
//
// To fold a list is to pad it with the identity to a power of two, and to merge its second half
// into its first until one value is left.
//
// Along a row, or over everything as one long row:
//   1. value i is merged into lane i mod kLanes, in rising order;
//   2. each segment of kSegment lanes is folded;
//   3. the segments' totals are folded.
// Down columns, see Bands.
#pragma once

#include "base/integer-math.h"
#include "cudamatrix/expr/ops/formulas.h"
#include "kernels/span.h"

namespace kaldi::internal::fusion {

enum class Reducer : uint8 { kSum, kMean, kProduct, kMin, kMax };

/// As many as Tausworthe's states by default, so that one walk serves a total and its draws.
constexpr int64 kLanes = int64{1} << 19;
constexpr int64 kSegment = 512;

template <Reducer kWhich>
struct Merger {
  /// Then the order does not matter.
  static constexpr bool kPicks = kWhich == Reducer::kMin || kWhich == Reducer::kMax;

  /// Of the zeros, only the negative one leaves both as they are.
  static constexpr double kIdentity = kWhich == Reducer::kMin       ? portable::kInfinity<double>
                                      : kWhich == Reducer::kMax     ? -portable::kInfinity<double>
                                      : kWhich == Reducer::kProduct ? 1.0
                                                                    : -0.0;

  template <class T>
  CUMATRIX_HOST_DEVICE static T Merge(T first, T second) {
    if constexpr (kPicks) {
      return kWhich == Reducer::kMin ? Smaller(first, second) : Larger(first, second);
    } else {
      return kWhich == Reducer::kProduct ? first * second : first + second;
    }
  }
};

/// Returns use(the Merger).
CUMATRIX_CALLS_ONE_DEVICE
template <class Use>
CUMATRIX_HOST_DEVICE auto WithMerger(Reducer reducer, const Use& use) {
  switch (reducer) {
    case Reducer::kProduct:
      return use(Merger<Reducer::kProduct>{});
    case Reducer::kMin:
      return use(Merger<Reducer::kMin>{});
    case Reducer::kMax:
      return use(Merger<Reducer::kMax>{});
    case Reducer::kSum:
    case Reducer::kMean:
      break;
  }
  return use(Merger<Reducer::kSum>{});
}

/// The fold of at(first), at(first + kStep), ... to kCount values.
template <class How, int32 kCount, int32 kStep = 1, class At>
CUMATRIX_HOST_DEVICE auto FoldOf(int32 first, const At& at) {
  if constexpr (kCount == 1) {
    return at(first);
  } else {
    return How::Merge(FoldOf<How, kCount / 2, 2 * kStep>(first, at),
                      FoldOf<How, kCount / 2, 2 * kStep>(first + kStep, at));
  }
}

/// Each band of `height` rows has `lines` partial totals for each column. Row r is merged into line
/// r mod `lines` of its band, in rising order. Then the lines of all bands are folded.
struct Bands {
  int64 lines = 1, height, count;

  CUMATRIX_HOST_DEVICE explicit Bands(Extent extent) {
    constexpr int64 kLeastWidth = 256, kLeastDepth = 64;
    while (lines * extent.cols < kLeastWidth && lines * kLeastDepth < extent.rows) lines *= 2;
    const int64 most_bands = DivideRoundingUp(kLanes, lines * extent.cols);
    const int64 depth = DivideRoundingUp(extent.rows, lines * most_bands);
    height = lines * (depth > kLeastDepth ? depth : kLeastDepth);
    count = DivideRoundingUp(extent.rows, height);
  }
};

}  // namespace kaldi::internal::fusion
