#include "cudamatrix/assignment/links/learning.h"

#include <numbers>

#include "base/timer.h"
#include "cudamatrix/assignment/links/crowds.h"
#include "cudamatrix/assignment/links/first-guess.h"
#include "cudamatrix/assignment/links/length-model.h"
#include "cudamatrix/assignment/links/populations.h"
#include "cudamatrix/assignment/links/sample.h"
#include "cudamatrix/assignment/links/sparse-solver.h"

namespace kaldi::internal::assign {
namespace {

constexpr int kMostRounds = 12;
/// Fewer links than this say too little of drift, or of how the axes differ.
constexpr int32 kLeastLinksForShape = 100;

/// Estimates a lesson anew from one set of links.
class Review {
 public:
  Review(const SceneSample& sample, const Successors& next, Lesson* lesson)
      : sample_(sample),
        scene_(sample.Part()),
        next_(next),
        previous_(Reversed(next)),
        lesson_(*lesson) {
    for (int32 frame = 0; frame < scene_.NumFrames(); ++frame)
      frame_of_.resize(scene_.frames[frame].nodes.end, frame);
  }

  void Revise(double least_step, bool may_shift_frames) {
    if (std::ranges::count(next_, -1) + kLeastLinksForShape <= scene_.Size()) {
      ReviseDrift(may_shift_frames);
      ReviseAxes();
    }
    RevisePopulations(least_step);
    ReviseRates();
    lesson_.log_room = LogOfRoom(scene_, lesson_);
    DropChancePopulations();
  }

 private:
  int64 ElapsedFrom(int32 node) const {
    return scene_.frames[frame_of_[next_[node]]].time - scene_.frames[frame_of_[node]].time;
  }
  bool HasPlainLink(int32 node) const {
    return node >= 0 && next_[node] >= 0 && frame_of_[next_[node]] == frame_of_[node] + 1;
  }
  /// For one frame's time, less the drift, and with the axes scaled.
  Place StepFrom(int32 node) const {
    Place moved = scene_.places[next_[node]] - scene_.places[node];
    if (!lesson_.shifts.empty())
      moved = moved - lesson_.shifts[frame_of_[next_[node]]] + lesson_.shifts[frame_of_[node]];
    return (moved * (1 / static_cast<double>(ElapsedFrom(node))) - lesson_.Drift()) *
           lesson_.Weights();
  }
  /// The inverse of the variance of the population that a step most likely has.
  double PrecisionOf(const Place& step) const {
    double highest = -HUGE_VAL, precision = 0;
    for (size_t k = 0; k < lesson_.populations.size(); ++k) {
      const double inverse = 1 / (lesson_.populations[k].step * lesson_.populations[k].step);
      const double odds = log_heights_[k] - inverse * step.Squared() / 2;
      if (odds > highest) precision = inverse;
      highest = std::max(highest, odds);
    }
    return precision;
  }

  // A frame's own shift counts only as far as the frames differ by more than their noise.
  void ReviseDrift(bool may_shift_frames) {
    const int32 frames = scene_.NumFrames();
    std::vector<Place> means(frames);
    std::vector<double> precisions(frames);
    Place total{};
    double all = 0;
    for (int32 node = 0; node < scene_.Size(); ++node) {
      if (!HasPlainLink(node)) continue;
      const int32 frame = frame_of_[node];
      const double precision = PrecisionOf(StepFrom(node));
      const Place velocity = (scene_.places[next_[node]] - scene_.places[node]) *
                             (precision / static_cast<double>(ElapsedFrom(node)));
      means[frame] = means[frame] + velocity;
      precisions[frame] += precision;
      total = total + velocity;
      all += precision;
    }
    if (all == 0) return;
    const Place drift = total * (1 / all);
    std::ranges::copy(drift.at, lesson_.drift.begin());
    double excess = 0, known = 0;
    for (int32 frame = 0; frame < frames; ++frame) {
      if (precisions[frame] == 0) continue;
      means[frame] = means[frame] * (1 / precisions[frame]) - drift;
      excess += (means[frame] * lesson_.Weights()).Squared() * precisions[frame] / lesson_.axes - 1;
      ++known;
    }
    lesson_.shifts.clear();
    if (!may_shift_frames || excess < 2 * known || scene_.Size() < 10 * frames) return;
    const double variance = excess / all;
    lesson_.shifts.resize(frames);
    for (int32 frame = 0; frame + 1 < frames; ++frame) {
      const double trust = variance * precisions[frame] / (1 + variance * precisions[frame]);
      const auto elapsed =
          static_cast<double>(scene_.frames[frame + 1].time - scene_.frames[frame].time);
      lesson_.shifts[frame + 1] = lesson_.shifts[frame] + means[frame] * (trust * elapsed);
    }
  }

