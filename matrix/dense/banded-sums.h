// The running sums of kernels/ops/running-sums.h. They are the repeatable ones, and also a GPU's
// usual way down columns.
#pragma once

#include "base/integer-math.h"
#include "base/repeatable.h"
#include "kernels/ops/running-sums.h"
#include "matrix/device.h"

namespace kaldi::internal {

template <bool kAlongRows, class Real>
void SumInBands(Cpu backend, const Span<Real>& y, const Span<Real>& x);

template <bool kAlongRows, class Backend, class Real>
void SumInBands(Backend backend, const Span<Real>& y, const Span<Real>& x) {
  constexpr int32 kEnoughColumns = 1 << 15;
  const int32 length = kAlongRows ? x.cols : x.rows;
  const bool is_one_band = !kAlongRows && x.cols >= kEnoughColumns && !CuRepeatable::IsOn();
  const int32 band_length = is_one_band ? length : op::kBandLength<kAlongRows>;
  const auto count = static_cast<int32>(DivideRoundingUp(length, band_length));
  const auto with_bands = [&](int32 n) {
    return kAlongRows ? std::pair(x.rows, n) : std::pair(n, x.cols);
  };
  const auto [rows, cols] = with_bands(count - 1);
  const Storage<double> bands("a cumulative sum", *x.device, rows, cols);
  const Out<double> totals(bands.span.data, cols);
  if (count > 1) {
    backend.Map({rows, cols},
                op::SumBand<kAlongRows, false, Real>{length, band_length, totals, Out<Real>(y),
                                                     In<Real>(x)},
                SingleCoordinates{});
    SumInBands<kAlongRows>(backend, bands.span, bands.span);
  }
  backend.Map(
      {with_bands(count).first, with_bands(count).second},
      op::SumBand<kAlongRows, true, Real>{length, band_length, totals, Out<Real>(y), In<Real>(x)},
      SingleCoordinates{});
}

}  // namespace kaldi::internal
