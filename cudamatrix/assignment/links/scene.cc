#include "cudamatrix/assignment/links/scene.h"

#include <algorithm>
#include <numeric>
#include <span>

#include "base/thread-pool.h"

namespace kaldi::internal::assign {
namespace {

struct RowAtPlace {
  Place place;
  int32 row;

  bool operator<(const RowAtPlace& other) const {
    return std::tie(place.at[0], place.at[1], place.at[2], row) <
           std::tie(other.place.at[0], other.place.at[1], other.place.at[2], other.row);
  }
};

/// The box from `low` to `high` holds them, and is cut across its longest side.
void PlantTree(std::span<RowAtPlace> points, uint8* split_axes, Place low, Place high) {
  if (std::ssize(points) <= PointTrees::kLeafSize) return std::sort(points.begin(), points.end());
  const Place sides = high - low;
  const auto axis = static_cast<uint8>(std::ranges::max_element(sides.at) - sides.at);
  const size_t middle = points.size() / 2;
  std::nth_element(points.begin(), points.begin() + static_cast<int64>(middle), points.end(),
                   [axis](const RowAtPlace& a, const RowAtPlace& b) {
                     const double first = a.place.at[axis], second = b.place.at[axis];
                     return first != second ? first < second : a < b;
                   });
  split_axes[middle] = axis;
  Place cut_low = low, cut_high = high;
  cut_low.at[axis] = cut_high.at[axis] = points[middle].place.at[axis];
  PlantTree(points.first(middle), split_axes, low, cut_high);
  PlantTree(points.subspan(middle + 1), split_axes + middle + 1, cut_low, high);
}

}  // namespace

template <class PlaceOfRow>
void Scene::PlantTrees(const PlaceOfRow& place_of) {
  places.resize(rows.size());
  split_axes.resize(rows.size());
  ParallelFor(NumFrames(), [&](int64 frame) {
    const NodeRange nodes = frames[frame].nodes;
    std::vector<RowAtPlace> points;
    points.reserve(nodes.Size());
    Place low = place_of(rows[nodes.begin]), high = low;
    for (int32 n = nodes.begin; n < nodes.end; ++n) {
      const Place& place = points.emplace_back(RowAtPlace{place_of(rows[n]), rows[n]}).place;
      for (int axis = 0; axis < kMostAxes; ++axis) {
        low.at[axis] = std::min(low.at[axis], place.at[axis]);
        high.at[axis] = std::max(high.at[axis], place.at[axis]);
      }
    }
    PlantTree(points, &split_axes[nodes.begin], low, high);
    for (int32 n = nodes.begin; const RowAtPlace& point : points) {
      places[n] = point.place;
      rows[n++] = point.row;
    }
  });
}

int64 StepOfFrames(const std::vector<int64>& numbers) {
  int64 step = 0;
  for (const int64 number : numbers) step = std::gcd(step, number - numbers[0]);
  return std::max<int64>(step, 1);
}

Scene::Scene(const std::vector<int64>& numbers, const MatrixBase<double>& positions)
    : rows(numbers.size()), frame_step(StepOfFrames(numbers)) {
  std::iota(rows.begin(), rows.end(), 0);
  if (!std::ranges::is_sorted(numbers))
    std::ranges::sort(rows, {}, [&](int32 row) { return numbers[row]; });
  first_frame = numbers[rows[0]];
  for (int32 n = 0; n < std::ssize(rows); ++n) {
    const int64 time = (numbers[rows[n]] - first_frame) / frame_step;
    if (frames.empty() || frames.back().time != time) frames.push_back({time, {n, n}});
    ++frames.back().nodes.end;
  }
  PlantTrees([&](int32 row) {
    Place place{};
    std::copy_n(positions.RowData(row), positions.NumCols(), place.at);
    return place;
  });
}

Scene::Scene(const Scene& whole, const std::vector<int32>& nodes) : rows(nodes) {
  for (int32 n = 0; const Frame& frame : whole.frames) {
    const int32 first = n;
    while (n < std::ssize(nodes) && nodes[n] < frame.nodes.end) ++n;
    if (n > first) frames.push_back({frame.time, {first, n}});
  }
  PlantTrees([&](int32 node) { return whole.places[node]; });
}

int32 Scene::FrameOf(int32 node) const {
  const auto end_of = [](const Frame& frame) { return frame.nodes.end; };
  return static_cast<int32>(std::ranges::upper_bound(frames, node, {}, end_of) - frames.begin());
}

int32 Scene::FrameAt(int64 time) const {
  return static_cast<int32>(std::ranges::lower_bound(frames, time, {}, &Frame::time) -
                            frames.begin());
}

bool Scene::IsBefore(int32 a, int32 b) const {
  return RowAtPlace{places[a], rows[a]} < RowAtPlace{places[b], rows[b]};
}

Successors Reversed(const Successors& next) {
  Successors previous(next.size(), -1);
  for (int32 n = 0; n < std::ssize(next); ++n) {
    if (next[n] >= 0) previous[next[n]] = n;
  }
  return previous;
}

double QuantileOf(std::vector<double> values, double share) {
  if (values.empty()) return 0;
  const auto place =
      values.begin() + static_cast<int64>(share * static_cast<double>(values.size()));
  std::nth_element(values.begin(), place, values.end());
  return *place;
}

}  // namespace kaldi::internal::assign
