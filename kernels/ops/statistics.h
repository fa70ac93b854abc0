// Means, variances and quantiles.
#pragma once

#include "kernels/ops/reductions.h"

namespace kaldi::internal::op {

/// Divides by a count, in a few multiplications.
struct Divisor {
  double count, reciprocal = 1 / count;

  CUMATRIX_HOST_DEVICE double operator()(double x) const {
    const double rough = x * reciprocal;
    const double corrected = portable::Fma(portable::Fma(-rough, count, x), reciprocal, rough);
    return corrected == corrected ? corrected : rough;
  }
};

/// Sums of the gaps from a centre, which is one of the values. Gaps from 0 would cancel where the
/// mean is far larger than the spread.
struct Spread {
  struct Total {
    double gaps, squares;

    CUMATRIX_HOST_DEVICE double Variance(Divisor by_count, Divisor by_freedom) const {
      const double about_mean = squares - gaps * by_count(gaps);
      return by_freedom(about_mean < 0 ? 0 : about_mean);
    }
  };
  CUMATRIX_HOST_DEVICE static Total Start() { return {0, 0}; }
  CUMATRIX_HOST_DEVICE static Total Add(Total total, double x, double centre) {
    const double gap = x - centre;
    return {total.gaps + gap, portable::Fma(gap, gap, total.squares)};
  }
  CUMATRIX_HOST_DEVICE static Total Merge(Total a, Total b) {
    return {a.gaps + b.gaps, a.squares + b.squares};
  }
};

template <class Real>
struct StoreMean {
  Real* means;
  Divisor by_count;
  CUMATRIX_HOST_DEVICE void operator()(int64 index, double sum) const {
    means[index] = static_cast<Real>(by_count(sum));
  }
};

template <class Real>
struct StoreVariance {
  Real* variances;
  Divisor by_count, by_freedom;
  CUMATRIX_HOST_DEVICE void operator()(int64 index, Spread::Total total) const {
    variances[index] = static_cast<Real>(total.Variance(by_count, by_freedom));
  }
};

/// Interpolates in sorted rows, which have any NaN at their ends. The position is that of a row
/// and a probability, or the reverse.
template <class Real>
struct Quantile {
  In<Real> sorted;
  int32 last;
  const double* probabilities;
  bool is_reversed;

  CUMATRIX_HOST_DEVICE void operator()(Real& y, Position p) const {
    const int64 row = is_reversed ? p.col : p.row;
    const double place = probabilities[is_reversed ? p.row : p.col] * last;
    const auto below = static_cast<int32>(place);
    const double part = place - below, largest = sorted.At(row, last);
    const double low = sorted.At(row, below), high = sorted.At(row, part > 0 ? below + 1 : below);
    const double between = high - low < portable::kInfinity<double>
                               ? portable::Fma(part, high - low, low)
                               : portable::Fma(part, high, (1 - part) * low);
    y = static_cast<Real>(largest != largest ? largest : low == high ? low : between);
  }
};

}  // namespace kaldi::internal::op
