// Tracks of the boxes that a detector finds in video.
#pragma once

#include "cudamatrix/assignment/tracking.h"

namespace kaldi {

/// Left, top, width, height and confidence. A confidence may be on any scale.
using ScoredBox = std::array<double, 5>;

struct BoxTrackingOptions {
  int32 max_missed = 40;  ///< The most frames in a row that a track may miss.
  /// Whether a track that is brief, or much less confident than the others, gets -1.
  bool drops_doubtful = true;
  std::optional<double> max_distance = {};  ///< Between the centres of a link's boxes.
  MultiframeOptions solver = {};
};

/// TrackPoints links the boxes' centres and heights. Links whose boxes barely overlap are cut, and
/// the pieces are joined across occlusions. The bounds and the motion are those of the first step.
Tracking TrackBoxes(const std::vector<int64>& frames, const std::vector<ScoredBox>& boxes,
                    const BoxTrackingOptions& options = {});

struct TrackedBoxes {
  std::vector<int64> frames;
  std::vector<ScoredBox> boxes;
  std::vector<int32> tracks;
};

/// A box for each track in every frame from its first to its last. Gaps are filled along straight
/// lines, and each box's edges are then averaged with those before and after it.
TrackedBoxes CompleteTracks(const TrackedBoxes& detections);

}  // namespace kaldi
