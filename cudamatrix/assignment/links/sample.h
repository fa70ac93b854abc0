// The part of a scene that its motion is learnt from.
#pragma once

#include <optional>

#include "cudamatrix/assignment/links/scene.h"

namespace kaldi::internal::assign {

/// All of a small scene. Of a large one, a few balls in space, through a stretch of its frames.
class SceneSample {
 public:
  explicit SceneSample(const Scene& whole);

  const Scene& Part() const { return part_ ? *part_ : whole_; }
  /// False near the edge of a ball, where targets only seem to come and go.
  bool IsInside(int32 node) const { return radii_.empty() || IsWithin(Part().places[node], 0.5); }

 private:
  void ChooseBalls(NodeRange frame, int32 points);
  bool IsWithin(const Place& place, double share_of_squared_radius) const;

  const Scene& whole_;
  std::optional<Scene> part_;
  std::vector<Place> centres_;
  std::vector<double> radii_;  ///< Squared.
};

}  // namespace kaldi::internal::assign