  // By what a step has that the one before did not, since a few directed targets may head one way.
  void ReviseAxes() {
    Place squares{};
    for (int32 node = 0; node < scene_.Size(); ++node) {
      if (!HasPlainLink(node) || !HasPlainLink(next_[node])) continue;
      const Place change = StepFrom(next_[node]) - StepFrom(node);
      if (change.Squared() > 0) squares = squares + change * change * (1 / change.Squared());
    }
    const double total = squares.at[0] + squares.at[1] + squares.at[2];
    if (total < kLeastLinksForShape) return;
    for (int axis = 0; axis < kMostAxes; ++axis) {
      const double ratio = squares.at[axis] * lesson_.axes / total;
      const bool is_clear = std::abs(ratio - 1) > 0.03 + 3 / std::sqrt(total);
      if (ratio > 0 && is_clear)
        lesson_.axis_scales[axis] = std::clamp(lesson_.axis_scales[axis] * ratio, 0.05, 20.0);
    }
  }

  void RevisePopulations(double least_step) {
    std::vector<StepPair> pairs, lone;
    for (int32 node = 0; node < scene_.Size(); ++node) {
      if (!HasPlainLink(node)) continue;
      if (HasPlainLink(next_[node])) {
        pairs.emplace_back(StepFrom(node), StepFrom(next_[node]));
      } else if (!HasPlainLink(previous_[node])) {
        lone.emplace_back(StepFrom(node));
      }
    }
    if (pairs.size() < lone.size() / 4 + 1) pairs.insert(pairs.end(), lone.begin(), lone.end());
    if (!pairs.empty()) lesson_.populations = FitPopulations(pairs, lesson_.axes, least_step);
  }

  // False alarms can always be strung into tracks, if their steps may be long enough.
  void DropChancePopulations() {
    const double of_clutter = lesson_.log_room - portable::Log(lesson_.clutter_rate);
    const auto is_chance = [&](const MotionPopulation& each) {
      const double variance = each.step * each.step * (1 - each.persistence * each.persistence);
      return 0.5 * lesson_.axes * (1 + portable::Log(2 * std::numbers::pi * variance)) >
             of_clutter - 1;
    };
    auto& all = lesson_.populations;
    all.erase(std::remove_if(all.begin() + 1, all.end(), is_chance), all.end());
  }

  // Each rate starts from a few imagined detections, so that a small scene has none of 0 or 1.
  void ReviseRates() {
    double inner = 0, births = 0, deaths = 0, alone = 0, links = 0, bridges = 0;
    for (int32 node = 0; node < scene_.Size(); ++node) {
      if (!sample_.IsInside(node)) continue;
      const bool starts = previous_[node] < 0, ends = next_[node] < 0;
      links += ends ? 0 : 1;
      bridges += ends || HasPlainLink(node) ? 0 : 1;
      if (frame_of_[node] == 0 || frame_of_[node] + 1 == scene_.NumFrames()) continue;
      ++inner;
      (starts && ends ? alone : starts ? births : deaths) += starts || ends ? 1 : 0;
    }
    const auto rate = [](double count, double among) {
      return std::min((count + 0.5) / (among + 10), 0.9);
    };
    lesson_.miss_rate = rate(bridges, links);
    lesson_.clutter_rate = rate(alone, inner);
    lesson_.birth_rate = rate(births, inner);
    lesson_.death_rate = rate(deaths, inner - alone);
  }

  static std::vector<double> LogHeightsOf(const Lesson& lesson) {
    std::vector<double> heights;
    heights.reserve(lesson.populations.size());
    for (const MotionPopulation& each : lesson.populations)
      heights.push_back(portable::Log(each.share) - lesson.axes * portable::Log(each.step));
    return heights;
  }

  const SceneSample& sample_;
  const Scene& scene_;
  const Successors& next_;
  const Successors previous_;
  Lesson& lesson_;
  const std::vector<double> log_heights_ = LogHeightsOf(lesson_);
  std::vector<int32> frame_of_;
};

}  // namespace

Learning LearnMotion(const Scene& scene, const TrackingOptions& options, double seconds) {
  const Timer timer;
  const std::optional<Scene> thinned = WithoutCrowds(scene);
  const SceneSample sample(thinned ? *thinned : scene);
  const Scene& part = sample.Part();
  auto [lesson, least_step] = GuessMotion(part);
  MultiframeOptions quick;
  quick.max_passes = 12;
  Successors next(part.Size(), -1);
  for (int round = 0; round < kMostRounds && (round == 0 || timer.Elapsed() < seconds); ++round) {
    const Successors before =
        std::exchange(next, SolveLinks(LearntModel(part, options, lesson), quick, false).next);
    Review(sample, next, &lesson).Revise(least_step, part.NumFrames() == scene.NumFrames());
    int32 changed = 0;
    for (int32 node = 0; node < part.Size(); ++node) changed += next[node] != before[node] ? 1 : 0;
    if (changed <= part.Size() / 70) break;
  }
  return {lesson, ScaleOf(part, next)};
}

}  // namespace kaldi::internal::assign
