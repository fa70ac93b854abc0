// The steps of a pass as functors for ForEach, for a GPU that has no generated kernel. Each works
// on one row of adjacent positions, from `first` on.
#pragma once

#include "cudamatrix/expr/ops/access.h"
#include "cudamatrix/expr/ops/geometry.h"
#include "cudamatrix/expr/ops/totals.h"
#include "kernels/ops/operands.h"

namespace kaldi::internal::fusion {

struct Stretch {
  int64 first, count;
  Divisor cols;

  CUMATRIX_HOST_DEVICE Position PlaceOf(Position p) const { return cols.Split(first + p.col); }
};

template <class Real>
CUMATRIX_HOST_DEVICE Real ValueAt(const InOrScalar<Real>& values, int64 index) {
  return values.template Load<1>({0, index}).at[0];
}

template <class Real>
CUMATRIX_HOST_DEVICE void StoreElement(Real value, const Access& access, Position p) {
  WithType(access.type, [&](auto element) {
    using T = decltype(element);
    static_cast<T*>(access.data)[access.OffsetOf(p)] = portable::Narrowed<T>(value);
  });
}

template <class Real>
struct LoadStep {
  Stretch stretch;
  Access access;
  Real* slot;

  CUMATRIX_HOST_DEVICE void operator()(Position p) const {
    const int64 offset = access.OffsetOf(stretch.PlaceOf(p));
    slot[p.col] = WithType(access.type, [&](auto element) {
      using T = decltype(element);
      return ValueOf<Real, T>(static_cast<const Held<T>*>(access.data)[offset]);
    });
  }
};

template <class Real>
struct IndexStep {
  Stretch stretch;
  bool of_rows;
  Real* slot;

  CUMATRIX_HOST_DEVICE void operator()(Position p) const {
    const Position place = stretch.PlaceOf(p);
    slot[p.col] = static_cast<Real>(of_rows ? place.row : place.col);
  }
};

template <class Real>
struct FunctionStep {
  static constexpr bool kHasLongLoop = true;
  Function function;
  InOrScalar<Real> first, second, third;
  Real* slot;

  /// Chooses among the functions from kLow to before kHigh, by halves.
  template <int kLow, int kHigh>
  CUMATRIX_HOST_DEVICE Real Chosen(Real x, Real y, Real z) const {
    if constexpr (kLow + 1 == kHigh) {
      return Apply<Function{kLow}>(x, y, z);
    } else {
      constexpr int kMiddle = (kLow + kHigh) / 2;
      return function < Function{kMiddle} ? Chosen<kLow, kMiddle>(x, y, z)
                                          : Chosen<kMiddle, kHigh>(x, y, z);
    }
  }

  CUMATRIX_HOST_DEVICE void operator()(Position p) const {
    slot[p.col] = Chosen<0, static_cast<int>(Function::kCount)>(
        ValueAt(first, p.col), ValueAt(second, p.col), ValueAt(third, p.col));
  }
};

template <class Real>
struct StoreStep {
  Stretch stretch;
  InOrScalar<Real> values;
  Access access;

  CUMATRIX_HOST_DEVICE void operator()(Position p) const {
    StoreElement(ValueAt(values, p.col), access, stretch.PlaceOf(p));
  }
};

/// Merges values into their lanes, as a Course lays those out. The first position of each lane
/// within the stretch does the work of all.
template <class Real>
struct MergeStep {
  int64 first, count;
  InOrScalar<Real> values;
  Reducer reducer;
  Divisor band_length, period;
  double* lanes;

  CUMATRIX_HOST_DEVICE void operator()(Position p) const {
    const auto step = static_cast<int64>(period.value);
    const Position in_band = band_length.Split(first + p.col), in_lane = period.Split(in_band.col);
    if (in_lane.row > 0 && p.col >= step) return;
    const int64 band_end = p.col - in_band.col + static_cast<int64>(band_length.value);
    double& lane = lanes[in_band.row * step + in_lane.col];
    lane = WithMerger(reducer, [&](auto how) {
      double total = lane;
      for (int64 i = p.col; i < count && i < band_end; i += step)
        total = how.Merge(total, double{ValueAt(values, i)});
      return total;
    });
  }
};

}  // namespace kaldi::internal::fusion
