#include "cudamatrix/assignment/links/sample.h"

#include <algorithm>

namespace kaldi::internal::assign {
namespace {

constexpr int32 kLeastSample = 12000, kMostSample = 60000, kLeastInFrame = 200;

}  // namespace

SceneSample::SceneSample(const Scene& whole) : whole_(whole) {
  const int32 wanted = std::clamp(whole.Size() / 24, kLeastSample, kMostSample);
  if (whole.Size() <= wanted) return;
  const int32 usual = whole.Size() / whole.NumFrames();
  const int32 frames = std::min(whole.NumFrames(), wanted / std::min(usual, kLeastInFrame));
  const int32 first = (whole.NumFrames() - frames) / 2, last = first + frames - 1;
  const auto size_of = [](const Frame& frame) { return frame.nodes.Size(); };
  std::vector<Frame> stretch(&whole.frames[first], &whole.frames[last] + 1);
  std::ranges::stable_sort(stretch, {}, size_of);
  const NodeRange full = stretch[3 * stretch.size() / 4].nodes;
  if (full.Size() > 2 * wanted / frames) ChooseBalls(full, wanted / frames);
  std::vector<int32> nodes;
  for (int32 n = whole.frames[first].nodes.begin; n < whole.frames[last].nodes.end; ++n) {
    if (radii_.empty() || IsWithin(whole.places[n], 1)) nodes.push_back(n);
  }
  part_.emplace(whole, nodes);
}

// Nodes that are far apart in a tree's order are far apart in space.
void SceneSample::ChooseBalls(NodeRange frame, int32 points) {
  const int32 count = std::clamp(points / kLeastInFrame, 1, 4);
  for (int32 ball = 0; ball < count; ++ball) {
    const double along = (ball + 0.4) / count;
    const Place centre = whole_.places[frame.begin + static_cast<int32>(along * frame.Size())];
    std::vector<double> squares;
    for (int32 n = frame.begin; n < frame.end; ++n)
      squares.push_back((whole_.places[n] - centre).Squared());
    centres_.push_back(centre);
    radii_.push_back(QuantileOf(std::move(squares), 1.0 * points / count / frame.Size()));
  }
}

bool SceneSample::IsWithin(const Place& place, double share_of_squared_radius) const {
  for (size_t ball = 0; ball < radii_.size(); ++ball) {
    if ((place - centres_[ball]).Squared() <= share_of_squared_radius * radii_[ball]) return true;
  }
  return false;
}

}  // namespace kaldi::internal::assign
