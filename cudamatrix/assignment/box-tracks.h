// Tracks of the boxes that a detector finds in video.
#pragma once

#include "cudamatrix/assignment/tracking.h"

namespace kaldi {

/// # Tracking boxes

/// A detector's box: left, top, width, height and confidence. The confidence may be on any scale.
using ScoredBox = std::array<double, 5>;

/// The options of TrackBoxes.
struct BoxTrackingOptions {
  int32 max_missed = 40;  ///< The most consecutive frames that a track may miss.
  /// Whether a track that is brief, or much less confident than the others, is a false alarm. Its
  /// detections then get the track -1.
  bool drops_doubtful = true;
  std::optional<double> max_distance = {};  ///< The longest link, between the boxes' centres.
  MultiframeOptions solver = {};            ///< The options of the multi-frame solver.
};

/// Links the boxes that a detector finds in video. TrackPoints first links their centres and
/// heights. Links whose boxes barely overlap are then cut, and the pieces are joined across
/// occlusions. The result's bounds and motion are those of the first step.
Tracking TrackBoxes(const std::vector<int64>& frames, const std::vector<ScoredBox>& boxes,
                    const BoxTrackingOptions& options = {});

/// Three lists of equal length: the `frames`, the `boxes` and their `tracks`.
struct TrackedBoxes {
  std::vector<int64> frames;
  std::vector<ScoredBox> boxes;
  std::vector<int32> tracks;
};

/// Returns a smoothed box for each track, in every frame from its first to its last. Gaps are
/// interpolated linearly, and each box's edges are then averaged with those before and after it.
TrackedBoxes CompleteTracks(const TrackedBoxes& detections);

}  // namespace kaldi
