// Costs that are worked out from the positions of points.
#include "cudamatrix/assignment/ops/point-terms.h"
#include "cudamatrix/assignment/sources.h"

namespace kaldi {
namespace internal::assign {

void CheckPositions(const MatrixBase<double>& positions) {
  constexpr double kFarthest = 1e15;  // A float must hold the square of a difference.
  if (positions.NumCols() > 3)
    CUMATRIX_THROW << "positions have 1 to 3 coordinates, not " << positions.NumCols();
  for (int32 row = 0; row < positions.NumRows(); ++row) {
    for (int32 col = 0; col < positions.NumCols(); ++col) {
      if (std::abs(positions(row, col)) <= kFarthest) continue;
      CUMATRIX_THROW << "coordinate " << col + 1 << " of point " << row + 1 << " is "
                     << positions(row, col) << ", but must be between -1e15 and 1e15";
    }
  }
}

namespace {

/// The points on a device. Their floats are relative to the first point, which keeps more digits.
template <class Real>
struct PlacedPoints {
  PlacedPoints(const ProblemSize& size, const MatrixBase<double>& positions, double weight)
      : exact(*size.device, size.frames, 3, size.points),
        rounded(*size.device, size.frames, 3, size.points),
        pair_costs(*size.device, weight > 0 ? size.NumLinks() : 0, size.points, size.points) {
    std::vector<double> axes(size.frames * exact.step);
    std::vector<float> offsets(axes.size());
    double farthest = 0;
    for (int32 frame = 0, row = 0; frame < size.frames; ++frame) {
      for (int32 point = 0; point < size.points; ++point, ++row) {
        for (int32 axis = 0; axis < positions.NumCols(); ++axis) {
          const int64 place = frame * exact.step + axis * exact.stride + point;
          axes[place] = positions(row, axis);
          offsets[place] = static_cast<float>(positions(row, axis) - positions(0, axis));
          farthest = std::max(farthest, std::abs(axes[place]));
        }
      }
    }
    exact.Upload(axes);
    rounded.Upload(offsets);

    const double noise = 0x1p-49 * farthest;
    placed = {{rounded, 0x1p-100F}, {exact, noise * noise}};
    if (weight == 0) return;
    Runner{size.device}.Cells(size.NumLinks(), size.points, size.points,
                              WritePointPairs<Real>{exact, weight, pair_costs});
  }

  OwnedStack<double> exact;
  OwnedStack<float> rounded;
  OwnedStack<Real> pair_costs;
  PointTriplets placed{};
};

template <class Real>
class PointSource : private PlacedPoints<Real>, public ComputedSource<Real, PointTriplets> {
 public:
  PointSource(const ProblemSize& problem, const MatrixBase<double>& positions, double weight)
      : PlacedPoints<Real>(problem, positions, weight),
        ComputedSource<Real, PointTriplets>(problem, this->pair_costs, this->placed) {}

  Stack<double> Positions() const override { return this->exact; }
};

}  // namespace

template <class Real>
MultiframeCosts<Real> WeightedPointCosts(const MatrixBase<double>& positions,
                                         int32 points_per_frame, double distance_weight) {
  if (points_per_frame < 1 || positions.NumRows() % points_per_frame != 0) {
    CUMATRIX_THROW << "PointCosts: " << positions.NumRows() << " rows do not make frames of "
                   << points_per_frame << " points";
  }
  const ProblemSize size{&CuTraits::DeviceForNewObjects(), positions.NumRows() / points_per_frame,
                         points_per_frame};
  size.Check();
  CheckPositions(positions);
  return MultiframeCosts<Real>(
      std::make_shared<PointSource<Real>>(size, positions, distance_weight));
}
template MultiframeCosts<float> WeightedPointCosts(const MatrixBase<double>&, int32, double);
template MultiframeCosts<double> WeightedPointCosts(const MatrixBase<double>&, int32, double);

}  // namespace internal::assign

template <class Real>
MultiframeCosts<Real> PointCosts(const MatrixBase<double>& positions, int32 points_per_frame) {
  return internal::assign::WeightedPointCosts<Real>(positions, points_per_frame, 0);
}
template MultiframeCosts<float> PointCosts(const MatrixBase<double>&, int32);
template MultiframeCosts<double> PointCosts(const MatrixBase<double>&, int32);

}  // namespace kaldi
