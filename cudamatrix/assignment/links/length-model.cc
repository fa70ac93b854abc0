#include "cudamatrix/assignment/links/length-model.h"

namespace kaldi::internal::assign {

// A detection with no second difference pays one scale in its place. A link across a missed frame
// pays its whole length, and a longer gap is left to the joins.
StepCosts LengthModel::Steps(int32 from, int32 to) const {
  const int64 elapsed = Elapsed(from, to);
  StepCosts steps;
  steps.bridges = elapsed > 1;
  steps.length_weight = steps.bridges ? 1 : weight_;
  steps.misses = elapsed > 2 ? 2 * Turn() : steps.bridges ? miss_ : 0;
  const double reach = steps.bridges ? static_cast<double>(elapsed) * Turn() : Turn() / weight_;
  steps.squared_radius = reach * reach;
  return steps;
}

SequelCosts LengthModel::Sequels(int64 /*first_elapsed*/, int64 /*second_elapsed*/) const {
  SequelCosts sequels;
  sequels.unknown_motion = scale_;
  return sequels;
}

EndCosts LengthModel::EndsIn(int32 frame) const {
  const bool is_first = frame == 0, is_last = frame + 1 == scene_.NumFrames();
  const double birth = is_first ? 0 : birth_, death = is_last ? 0 : death_;
  const double unknown = is_first || is_last ? 0 : scale_;
  return {static_cast<float>(birth + unknown), static_cast<float>(death + unknown),
          static_cast<float>(birth + death + unknown)};
}

// The two tracks' velocities are pooled. Two lone detections have none, and stay false alarms.
double LengthModel::SavingOfJoin(const StepCosts& /*steps*/, int32 end, int32 start,
                                 const Successors& next, const Successors& previous) const {
  const auto walk = [](int32 n, const Successors& onward) {
    constexpr int kVelocityLinks = 4;
    for (int link = 0; link < kVelocityLinks && onward[n] >= 0; ++link) n = onward[n];
    return n;
  };
  const auto time_between = [&](int32 a, int32 b) {
    return static_cast<double>(Elapsed(scene_.FrameOf(a), scene_.FrameOf(b)));
  };
  const int32 from = walk(end, previous), to = walk(start, next);
  const double gap = time_between(end, start),
               seen = time_between(from, end) + time_between(start, to);
  if (gap < 2 || seen == 0) return 0;
  const std::vector<Place>& at = scene_.places;
  const Place moved = at[end] - at[from] + at[to] - at[start];
  const double error = std::sqrt((at[start] - at[end] - moved * (gap / seen)).Squared());
  return birth_ + death_ - miss_ * std::sqrt(gap - 1) - error;
}

double LengthModel::CostOfSplit(double squared, double usual_squared, int64 /*count*/) const {
  return scale_ * std::sqrt(squared / std::max(usual_squared, scale_ * scale_));
}

double ScaleOf(const Scene& scene, const Successors& next) {
  const std::vector<Place>& at = scene.places;
  std::vector<double> steps, bends;
  for (int32 a = 0; a < scene.Size(); ++a) {
    const int32 b = next[a], c = b < 0 ? -1 : next[b];
    if (b >= 0) steps.push_back((at[b] - at[a]).Squared());
    if (c >= 0) bends.push_back((at[a] - at[b] * 2 + at[c]).Squared());
  }
  // Straight tracks have no second difference, and still ones no step either.
  for (const double share : {0.5, 0.9}) {
    const double square = std::max(QuantileOf(bends, share), QuantileOf(steps, share));
    if (square > 0) return std::sqrt(square);
  }
  double square = 0;
  for (const Place& place : at) square = std::max(square, (place - at[0]).Squared());
  return square > 0 ? std::sqrt(square) / 100 : 1;
}

}  // namespace kaldi::internal::assign
