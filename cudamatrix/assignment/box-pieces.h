// What the linking of boxes and the completion of their tracks share.
#pragma once

#include <algorithm>
#include <cmath>

#include "cudamatrix/assignment/box-tracks.h"

namespace kaldi::internal::boxes {

/// Detections, in the order of time.
using Piece = std::vector<int32>;

inline std::vector<Piece> PiecesOf(const std::vector<int64>& frames,
                                   const std::vector<int32>& tracks) {
  std::vector<Piece> pieces;
  for (int32 n = 0; n < std::ssize(tracks); ++n) {
    if (tracks[n] >= std::ssize(pieces)) pieces.resize(tracks[n] + 1);
    if (tracks[n] >= 0) pieces[tracks[n]].push_back(n);
  }
  for (Piece& piece : pieces) std::ranges::sort(piece, {}, [&](int32 n) { return frames[n]; });
  return pieces;
}

inline void CheckBoxes(const std::vector<int64>& frames, const std::vector<ScoredBox>& boxes) {
  if (frames.size() != boxes.size())
    CUMATRIX_THROW << "there are " << frames.size() << " frames, but " << boxes.size() << " boxes";
  for (size_t n = 0; n < boxes.size(); ++n) {
    if (!std::ranges::all_of(boxes[n], [](double x) { return std::isfinite(x); }) ||
        boxes[n][2] < 0 || boxes[n][3] < 0)
      CUMATRIX_THROW << "box " << n + 1 << " has a negative size, or a number that is not finite";
  }
}

}  // namespace kaldi::internal::boxes
