#include "cudamatrix/assignment/links/learnt-model.h"

#include <numbers>

namespace kaldi::internal::assign {
namespace {

/// The chance that a step has nothing to do with the one before.
constexpr double kTurnRate = 0.003;
/// Misses come in runs, as when a target blinks or is hidden.
constexpr double kLeastChanceToMissAgain = 0.3;

/// Of the sum of so many steps, in units of one step's variance.
struct SumOfSteps {
  SumOfSteps(double persistence, int64 count) {
    for (double power = 1; count > 0; --count, power *= persistence) {
      variance += 1 + 2 * persistence * reach;
      reach += power;
    }
  }

  double variance = 0;
  double reach = 0;  ///< Its covariance with the last of them.
};

}  // namespace

Parabola LearntModel::Gaussian(double variance) const {
  return {0.5 * lesson_.axes * portable::Log(2 * std::numbers::pi * variance), 0.5 / variance};
}

StepCosts LearntModel::Steps(int32 from, int32 to) const {
  const int64 elapsed = Elapsed(from, to);
  StepCosts steps;
  steps.weights = lesson_.Weights();
  steps.drift = lesson_.Drift() * static_cast<double>(elapsed);
  if (!lesson_.shifts.empty())
    steps.drift = steps.drift + lesson_.shifts[to] - lesson_.shifts[from];
  // A frame with no detections at all says nothing of any target.
  const int32 missed = to - from - 1;
  const double again = std::max(lesson_.miss_rate, kLeastChanceToMissAgain);
  steps.misses = -portable::Log((1 - lesson_.death_rate) *
                                (missed == 0 ? 1 - lesson_.miss_rate : lesson_.miss_rate)) -
                 std::max(missed - 1, 0) * portable::Log(again);
  // A link that costs more than a death and a birth is never worth making.
  const double budget = lesson_.log_room - portable::Log(lesson_.birth_rate * lesson_.death_rate);
  for (int k = 0; const MotionPopulation& each : lesson_.populations) {
    const double variance = each.step * each.step * SumOfSteps(each.persistence, elapsed).variance;
    Parabola& costs = steps.populations[k++] = Gaussian(variance);
    costs.offset -= portable::Log(each.share);
    const double spare = std::clamp(budget - steps.misses - costs.offset, missed == 0 ? 7.0 : 0.0,
                                    missed == 0 ? 14.0 : 8.0);
    steps.squared_radius = std::max(steps.squared_radius, spare / costs.rate);
  }
  return steps;
}

SequelCosts LearntModel::Sequels(int64 first_elapsed, int64 second_elapsed) const {
  SequelCosts sequels;
  for (int k = 0; const MotionPopulation& each : lesson_.populations) {
    const SumOfSteps first(each.persistence, first_elapsed),
        second(each.persistence, second_elapsed);
    const double covariance = each.persistence * first.reach * second.reach;
    sequels.slopes[k] = covariance / first.variance;
    const double left = std::max(second.variance - covariance * sequels.slopes[k], 1e-9);
    sequels.residuals[k++] = Gaussian(each.step * each.step * left);
  }
  return sequels;
}

// Near the start, a target may only have been missed so far, and likewise near the end.
EndCosts LearntModel::EndsIn(int32 frame) const {
  const auto cost_of = [&](double rate, bool has_neighbour, bool has_second) {
    return has_neighbour
               ? -portable::Log(std::min(1.0, rate + (has_second ? 0 : lesson_.miss_rate)))
               : 0;
  };
  const double birth = lesson_.log_room + cost_of(lesson_.birth_rate, Reaches(frame - 1, frame),
                                                  Reaches(frame - 2, frame));
  const double death =
      cost_of(lesson_.death_rate, Reaches(frame, frame + 1), Reaches(frame, frame + 2));
  const double clutter = lesson_.log_room - portable::Log(lesson_.clutter_rate);
  return {static_cast<float>(birth), static_cast<float>(death),
          static_cast<float>(std::min(clutter, birth + death))};
}

double LearntModel::Turn() const { return -portable::Log(kTurnRate); }

// The daughters may come in either order, which doubles the density.
double LearntModel::CostOfSplit(double squared, double usual_squared, int64 count) const {
  const double step = lesson_.populations[0].step;
  const double rate = std::max(static_cast<double>(count) / scene_.Size(), lesson_.birth_rate);
  return Gaussian(std::max(usual_squared / lesson_.axes, step * step)).At(squared) -
         portable::Log(2 * rate);
}

double LearntModel::SavingOfJoin(const StepCosts& steps, int32 end, int32 start,
                                 const Successors& next, const Successors& previous) const {
  const int32 before = previous[end], after = next[start];
  const int32 from = scene_.FrameOf(end), to = scene_.FrameOf(start);
  const EndCosts of_end = EndsIn(from), of_start = EndsIn(to);
  const std::vector<Place>& at = scene_.places;
  const Place step = steps.StepOf(at[end], at[start]);
  // How much less the second step costs for following the first.
  const auto kinship = [&](const StepCosts& in, const Place& first, const StepCosts& out,
                           const Place& second, const SequelCosts& sequels) {
    return std::max(out.Of(second) - sequels.Of(in, SequelCosts::Following(in, first), out, second),
                    -Turn());
  };
  double saving = (before < 0 ? of_end.alone - of_end.birth : of_end.death) +
                  (after < 0 ? of_start.alone - of_start.death : of_start.birth) - steps.Of(step);
  if (before >= 0) {
    const int32 earlier = scene_.FrameOf(before);
    const StepCosts in = Steps(earlier, from);
    saving += kinship(in, in.StepOf(at[before], at[end]), steps, step,
                      Sequels(Elapsed(earlier, from), Elapsed(from, to)));
  }
  if (after >= 0) {
    const int32 later = scene_.FrameOf(after);
    const StepCosts out = Steps(to, later);
    saving += kinship(steps, step, out, out.StepOf(at[start], at[after]),
                      Sequels(Elapsed(from, to), Elapsed(to, later)));
  }
  return saving;
}

}  // namespace kaldi::internal::assign
