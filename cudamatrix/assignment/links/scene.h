// Detections by frame, each frame in the order of its k-d tree, so that the order of the caller's
// rows changes nothing.
#pragma once

#include <vector>

#include "cudamatrix/assignment/ops/point-tree.h"
#include "matrix/kaldi-matrix.h"

namespace kaldi::internal::assign {

struct Frame {
  int64 time;  ///< In steps from the first frame.
  NodeRange nodes;
};

/// The largest step that all the frames' numbers are apart by, and at least 1.
int64 StepOfFrames(const std::vector<int64>& numbers);

struct Scene {
  Scene(const std::vector<int64>& numbers, const MatrixBase<double>& positions);
  /// Some nodes of `whole`, in rising order. `rows` then has their numbers there.
  Scene(const Scene& whole, const std::vector<int32>& nodes);

  int32 Size() const { return static_cast<int32>(places.size()); }
  int32 NumFrames() const { return static_cast<int32>(frames.size()); }
  PointTrees Trees() const { return {places.data(), split_axes.data()}; }
  int32 FrameOf(int32 node) const;
  /// The first frame at that time or later.
  int32 FrameAt(int64 time) const;
  /// By position, and then by row.
  bool IsBefore(int32 a, int32 b) const;

  std::vector<int32> rows;  ///< Where each node was in the caller's order.
  std::vector<Place> places;
  std::vector<uint8> split_axes;
  std::vector<Frame> frames;  ///< Only those that have detections.
  int64 first_frame = 0, frame_step = 1;

 private:
  template <class PlaceOfRow>
  void PlantTrees(const PlaceOfRow& place_of);
};

/// For each node, the next of its track, or -1.
using Successors = std::vector<int32>;

Successors Reversed(const Successors& next);

/// The value that `share` of them are below, or 0 if there are none.
double QuantileOf(std::vector<double> values, double share);

}  // namespace kaldi::internal::assign
