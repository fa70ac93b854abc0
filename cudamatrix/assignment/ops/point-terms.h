// The costs of tracks through points.
#pragma once

#include "cudamatrix/assignment/ops/minima.h"
#include "cudamatrix/assignment/ops/views.h"

namespace kaldi::internal::assign {

template <class T>
struct Points {
  Stack<T> axes;  ///< For each frame, a row of x, one of y and one of z.
  T noise;        ///< A squared length up to this is only the rounding of the coordinates.

  /// The second difference of points in three frames from p on.
  CUMATRIX_HOST_DEVICE T Length(int32 p, int32 a, int32 b, int32 c) const {
    const auto along = [&](int32 axis) {
      return axes(p + 2, axis, c) + portable::Fma(T{-2}, axes(p + 1, axis, b), axes(p, axis, a));
    };
    const T x = along(0), y = along(1), z = along(2);
    const T square = portable::Fma(z, z, portable::Fma(y, y, x * x));
    const T length = portable::SqrtOfPositive(square);
    return square > noise ? length : 0;
  }
};

struct PointTriplets {
  Points<float> rounded;
  Points<double> exact;

  template <class T>
  CUMATRIX_HOST_DEVICE T At(int32 p, int32 i, int32 j, int32 k) const {
    return In<T>().Length(p, i, j, k);
  }

  template <class T>
  CUMATRIX_HOST_DEVICE const Points<T>& In() const {
    if constexpr (portable::kIsFloat<T>) {
      return rounded;
    } else {
      return exact;
    }
  }
};

template <class Real>
struct WritePointPairs {
  Stack<double> axes;
  double distance_weight;
  Stack<Real> pairs;

  CUMATRIX_HOST_DEVICE void operator()(int32 p, int32 i, int32 j) const {
    double square = 0;
    for (int32 axis = 0; axis < 3; ++axis) {
      const double step = axes(p + 1, axis, j) - axes(p, axis, i);
      square += step * step;
    }
    pairs(p, i, j) = static_cast<Real>(distance_weight * ::sqrt(square));
  }
};

}  // namespace kaldi::internal::assign
