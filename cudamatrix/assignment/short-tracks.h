#pragma once

#include "cudamatrix/assignment/tracking.h"

namespace kaldi {

/// The detections of a track with fewer than `min_length` get the track -1. The other tracks are
/// numbered again, without holes.
void DropShortTracks(int32 min_length, Tracking* tracking);

}  // namespace kaldi
