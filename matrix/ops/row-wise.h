// Programs for RowWise. Each runs once per row, and gets two functions: reduce(reducer) returns a
// total over the row's inputs, and map(functor) writes the row's output.
#pragma once

#include "base/host-device.h"
#include "base/portable-math.h"
#include "matrix/ops/reductions.h"

namespace kaldi::internal::op {

template <class Real>
struct SoftMax {
  struct SumOfExp : Sum {
    Real max;
    CUMATRIX_HOST_DEVICE double Add(double total, Real x) const {
      return total + portable::ExpUpToLimit(x - max);
    }
  };

  struct ScaledExp {
    Real max, scale;
    CUMATRIX_HOST_DEVICE void operator()(Real& y, Real x) const {
      y = scale * portable::ExpUpToLimit(x - max);
    }
  };

  template <class Reduce, class Map>
  CUMATRIX_HOST_DEVICE void operator()(const Reduce& reduce, const Map& map) const {
    const Real max = reduce(Max<Real>{});
    const double sum = reduce(SumOfExp{{}, max});
    map(ScaledExp{max, 1 / static_cast<Real>(sum)});
  }
};

}  // namespace kaldi::internal::op
