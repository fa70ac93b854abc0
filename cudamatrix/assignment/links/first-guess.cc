#include "cudamatrix/assignment/links/first-guess.h"

#include <numbers>

namespace kaldi::internal::assign {
namespace {

constexpr int32 kMostProbes = 400;
constexpr Place kUnweighted{{1, 1, 1}};

/// Calls visit(node, its frame) for nodes that are spread evenly over the frames before `end`.
template <class Visit>
void ForEachProbe(const Scene& scene, int32 end, const Visit& visit) {
  const int64 nodes = end == 0 ? 0 : scene.frames[end - 1].nodes.end;
  for (int64 i = 0, count = std::min<int64>(nodes, kMostProbes); i < count; ++i) {
    const auto node = static_cast<int32>((2 * i + 1) * nodes / (2 * count));
    visit(node, scene.FrameOf(node));
  }
}

Place ExtentOf(const Scene& scene) {
  Place low = scene.places[0], high = low;
  for (const Place& place : scene.places) {
    for (int axis = 0; axis < kMostAxes; ++axis) {
      low.at[axis] = std::min(low.at[axis], place.at[axis]);
      high.at[axis] = std::max(high.at[axis], place.at[axis]);
    }
  }
  return high - low;
}

/// The velocity that far more near pairs of detections have than chance would give, if there is
/// one and it is not about 0.
Place VotedDrift(const Scene& scene) {
  constexpr int32 kLeastVoters = 100, kCrowd = 20;
  std::vector<double> velocities;
  ForEachProbe(scene, scene.NumFrames() - 1, [&](int32 node, int32 frame) {
    Neighbours found(HUGE_VAL, 12);
    scene.Trees().Search(scene.frames[frame + 1].nodes, scene.places[node], kUnweighted, &found);
    const auto elapsed =
        static_cast<double>(scene.frames[frame + 1].time - scene.frames[frame].time);
    for (int32 i = 0; i < found.count; ++i) {
      const Place velocity = (scene.places[found.nodes[i]] - scene.places[node]) * (1 / elapsed);
      velocities.insert(velocities.end(), velocity.at, velocity.at + kMostAxes);
    }
  });
  const auto count = static_cast<int32>(velocities.size() / kMostAxes);
  if (count < 12 * kLeastVoters || scene.Size() < 12 * scene.NumFrames()) return {};
  const Scene votes(std::vector<int64>(count),
                    SubMatrix<double>(velocities.data(), count, kMostAxes, kMostAxes));
  const auto crowd_around = [&](const Place& centre, double squared_radius) {
    Neighbours found(squared_radius, kCrowd);
    votes.Trees().Search({0, count}, centre, kUnweighted, &found);
    return found.count == kCrowd ? found.limit : HUGE_VAL;
  };
  Place best{};
  double tightest = crowd_around(best, HUGE_VAL) / 4;
  for (int32 n = 0; n < count; n += 5) {
    const double squared_radius = crowd_around(votes.places[n], tightest);
    if (!(squared_radius < tightest)) continue;
    tightest = squared_radius;
    best = votes.places[n];
  }
  return best;
}

}  // namespace

FirstGuess GuessMotion(const Scene& scene) {
  Lesson lesson;
  const Place extent = ExtentOf(scene), drift = VotedDrift(scene);
  lesson.axes = std::max(1, static_cast<int32>(kMostAxes - std::ranges::count(extent.at, 0)));
  std::ranges::copy(drift.at, lesson.drift.begin());
  lesson.miss_rate = lesson.clutter_rate = 0.1;
  lesson.birth_rate = lesson.death_rate = 0.05;

  std::vector<double> steps;
  double least = HUGE_VAL;
  ForEachProbe(scene, scene.NumFrames() - 1, [&](int32 node, int32 frame) {
    const auto elapsed =
        static_cast<double>(scene.frames[frame + 1].time - scene.frames[frame].time);
    Neighbours found(HUGE_VAL, 1);
    scene.Trees().Search(scene.frames[frame + 1].nodes, scene.places[node] + drift * elapsed,
                         kUnweighted, &found);
    steps.push_back(std::sqrt(found.limit / elapsed / lesson.axes));
    if (steps.back() > 1e-12 * std::sqrt(extent.Squared())) least = std::min(least, steps.back());
  });
  if (least == HUGE_VAL) least = extent.Squared() > 0 ? 1e-3 * std::sqrt(extent.Squared()) : 1;
  const auto quantile = [&](double share) { return std::max(QuantileOf(steps, share), least); };
  const double slow = 1.3 * quantile(0.3), fast = quantile(0.85), usual = quantile(0.6);
  lesson.populations = {{0.4, slow, 0},
                        {0.2, std::max(fast, 0.3 * quantile(0.97)), 0},
                        {0.4, std::max(1.5 * usual, fast), 0.97}};
  lesson.log_room = LogOfRoom(scene, lesson);
  const bool has_still_steps = QuantileOf(steps, 0.05) < least;
  return {lesson, least * (has_still_steps ? 0.4 : 0.05)};
}

double LogOfRoom(const Scene& scene, const Lesson& lesson) {
  constexpr int32 kNeighbours = 4, kLeastFrame = 12;
  // The logarithm of the count within the fourth neighbour's distance has this mean.
  constexpr double kMeanLogCount = 1.2561;
  constexpr std::array kBallVolumes{2.0, std::numbers::pi, 4 * std::numbers::pi / 3};
  const double step = std::ranges::max(lesson.populations, {}, &MotionPopulation::share).step;
  if (scene.Size() < kLeastFrame * scene.NumFrames()) {
    const double widest = std::ranges::max(lesson.populations, {}, &MotionPopulation::step).step;
    double volume = 1;
    for (const Place sides = ExtentOf(scene) * lesson.Weights(); const double side : sides.at)
      volume *= side > 0 ? std::max(side, 12 * widest) : 1;
    const double in_frame = 1.0 * scene.Size() / scene.NumFrames();
    return std::max(portable::Log(volume / in_frame), lesson.axes * portable::Log(8 * step));
  }
  double sum = 0, count = 0;
  ForEachProbe(scene, scene.NumFrames(), [&](int32 node, int32 frame) {
    Neighbours found(HUGE_VAL, kNeighbours + 1);
    scene.Trees().Search(scene.frames[frame].nodes, scene.places[node], lesson.Weights(), &found);
    if (found.count <= kNeighbours) return;
    sum += 0.5 * lesson.axes * portable::Log(std::max(found.limit, step * step));
    ++count;
  });
  return sum / std::max(count, 1.0) + portable::Log(kBallVolumes[lesson.axes - 1]) - kMeanLogCount;
}

}  // namespace kaldi::internal::assign
