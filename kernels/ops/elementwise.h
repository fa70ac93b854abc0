// Arithmetic, as functors for Map. The first argument is the destination.
#pragma once

#include "base/host-device.h"
#include "base/integer-math.h"
#include "base/portable-math.h"
#include "kernels/ops/operands.h"

namespace kaldi::internal::op {

struct Copy {
  template <class To, class From>
  CUMATRIX_HOST_DEVICE void operator()(To& y, From x) const {
    y = static_cast<To>(x);
  }
};

template <class Real>
struct Set {
  Real value;
  CUMATRIX_HOST_DEVICE void operator()(Real& y) const { y = value; }
};

template <class Real>
struct Add {
  Real value;
  CUMATRIX_HOST_DEVICE void operator()(Real& y) const { y += value; }
};

template <class Real>
struct Scale {
  Real alpha;
  CUMATRIX_HOST_DEVICE void operator()(Real& y) const { y *= alpha; }
};

template <class Real>
struct AddScaled {
  Real alpha;
  CUMATRIX_HOST_DEVICE void operator()(Real& y, Real x) const { y = portable::Fma(alpha, x, y); }
};

template <class Real>
struct Multiply {
  CUMATRIX_HOST_DEVICE void operator()(Real& y, Real x) const { y *= x; }
};

template <class Real>
struct Divide {
  CUMATRIX_HOST_DEVICE void operator()(Real& y, Real x) const { y /= x; }
};

template <class Real>
struct Invert {
  CUMATRIX_HOST_DEVICE void operator()(Real& y) const { y = 1 / y; }
};

template <class Real>
struct CopyScaled {
  Real alpha;
  CUMATRIX_HOST_DEVICE void operator()(Real& y, Real x) const { y = alpha * x; }
};

/// In turn, so that a small second is not lost in a large first.
template <class Real>
struct SubtractBoth {
  Real first, second;
  CUMATRIX_HOST_DEVICE void operator()(Real& y, Real x) const { y = (x - first) - second; }
};

template <class Real>
struct AddProduct {
  Real alpha;
  CUMATRIX_HOST_DEVICE void operator()(Real& y, Real a, Real b) const {
    y = portable::Fma(alpha * a, b, y);
  }
};

template <class Real>
struct AddQuotient {
  Real alpha;
  CUMATRIX_HOST_DEVICE void operator()(Real& y, Real a, Real b) const {
    y = portable::Fma(alpha, a / b, y);
  }
};

template <class Real>
struct ScaleByRatio {
  CUMATRIX_HOST_DEVICE void operator()(Real& y, Real a, Real b, Real c) const {
    y = c == 0 ? a : a * (b / c);
  }
};

template <class Real>
struct AtLeast {
  CUMATRIX_HOST_DEVICE void operator()(Real& y, Real x) const { y = y < x ? x : y; }
};

template <class Real>
struct AtMost {
  CUMATRIX_HOST_DEVICE void operator()(Real& y, Real x) const { y = y > x ? x : y; }
};

/// NaN stays NaN.
template <class Real>
struct Clamp {
  Real low, high;
  CUMATRIX_HOST_DEVICE void operator()(Real& y, Real x) const {
    y = x < low ? low : x;
    y = y > high ? high : y;
  }
};

template <class Real>
struct Replace {
  Real from, to;
  CUMATRIX_HOST_DEVICE void operator()(Real& y) const { y = y == from ? to : y; }
};

template <class Real>
struct MarkEqual {
  CUMATRIX_HOST_DEVICE void operator()(Real& y, Real a, Real b) const { y = a == b ? 1 : 0; }
};

template <class Real>
struct Count {
  Real first;
  CUMATRIX_HOST_DEVICE void operator()(Real& y, Position p) const {
    y = static_cast<Real>(first + p.col);
  }
};

template <class Real>
struct SetUnit {
  CUMATRIX_HOST_DEVICE void operator()(Real& y, Position p) const { y = p.col == p.row ? 1 : 0; }
};

template <class Real>
struct ZeroAboveDiagonal {
  CUMATRIX_HOST_DEVICE void operator()(Real& y, Position p) const { y = p.col > p.row ? 0 : y; }
};

/// Makes each pair of mirrored elements of a square matrix a mix of the two. A weight of 0 ignores
/// its element, even NaN.
template <class Real>
struct MixMirrored {
  struct Weights {
    Real own, mirror;
    CUMATRIX_HOST_DEVICE Real Mix(Real x, Real mirrored) const {
      if (own == 0) return mirror * mirrored;
      return mirror == 0 ? own * x : portable::Fma(mirror, mirrored, own * x);
    }
  };
  /// A GPU goes by tiles, and calls only Mixed().
  static constexpr bool kMixesMirroredPairs = true;
  /// Positions run down bands of rows, so that neighbours share cache lines on both sides.
  static constexpr int64 kBandRows = 8;
  static Extent Positions(int64 side) {
    return {DivideRoundingUp(side, kBandRows), side * kBandRows};
  }

  In<Real> matrix;
  int64 side;
  Weights lower, upper;

  CUMATRIX_HOST_DEVICE Real Mixed(bool is_below, Real x, Real mirrored) const {
    return is_below ? lower.Mix(x, mirrored) : upper.Mix(x, mirrored);
  }

  CUMATRIX_HOST_DEVICE void operator()(Position p) const {
    const int64 row = p.row * kBandRows + p.col % kBandRows, col = p.col / kBandRows;
    if (row >= side || col > row) return;
    const Real below = matrix.At(row, col), above = matrix.At(col, row);
    matrix.At(row, col) = Mixed(true, below, above);
    matrix.At(col, row) = Mixed(false, above, below);
  }
};

}  // namespace kaldi::internal::op
