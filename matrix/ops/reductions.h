// Functors for Reduce. A reducer has a Total type, Start(), Add(total, values...) and
// Merge(total, total). A sink receives each finished total with its index.
#pragma once

#include <cmath>

#include "base/host-device.h"
#include "base/portable-math.h"
#include "matrix/ops/operands.h"

namespace kaldi::internal::op {

/// Floats are summed in double: a float total stops growing at 2^24 ones.
struct Sum {
  using Total = double;
  CUMATRIX_HOST_DEVICE static double Start() { return 0; }
  CUMATRIX_HOST_DEVICE static double Add(double total, double x) { return total + x; }
  CUMATRIX_HOST_DEVICE static double Merge(double a, double b) { return a + b; }
};

struct Dot : Sum {
  CUMATRIX_HOST_DEVICE static double Add(double total, double x, double y) {
    return portable::Fma(x, y, total);
  }
};

/// Skips NaN.
template <class Real>
struct Max {
  using Total = Real;
  CUMATRIX_HOST_DEVICE static Real Start() { return -static_cast<Real>(INFINITY); }
  CUMATRIX_HOST_DEVICE static Real Add(Real total, Real x) { return x > total ? x : total; }
  CUMATRIX_HOST_DEVICE static Real Merge(Real a, Real b) { return Add(a, b); }
};

/// Reduces the partial totals of another reducer.
template <class Reducer>
struct MergeTotals : Reducer {
  using Total = typename Reducer::Total;
  CUMATRIX_HOST_DEVICE Total Add(Total a, Total b) const { return this->Merge(a, b); }
};

/// totals[index] = total
template <class Total>
struct StoreTotal {
  Total* totals;
  CUMATRIX_HOST_DEVICE void operator()(int64 index, Total total) const { totals[index] = total; }
};

/// vector[index] = alpha * total + beta * vector[index]
template <class Real>
struct BlendTotal {
  Real alpha;
  Blended<Real> vector;
  CUMATRIX_HOST_DEVICE void operator()(int64 index, double total) const {
    VisitElement(
        {0, index},
        [&](Real& y) { y = static_cast<Real>(portable::Fma(double{alpha}, total, double{y})); },
        vector);
  }
};

}  // namespace kaldi::internal::op
