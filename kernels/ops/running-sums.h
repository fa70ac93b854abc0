// Running sums in bands, whose order is the same on each device. A band's sums start from the
// running sum of the totals of the bands before it, and those are found in the same way.
#pragma once

#include "kernels/ops/operands.h"

namespace kaldi::internal::op {

/// Along rows, the bands of adjacent threads must share their lines of the cache.
template <bool kAlongRows>
constexpr int32 kBandLength = kAlongRows ? 12 : 60;

/// A position is a band and a column, or with kAlongRows, a row and a band. It either writes the
/// band's total to `bands`, or writes its running sums, going on from what `bands` has before it.
template <bool kAlongRows, bool kWritesSums, class Real>
struct SumBand {
  static constexpr bool kHasLongLoop = true;
  static constexpr int kLoadsInFlight = 12;
  int32 length, band_length;
  Out<double> bands;
  Out<Real> y;
  In<Real> x;

  CUMATRIX_HOST_DEVICE void operator()(Position p) const {
    const int64 band = kAlongRows ? p.col : p.row, first = band * band_length;
    const Position start = kAlongRows ? Position{p.row, first} : Position{first, p.col};
    const Real* from = x.Address(start);
    Real* to = y.Address(start);
    const int64 from_step = kAlongRows ? 1 : x.stride, to_step = kAlongRows ? 1 : y.stride;
    double sum = kWritesSums && band > 0 ? bands.At(p.row - !kAlongRows, p.col - kAlongRows) : 0;
    int32 left = length - first < band_length ? static_cast<int32>(length - first) : band_length;
    CUMATRIX_NO_UNROLL
    for (; left > 0; left -= kLoadsInFlight) {
      Real loaded[kLoadsInFlight];
      CUMATRIX_UNROLL
      for (int k = 0; k < kLoadsInFlight; ++k, from += from_step) loaded[k] = k < left ? *from : 0;
      CUMATRIX_UNROLL
      for (int k = 0; k < kLoadsInFlight; ++k, to += to_step) {
        sum += loaded[k];
        if (kWritesSums && k < left) *to = static_cast<Real>(sum);
      }
    }
    if (!kWritesSums) *bands.Address(p) = sum;
  }
};

}  // namespace kaldi::internal::op
