// Running sums in the order of kernels/ops/running-sums.h. They are the repeatable ones, and also
// the usual way down columns.
//
// A pass either writes each band's total to `bands`, or with kWritesSums it writes the band's
// running sums, going on from what `bands` has before it.
#pragma once

#include "cudamatrix/gpu/launch.cuh"
#include "cudamatrix/gpu/map.cuh"
#include "kernels/cuda/async-copies.cuh"
#include "kernels/cuda/packs.cuh"
#include "kernels/ops/running-sums.h"

namespace kaldi::internal::gpu {

/// A position is a band and a column.
template <bool kWritesSums, class Real>
struct SumColumnBand {
  static constexpr bool kHasLongLoop = true;
  static constexpr int kLoadsInFlight = 12;
  int32 rows, band_length;
  Out<double> bands;
  Out<Real> y;
  In<Real> x;

  __device__ void operator()(Position p) const {
    const Position start{p.row * band_length, p.col};
    const Real* from = x.Address(start);
    Real* to = y.Address(start);
    double sum = kWritesSums && p.row > 0 ? bands.At(p.row - 1, p.col) : 0;
#pragma unroll 1
    for (int32 left = min(rows - int32(start.row), band_length); left > 0; left -= kLoadsInFlight) {
      Real loaded[kLoadsInFlight];
#pragma unroll
      for (int k = 0; k < kLoadsInFlight; ++k, from += x.stride) loaded[k] = k < left ? *from : 0;
#pragma unroll
      for (int k = 0; k < kLoadsInFlight; ++k, to += y.stride) {
        sum += loaded[k];
        if (kWritesSums && k < left) *to = static_cast<Real>(sum);
      }
    }
    if (!kWritesSums) *bands.Address(p) = sum;
  }
};

/// A thread has a band, which passes through shared memory. `locate` pads the rows to whole bands.
template <bool kWritesSums, class Real>
__global__ void __launch_bounds__(kBlockSize)
    RowBandsKernel(uint32 rows, uint32 cols, Locator locate, Out<double> bands, Out<Real> y,
                   In<Real> x) {
  constexpr uint32 kBand = ordered::kRowBand;
  __shared__ Real tile[kBlockSize * (kBand + 1)];  // The odd pitch spreads bands over the banks.
  AwaitEarlierWork();
  const Position start = locate(int64{blockIdx.x} * kBlockSize * kBand);
  const auto for_each_moved = [&](const auto& visit) {
#pragma unroll
    for (uint32 k = 0; k < kBand; ++k) {
      const uint32 n = k * kBlockSize + threadIdx.x;
      const Position p = locate.After(start, n);
      visit(tile + n + n / kBand, p, LowWord(p.row) < rows && LowWord(p.col) < cols);
    }
  };
  for_each_moved(
      [&](Real* held, Position p, bool exists) { StartCopy(held, x.Address(p), exists); });
  EndGroupOfCopies();
  const Position own = locate.After(start, threadIdx.x * kBand);
  const uint32 band = LowWord(own.col) / kBand;
  double sum = kWritesSums && band > 0 && own.row < rows ? bands.At(own.row, band - 1) : 0;
  AwaitCopies<0>();
  __syncthreads();

  Real* const terms = tile + threadIdx.x * (kBand + 1);
#pragma unroll
  for (uint32 k = 0; k < kBand; ++k) {
    sum += terms[k];
    if (kWritesSums) terms[k] = static_cast<Real>(sum);
  }
  if constexpr (kWritesSums) {
    __syncthreads();
    for_each_moved([&](const Real* held, Position p, bool exists) {
      if (exists) *y.Address(p) = *held;
    });
  } else if (own.row < rows) {
    *bands.Address({own.row, band}) = sum;
  }
}

template <bool kAlongRows, class Real>
void SumInBands(const Span<Real>& y, const Span<Real>& x, int32 band_length) {
  const int64 count = DivideRoundingUp(kAlongRows ? x.cols : x.rows, band_length);
  const auto earlier = static_cast<int32>(count - 1);
  const Storage<double> room("a cumulative sum", *x.device, kAlongRows ? x.rows : earlier,
                             kAlongRows ? earlier : x.cols);
  const Out<double> bands(room.span.data, kAlongRows ? earlier : x.cols);
  const auto pass = [&]<bool kWritesSums>(std::bool_constant<kWritesSums>, int64 n) {
    if constexpr (kAlongRows) {
      Launch(RowBandsKernel<kWritesSums, Real>, DivideRoundingUp(x.rows * n, kBlockSize),
             kBlockSize, LowWord(x.rows), LowWord(x.cols), Locator(n * band_length), bands,
             Out<Real>(y), In<Real>(x));
    } else {
      Gpu::Map(
          {n, x.cols},
          SumColumnBand<kWritesSums, Real>{x.rows, band_length, bands, Out<Real>(y), In<Real>(x)},
          SingleCoordinates{});
    }
  };
  if (earlier > 0) {
    pass(std::false_type{}, earlier);
    SumInBands<kAlongRows>(room.span, room.span, band_length);
  }
  pass(std::true_type{}, count);
}

}  // namespace kaldi::internal::gpu
