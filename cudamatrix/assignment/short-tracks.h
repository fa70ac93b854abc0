#pragma once

#include "cudamatrix/assignment/tracking.h"

namespace kaldi {

/// Gives the track -1 to the detections of each track that has fewer than `min_length`. The other
/// tracks are numbered again, without gaps.
void DropShortTracks(int32 min_length, Tracking* tracking);

}  // namespace kaldi
