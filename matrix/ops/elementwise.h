// Functors for Map. The first argument is the destination.
#pragma once

#include "base/host-device.h"
#include "base/portable-math.h"
#include "matrix/span.h"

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
struct Sigmoid {
  CUMATRIX_HOST_DEVICE void operator()(Real& y, Real x) const { y = portable::Sigmoid(x); }
};

template <class Real>
struct ZeroAboveDiagonal {
  CUMATRIX_HOST_DEVICE void operator()(Real& y, Position p) const { y = p.col > p.row ? 0 : y; }
};

/// Maps (0, 1) onto (low, low + width). Rounding may reach an end, so the result is held between
/// the first and last numbers inside.
template <class Real>
struct StretchUnitInterval {
  Real low, width, first, last;
  CUMATRIX_HOST_DEVICE void operator()(Real& y) const {
    y = portable::Fma(y, width, low);
    y = y < first ? first : y;
    y = y > last ? last : y;
  }
};

}  // namespace kaldi::internal::op
