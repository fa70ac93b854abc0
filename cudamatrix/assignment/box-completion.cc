// Fills the gaps in tracks of boxes, and smooths them.
#include "cudamatrix/assignment/box-pieces.h"
#include "cudamatrix/assignment/links/scene.h"

namespace kaldi {

TrackedBoxes CompleteTracks(const TrackedBoxes& detections) {
  using namespace internal::boxes;
  const auto& [frames, boxes, tracks] = detections;
  CheckBoxes(frames, boxes);
  if (tracks.size() != boxes.size())
    CUMATRIX_THROW << "there are " << tracks.size() << " tracks for " << boxes.size() << " boxes";
  const int64 step = internal::assign::StepOfFrames(frames);
  TrackedBoxes whole;
  for (const Piece& piece : PiecesOf(frames, tracks)) {
    std::vector<ScoredBox> path;
    for (size_t n = 0; n < piece.size(); ++n) {
      const int32 from = piece[n], to = piece[std::min(n + 1, piece.size() - 1)];
      const int64 count = std::max<int64>((frames[to] - frames[from]) / step, 1);
      for (int64 k = 0; k < count; ++k) {
        const double share = static_cast<double>(k) / static_cast<double>(count);
        std::ranges::transform(boxes[from], boxes[to], path.emplace_back().begin(),
                               [&](double a, double b) { return a + share * (b - a); });
        whole.frames.push_back(frames[from] + k * step);
        whole.tracks.push_back(tracks[from]);
      }
    }
    for (size_t n = 0; n < path.size(); ++n) {
      ScoredBox& box = whole.boxes.emplace_back(path[n]);
      for (size_t i = 0; i < 4 && n > 0 && n + 1 < path.size(); ++i)
        box[i] += ((path[n - 1][i] - box[i]) + (path[n + 1][i] - box[i])) / 3;
    }
  }
  return whole;
}

}  // namespace kaldi
