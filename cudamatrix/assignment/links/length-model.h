// Costs that are lengths: of second differences, of links, and multiples of one scale.
#pragma once

#include "cudamatrix/assignment/links/link-model.h"
#include "cudamatrix/assignment/tracking.h"

namespace kaldi::internal::assign {

constexpr double kUsualEndCost = 3, kUsualMissCost = 1.5, kUsualDistanceWeight = 0.2;

class LengthModel : public LinkModel {
 public:
  LengthModel(const Scene& scene, const TrackingOptions& options, double scale)
      : LinkModel(scene, options.max_missed, options.max_distance),
        scale_(scale),
        birth_(scale * options.birth_cost.value_or(kUsualEndCost)),
        death_(scale * options.death_cost.value_or(kUsualEndCost)),
        miss_(scale * options.miss_cost.value_or(kUsualMissCost)),
        weight_(options.distance_weight.value_or(kUsualDistanceWeight)) {}

  SequelCosts Sequels(int64 first_elapsed, int64 second_elapsed) const override;
  EndCosts EndsIn(int32 frame) const override;
  double Turn() const override { return birth_ + death_ + 2 * scale_; }
  double SavingOfJoin(const StepCosts& steps, int32 end, int32 start, const Successors& next,
                      const Successors& previous) const override;
  double CostOfSplit(double squared, double usual_squared, int64 count) const override;

 protected:
  StepCosts Steps(int32 from, int32 to) const override;

 private:
  double scale_, birth_, death_, miss_, weight_;
};

/// The median step or second difference of these links, whichever is larger.
double ScaleOf(const Scene& scene, const Successors& next);

}  // namespace kaldi::internal::assign
