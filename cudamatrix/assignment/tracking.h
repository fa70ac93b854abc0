// Linking detections into tracks, by multi-frame assignment.
#pragma once

#include <array>
#include <optional>
#include <vector>

#include "cudamatrix/assignment/multiframe.h"

namespace kaldi {

struct TrackingOptions {
  /// Every target is in every frame. Of the fields below, only `distance_weight` and `solver` then
  /// count.
  bool closed = false;

  // With none of these five, the costs are learnt from the data. With any, costs are lengths.
  /// The usual length of a track's second difference. Without one it is found from the data.
  std::optional<double> scale = {};
  /// In units of the scale. They are 3, 3 and 1.5. A longer gap costs a little more than one miss.
  std::optional<double> birth_cost = {}, death_cost = {}, miss_cost = {};
  /// A link costs this times its length. Without one it is 0.2, or 0 if closed.
  std::optional<double> distance_weight = {};

  int32 max_missed = 5;  ///< The most frames in a row that a track may miss.
  MultiframeOptions solver = {};
  /// No link is longer. Without one, the costs say which links are worth a look.
  std::optional<double> max_distance = {};
  bool divisions = false;  ///< Whether a track may split in two.

  bool LearnsCosts() const {
    return !closed && !scale && !birth_cost && !death_cost && !miss_cost && !distance_weight;
  }
};

/// Targets that move alike. A step is what one of them moves in a frame, less the drift.
struct MotionPopulation {
  double share = 1;
  double step = 0;  ///< Its standard deviation, along an axis whose scale is 1.
  /// Its correlation with the step before: 0 for Brownian motion, near 1 for directed motion, and
  /// -0.5 for a target that is stuck and only seems to move.
  double persistence = 0;
};

/// What a tracker has learnt.
struct MotionModel {
  std::vector<MotionPopulation> populations;
  std::array<double, 3> drift{};  ///< In a frame, on average.
  std::array<double, 3> axis_scales{1, 1, 1};
  double miss_rate = 0;  ///< The chance that a target is missed in a frame.
  /// The shares of detections that start a track, that end one, and that are false alarms.
  double birth_rate = 0, death_rate = 0, clutter_rate = 0;
};

struct Tracking {
  /// Each detection's track, numbered from 0 in order of birth. A false alarm is a track of one.
  std::vector<int32> tracks;
  int32 num_tracks = 0;
  double scale = 0;  ///< 0 if closed.
  /// For the assignment, which comes before gaps of two frames or more are joined.
  MultiframeBounds bounds;
  MultiframeStop stopped_by = MultiframeStop::kGap;
  MotionModel motion;  ///< It has no populations unless the costs were learnt.
  /// With divisions, the track that each has split from, or -1.
  std::vector<int32> parents;
};

/// Detection n is in frames[n], at row n of `positions`, which has one to three columns. The order
/// does not matter. Frame numbers may go up in any common step, and one that is left out is an
/// empty frame. It works on the selected device. Closed tracking sweeps in Real.
template <class Real = float>
Tracking TrackPoints(const std::vector<int64>& frames, const MatrixBase<double>& positions,
                     const TrackingOptions& options = {});

}  // namespace kaldi
