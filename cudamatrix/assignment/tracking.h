// Linking detections into tracks, by multi-frame assignment.
#pragma once

#include <array>
#include <optional>
#include <vector>

#include "cudamatrix/assignment/multiframe.h"

namespace kaldi {

/// # Tracking points

/// The options of TrackPoints. By default the costs are learnt from the data. If you set `scale`,
/// any of the three costs or `distance_weight`, costs are lengths instead.
struct TrackingOptions {
  /// Whether every target is in every frame. Of the fields below, only `distance_weight` and
  /// `solver` then apply.
  bool closed = false;

  /// The typical length of a track's second difference. By default it is found from the data.
  std::optional<double> scale = {};
  /// The costs of starting a track, of ending one, and of missing a frame, in units of the scale.
  /// By default they are 3, 3 and 1.5. A longer gap costs a little more than one miss.
  std::optional<double> birth_cost = {}, death_cost = {}, miss_cost = {};
  /// A link costs this times its length. By default it is 0.2, or 0 if `closed`.
  std::optional<double> distance_weight = {};

  int32 max_missed = 5;           ///< The most consecutive frames that a track may miss.
  MultiframeOptions solver = {};  ///< The options of the multi-frame solver.
  /// The longest link. By default the costs decide which links are considered.
  std::optional<double> max_distance = {};
  bool divisions = false;  ///< Whether a track may split in two.

  /// Whether these options leave the costs to be learnt.
  bool LearnsCosts() const {
    return !closed && !scale && !birth_cost && !death_cost && !miss_cost && !distance_weight;
  }
};

/// A group of targets that move alike. A step is how far one of them moves in a frame, minus the
/// drift.
struct MotionPopulation {
  double share = 1;  ///< The fraction of the targets that are in this group.
  double step = 0;   ///< The standard deviation of a step, along an axis whose scale is 1.
  /// The correlation of a step with the one before: 0 for Brownian motion, near 1 for directed
  /// motion, and -0.5 for a target that is stuck and only seems to move.
  double persistence = 0;
};

/// What a tracker has learnt about the motion.
struct MotionModel {
  std::vector<MotionPopulation> populations;   ///< The groups of targets.
  std::array<double, 3> drift{};               ///< The mean motion in a frame.
  std::array<double, 3> axis_scales{1, 1, 1};  ///< The relative size of steps along each axis.
  double miss_rate = 0;  ///< The probability that a target is missed in a frame.
  /// The fractions of detections that start a track, that end one, and that are false alarms.
  double birth_rate = 0, death_rate = 0, clutter_rate = 0;
};

/// What a tracker returns.
struct Tracking {
  /// Each detection's track, numbered from 0 in order of birth. From TrackPoints, a false alarm is
  /// a track of one detection.
  std::vector<int32> tracks;
  int32 num_tracks = 0;  ///< The number of tracks.
  double scale = 0;      ///< The scale that was used, or 0 if `closed`.
  /// The bounds of the assignment, and why its solver stopped. That comes before gaps of two or
  /// more frames are joined.
  MultiframeBounds bounds;
  MultiframeStop stopped_by = MultiframeStop::kGap;
  MotionModel motion;  ///< It has no populations unless the costs were learnt.
  /// With `divisions`, the track that each track has split from, or -1.
  std::vector<int32> parents;
};

/// Links detections into tracks, as `track-points` does, on the selected device. Detection n is in
/// frame `frames[n]`, at row n of `positions`, which has one to three columns.
///
/// The order of the detections does not matter. Frame numbers may increase in any common step, and
/// one that is left out is an empty frame. `Real` is the precision of closed tracking.
template <class Real = float>
Tracking TrackPoints(const std::vector<int64>& frames, const MatrixBase<double>& positions,
                     const TrackingOptions& options = {});

}  // namespace kaldi
