// Terms for SumOf and LargestOf.
#pragma once

#include "kernels/ops/activations.h"
#include "kernels/ops/reductions.h"
#include "kernels/ops/row.h"

namespace kaldi::internal::op {

/// How far x is from zero, from y, or from the unit matrix.
struct Gap {
  CUMATRIX_HOST_DEVICE double operator()(double x) const { return x; }
  CUMATRIX_HOST_DEVICE double operator()(double x, double y) const { return x == y ? 0 : x - y; }
  CUMATRIX_HOST_DEVICE double operator()(double x, Position p) const {
    return p.row == p.col ? x - 1 : x;
  }
};

struct SquaredGap {
  template <class... Values>
  CUMATRIX_HOST_DEVICE double operator()(Values... values) const {
    const double gap = Gap{}(values...);
    return gap * gap;
  }
};

/// (|gap| / unit)^power. The unit keeps it from overflowing or vanishing.
struct PowerOfGap {
  double power, unit;
  template <class... Values>
  CUMATRIX_HOST_DEVICE double operator()(Values... values) const {
    const double size = ::fabs(Gap{}(values...));
    if (power == 0) return size != 0 ? 1 : 0;
    return Power(unit == 1 ? size : size / unit, power);
  }
};

/// The p-norm of the gaps that total(reducer, where...) reduces. For p = 0 it counts the nonzero.
CUMATRIX_CALLS_ONE_DEVICE
template <class Totals, class... Where>
CUMATRIX_HOST_DEVICE double Pnorm(double power, const Totals& total, Where... where) {
  constexpr double kInfinity = portable::kInfinity<double>;
  if (power == kInfinity) return total(LargestOf<Gap>{}, where...);
  const double sum = power == 2 ? total(SumOf<SquaredGap>{}, where...)
                                : total(SumOf<PowerOfGap>{{}, {power, 1}}, where...);
  if (power == 0) return sum;
  if (sum > 0x1p-900 && sum < kInfinity) return Power(sum, 1 / power);
  const double unit = total(LargestOf<Gap>{}, where...);
  if (unit == 0 || !(unit < kInfinity)) return unit;
  return unit * Power(total(SumOf<PowerOfGap>{{}, {power, unit}}, where...), 1 / power);
}

struct TripleProduct {
  CUMATRIX_HOST_DEVICE double operator()(double a, double b, double c) const { return a * b * c; }
};

struct IsLess {
  CUMATRIX_HOST_DEVICE double operator()(double x, double y) const { return x < y ? 1 : 0; }
};

struct IsOutside {
  double low, high;
  CUMATRIX_HOST_DEVICE double operator()(double x) const { return x < low || x > high ? 1 : 0; }
};

/// Greatest at the first column that holds the value, and 0 where it is not.
struct Nearness {
  double value, cols;
  CUMATRIX_HOST_DEVICE double operator()(double x, Position p) const {
    return x == value ? cols - static_cast<double>(p.col) : 0;
  }
};

struct LogTerm {
  CUMATRIX_HOST_DEVICE double operator()(double x) const { return portable::Log(x); }
};

/// e^(x - max), or 0 below the cutoff. An infinite maximum counts as 1.
template <class Real>
struct PrunedExp {
  Real max, cutoff;
  CUMATRIX_HOST_DEVICE Real operator()(Real x) const {
    const Real exp = ExpBelow<Real>{0}(x == max ? 0 : x - max);
    return x < cutoff ? 0 : exp;
  }
};

/// The maximum and the sum of e^x, in one pass, with the device's own exponential. The sum may
/// overflow or vanish.
template <class Real>
struct MaxAndSumOfExps {
  struct Total {
    double sum;
    Real max;
  };
  CUMATRIX_HOST_DEVICE static Total Start() { return {0, kLowest<Real>}; }
  CUMATRIX_HOST_DEVICE static Total Add(Total total, Real x) {
    return Merge(total, {std::exp(x), x});
  }
  CUMATRIX_HOST_DEVICE static Total Merge(Total a, Total b) {
    return {a.sum + b.sum, Max<Real>::Merge(a.max, b.max)};
  }
};

}  // namespace kaldi::internal::op
