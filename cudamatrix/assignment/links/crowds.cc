#include "cudamatrix/assignment/links/crowds.h"

#include <algorithm>

#include "base/thread-pool.h"

namespace kaldi::internal::assign {
namespace {

/// The squared distance within which a frame has so many nodes, or infinity.
double SquaredReach(const Scene& scene, int32 frame, int32 node, int32 count) {
  Neighbours found(HUGE_VAL, count);
  scene.Trees().Search(scene.frames[frame].nodes, scene.places[node], {{1, 1, 1}}, &found);
  return found.count == count ? found.limit : HUGE_VAL;
}

double RoomAround(const Scene& scene, int32 frame, int32 node) {
  return SquaredReach(scene, frame, node, 5);
}

/// It is about 1 where the next frame's nearest node is no nearer than chance would put it.
double Confusion(const Scene& scene, int32 frame, int32 node) {
  const double beside = SquaredReach(scene, frame, node, 2);
  return beside > 0 ? SquaredReach(scene, frame + 1, node, 1) / beside : 1;
}

}  // namespace

std::optional<Scene> WithoutCrowds(const Scene& scene) {
  constexpr int64 kProbes = 600;
  constexpr double kTimesDenser = 25;
  if (scene.NumFrames() < 2) return {};
  std::vector<double> rooms, confusions;
  // Each frame has the same say, however full it is.
  for (int64 probe = 0; probe < kProbes; ++probe) {
    const auto frame = static_cast<int32>(probe * (scene.NumFrames() - 1) / kProbes);
    const NodeRange nodes = scene.frames[frame].nodes;
    const auto node =
        static_cast<int32>(nodes.begin + probe * 371 % kProbes * nodes.Size() / kProbes);
    const double room = RoomAround(scene, frame, node);
    if (room == HUGE_VAL) continue;
    rooms.push_back(room);
    confusions.push_back(Confusion(scene, frame, node));
  }
  const double least_room = QuantileOf(rooms, 0.9) / kTimesDenser;
  std::vector<double> of_crowds, of_rest;
  for (size_t n = 0; n < rooms.size(); ++n)
    (rooms[n] < least_room ? of_crowds : of_rest).push_back(confusions[n]);
  const double confusion = std::min(QuantileOf(of_crowds, 0.5), 1.0);
  if (of_crowds.size() < 5 || confusion < 0.4 || QuantileOf(of_rest, 0.5) > 0.6 * confusion)
    return {};

  std::vector<uint8> is_kept(scene.Size());
  ParallelFor(scene.NumFrames(), [&](int64 index) {
    const auto frame = static_cast<int32>(index);
    for (int32 n = scene.frames[frame].nodes.begin; n < scene.frames[frame].nodes.end; ++n)
      is_kept[n] = RoomAround(scene, frame, n) >= least_room ? 1 : 0;
  });
  std::vector<int32> kept;
  for (int32 n = 0; n < scene.Size(); ++n) {
    if (is_kept[n] != 0) kept.push_back(n);
  }
  return Scene(scene, kept);
}

}  // namespace kaldi::internal::assign
