// The costs of tracks through points. A frame's real points come first, and then its dummies.
#pragma once

#include "cudamatrix/assignment/ops/minima.h"
#include "cudamatrix/assignment/ops/views.h"

namespace kaldi::internal::assign {

template <class T>
struct Points {
  Stack<T> axes;  ///< For each frame, a row of x, one of y and one of z.
  T noise;        ///< A squared length up to this is only the rounding of the coordinates.
  T unknown_motion, bridge;

  /// |a + middle_weight * b + last_weight * c|, of points in three frames from p on.
  CUMATRIX_HOST_DEVICE T Length(int32 p, int32 a, T middle_weight, int32 b, T last_weight,
                                int32 c) const {
    const auto along = [&](int32 axis) {
      return portable::Fma(last_weight, axes(p + 2, axis, c),
                           portable::Fma(middle_weight, axes(p + 1, axis, b), axes(p, axis, a)));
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
  const int32* counts;  ///< Of each frame's real points.

  /// The second difference. Around a dummy, it is what bridging the missed frame saves.
  template <class T>
  CUMATRIX_HOST_DEVICE T At(int32 p, int32 i, int32 j, int32 k) const {
    const Points<T>& points = In<T>();
    const bool is_seen = j < counts[p + 1];
    const T length = points.Length(p, i, is_seen ? -2 : 0, j, is_seen ? 1 : -1, k);
    const T between_real =
        op::Min<T>::Add(is_seen ? kInfinity<T> : 0, length + (is_seen ? 0 : points.bridge));
    const bool has_neighbours = (i < counts[p]) & (k < counts[p + 2]);
    return has_neighbours ? between_real : (is_seen ? points.unknown_motion : 0);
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
  const int32* counts;
  double distance_weight, birth, death;
  Stack<Real> pairs;

  CUMATRIX_HOST_DEVICE void operator()(int32 p, int32 i, int32 j) const {
    double square = 0;
    for (int32 axis = 0; axis < 3; ++axis) {
      const double step = axes(p + 1, axis, j) - axes(p, axis, i);
      square += step * step;
    }
    const bool leaves = i < counts[p], arrives = j < counts[p + 1];
    const double cost =
        leaves ? (arrives ? distance_weight * ::sqrt(square) : death) : (arrives ? birth : 0);
    pairs(p, i, j) = static_cast<Real>(cost);
  }
};

}  // namespace kaldi::internal::assign
